"""Neural models on the same loop. They need the extra ``torch``."""

import lazy_loader

# Imported on first use, so that the explainers and updates load where PyTorch is not installed.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    try:
        return _load(name)
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "transformers"):
            raise
        from xglkit.core.errors import InputError

        raise InputError(
            f"xglkit.neural.{name} needs {error.name}, which is not installed. Install xglkit with "
            'its extra: pip install ".[torch]" in a clone.'
        ) from error
