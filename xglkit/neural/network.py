"""A module together with the reader of its input."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from xglkit._utils.errors import InputError
from xglkit._utils.inputs import Inputs
from xglkit._utils.progress import tracked
from xglkit.neural.readers import Numbers, Tokens, Vocabulary, is_text
from xglkit.neural.runtime import batches, choose_device, one_thread

ROWS_AT_ONCE = 128
#: In parameters, and in the values of an image.
SMALL_MODULE, SMALL_IMAGE = 2_000_000, 3072


class Network:
    """Runs a module on rows, or on the points that gradients are taken at.

    The points of a table or an image are its scaled values. Those of a text are the embeddings of
    its tokens, which are reached by a hook, so that a module need not be written for it.
    """

    def __init__(self, module: nn.Module, reader: Any, device: str | None):
        self.reader, self.device = reader, choose_device(device)
        self.module = module.to(self.device).eval()

    @property
    def name(self) -> str:
        """What to call the module in a message."""
        return type(self.module).__name__

    @property
    def reads_text(self) -> bool:
        """Whether its inputs are tokens. Ask this, since an exported model has its own classes."""
        return isinstance(self.reader, Tokens)

    @property
    def embedding(self) -> nn.Module | None:
        """The layer that embeds tokens, if the module has one."""
        layers = (each for each in self.module.modules() if isinstance(each, nn.Embedding))
        return getattr(self.module, "embedding", None) or next(layers, None)

    def batch(self, rows: Inputs) -> Tensor:
        """Return some of what the reader has read as a tensor on the device."""
        return self.reader.batch(rows).to(self.device)

    def points(self, batch: Tensor) -> Tensor:
        """Return the points of a batch, ready for gradients."""
        embedding = self.embedding if self.reads_text else None
        return (batch.clone() if embedding is None else embedding(batch)).requires_grad_()

    def logits(self, batch: Tensor, points: Tensor | None = None) -> Tensor:
        """Return the score of each class for a batch, or for other points in its place."""
        if not self.reads_text:
            values = batch if points is None else points
            if values.ndim > 2:  # PyTorch has the channels first
                values = values[:, None] if values.ndim == 3 else values.movedim(-1, 1)
            return self.module(values)
        if points is None or self.embedding is None:
            return self.module(batch)
        with self.embedding.register_forward_hook(lambda *_: points):
            return self.module(batch)

    def apply(
        self, function: Callable[[Tensor], Tensor], X: Inputs, task: str = "Predicting"
    ) -> np.ndarray:
        """Return a function of each row, worked out in batches and without gradients."""
        rows = self.reader.read(X)
        order = np.arange(rows.shape[0])
        if self.reads_text:  # texts of like length need little padding
            order = np.argsort((rows != self.reader.padding).sum(axis=1), kind="stable")
        with torch.no_grad(), self.threads():
            steps = tracked(task, batches(order, ROWS_AT_ONCE))
            found = torch.cat([function(self.batch(rows[at])).cpu() for at in steps])
        return found.numpy()[np.argsort(order)]

    @contextmanager
    def training(self) -> Iterator[None]:
        """Turn on dropout and its like for a while. At all other times they are off."""
        self.module.train()
        try:
            yield
        finally:
            self.module.eval()

    def threads(self) -> AbstractContextManager[None]:
        """Keep a small network on one thread for a while."""
        shape = getattr(self.reader, "shape", ())
        is_large = sum(each.numel() for each in self.module.parameters()) > SMALL_MODULE
        return (
            nullcontext()
            if is_large or (len(shape) > 1 and np.prod(shape) > SMALL_IMAGE)
            else one_thread()
        )

    def __getstate__(self) -> dict[str, Any]:
        # So that a network trained on a GPU loads where there is none.
        module = self.module if self.device.type == "cpu" else deepcopy(self.module).cpu()
        device = "cpu" if self.device.type == "cpu" else None
        return {"module": module, "reader": self.reader, "device": device}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Network(**state)))


def log_odds(logits: Tensor) -> Tensor:
    """Return how far each class's score lies above the mean of the others'."""
    n_classes = logits.shape[-1]
    return (logits - logits.mean(dim=-1, keepdim=True)) * n_classes / (n_classes - 1)


def build(
    make_module: Any, X: Inputs, n_classes: int, scale: bool, max_length: int, device: str | None
) -> Network:
    """Make a network for this input, or say why the module does not suit it."""
    reader = Vocabulary(X, max_length) if is_text(X) else Numbers(X, scale)
    module = _make(make_module, reader.n_inputs, n_classes)
    own = module.reader(max_length) if hasattr(module, "reader") else reader
    network = Network(module, own, device)
    if network.reads_text and network.embedding is None:
        raise InputError(
            f"{network.name} has no nn.Embedding, so it cannot read texts. Use TextCNN or "
            "HuggingFace, or put a vectoriser or a SentenceEmbedder before it in a pipeline."
        )
    _try_out(network, network.batch(own.read(X)[:2]), n_classes)
    return network


def _make(make_module: Any, n_inputs: int, n_classes: int) -> nn.Module:
    if isinstance(make_module, nn.Module):
        return deepcopy(make_module)
    advice = "Pass a class or function that takes (n_inputs, n_classes) and returns an nn.Module."
    if not callable(make_module):
        raise InputError(f"make_module cannot be called: it is {make_module!r}. {advice}")
    for arguments in ((n_inputs, n_classes), ()):
        try:
            inspect.signature(make_module).bind(*arguments)
        except TypeError:
            continue
        if not isinstance(module := make_module(*arguments), nn.Module):
            raise InputError(f"make_module returned {type(module).__name__}. {advice}")
        return module
    raise InputError(f"make_module takes {inspect.signature(make_module)}. {advice}")


def _try_out(network: Network, batch: Tensor, n_classes: int) -> None:
    """Run the module once, which also gives lazy layers their size."""
    try:
        logits = network.logits(batch)
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"{network.name} fails on a batch of shape {tuple(batch.shape)} and type "
            f"{batch.dtype}: {error}\nA module gets (rows, columns) of a table, (rows, channels, "
            "height, width) of images, and (rows, tokens) of ids for texts."
        ) from error
    wanted = (len(batch), n_classes)
    if not isinstance(logits, Tensor) or logits.shape != wanted:
        got = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        raise InputError(
            f"{network.name} must return a tensor of shape {wanted}, with a score for each class "
            f"known so far; got {got}. Size its last layer by make_module's second argument."
        )
    if not logits.requires_grad:
        raise InputError(f"{network.name} has no parameter to train. Unfreeze its last layer.")
    if ((logits >= 0).all() and (logits.sum(dim=1) - 1).abs().max() < 1e-6).item():
        raise InputError(f"{network.name} returns probabilities. Leave out its final softmax.")


#: A further term of the loss. It is called at each step, with the generator and the batch size.
Loss = Callable[[Generator, int], Tensor]
#: Makes such a term, once the network and its classes are known.
LossFactory = Callable[[Network, list[Any]], Loss]
