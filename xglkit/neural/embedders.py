"""The embeddings that ``embed=`` takes from PyTorch. Exported models take this module with them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional

from xglkit._utils.errors import InputError
from xglkit.models.embedders import Embedder
from xglkit.neural.embedding import SentenceEmbedder
from xglkit.neural.pretrained import quietly
from xglkit.neural.runtime import choose_device, seeded

#: The size and the channels' means and deviations of ImageNet, as most vision models know it.
SIDE, MEANS, DEVIATIONS = 224, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
DINOV2_REVISION = {"facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056"}


class TextEmbedder(Embedder):
    """Any transformer that encodes text, by its name on the Hugging Face hub or its folder."""

    requirements = ("torch", "transformers")

    def embed(self, items: Sequence[Any]) -> np.ndarray:
        return SentenceEmbedder(self.name).transform(list(items))

    def version(self) -> str:
        return str(self.embed(["A text."])[0, :16].round(4))


class PhotoEmbedder(Embedder):
    """A pretrained vision model, for images of 8 bits a channel."""

    sample_size, batch_size = 2000, 16
    requirements = ("torch", "transformers")

    def embed(self, items: Sequence[Any]) -> np.ndarray:
        model, images = _vision_model(self.name), torch.as_tensor(np.array(items)) / 255
        if images.ndim == 3 or images.shape[3] < 3:
            images = images.reshape(*images.shape[:3], -1)[..., [0, 0, 0]]
        images = images[..., :3].movedim(-1, 1)
        images = functional.interpolate(images, (SIDE, SIDE), mode="bicubic", antialias=True)
        means, deviations = torch.tensor([MEANS, DEVIATIONS])[..., None, None]
        with torch.inference_mode():
            pixels = ((images.clamp(0, 1) - means) / deviations).to(model.device)
            vectors = model(pixel_values=pixels).pooler_output.flatten(1)
        return functional.normalize(vectors).cpu().numpy()

    def version(self) -> str:
        return str(self.embed([np.eye(8, dtype=np.uint8) * 255])[0, :16].round(4))


@lru_cache(maxsize=2)
def _vision_model(name: str) -> Any:
    options = {"revision": DINOV2_REVISION.get(name, "main"), "trust_remote_code": False}
    way_out = "Name a vision model on the Hugging Face hub, or a folder that holds one."
    try:
        with quietly(), seeded(0):  # layers that the checkpoint lacks are drawn at random
            model = transformers.AutoModel.from_pretrained(name, dtype="float32", **options)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the model {name!r}: {error}\n{way_out}") from error
    if model.main_input_name != "pixel_values":
        raise InputError(f"{name!r} does not take images. {way_out}")
    return model.to(choose_device(None)).eval()
