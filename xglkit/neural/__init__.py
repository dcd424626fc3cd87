"""Neural models on the same loop. They need the extra ``torch``."""

import lazy_loader

from xglkit._utils.errors import InputError

# Imported on first use, so that the components load where PyTorch is missing.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    try:
        return _load(name)
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "transformers"):
            raise
        raise InputError(
            f"xglkit.neural.{name} needs {error.name}, which is not installed. Install xglkit with "
            'its extra: pip install ".[torch]" in a clone.'
        ) from error
