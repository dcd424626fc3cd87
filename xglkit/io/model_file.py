"""Loading a trained model, without running anyone's code unasked."""

import hashlib
import runpy
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import joblib

from xglkit._utils.errors import InputError
from xglkit.models.fitting import check_estimator, is_fitted


def load_model(path: Path, *, trusted: bool) -> Any:
    """Load a skops file, or if the user has said that its author may run code, a pickle too."""
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    is_skops = zipfile.is_zipfile(path)
    if not is_skops and not trusted:
        raise InputError(
            f"{path} is not a session or a skops file. Any other model file is a pickle, and "
            "loading one runs any code that its author put in. If you made it or trust who did, "
            "add --trust. A linear model saved with skops.io.dump needs no trust."
        )
    try:
        model = _load_skops(path, trusted) if is_skops else joblib.load(path)
    except InputError:
        raise
    except Exception as error:  # a pickle can raise anything
        raise InputError(f"Cannot load the model {path}: {error!r}. Save it again.") from error
    check_estimator(model)
    if not is_fitted(model):
        raise InputError(f"The model in {path} is not trained. Fit it before saving it.")
    return model


def load_function(name: str, folder: Path) -> Any:
    """Return the function that ``module:name`` or ``file.py:name`` stands for."""
    place, _, attribute = name.rpartition(":")
    try:
        is_file = place.endswith(".py")
        return (runpy.run_path(str(folder / place)) if is_file else vars(import_module(place)))[
            attribute
        ]
    except (OSError, ImportError, KeyError, ValueError, SyntaxError) as error:
        raise InputError(
            f"Cannot load the function {name}: {error!r}. Name it as in --fit train.py:fit."
        ) from error


def digest(path: Path) -> str:
    """Return what tells a file from any other."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _load_skops(path: Path, trusted: bool) -> Any:
    import skops.io  # slow to import

    # A dtype only describes data. skops leaves it out of its list, though most pipelines hold one.
    unknown = skops.io.get_untrusted_types(file=path)
    if not trusted and (others := sorted(set(unknown) - {"numpy.dtype"})):
        raise InputError(
            f"skops does not trust these types in {path}: {', '.join(others)}. A crafted file "
            "could run code through them, or through a tree's arrays read outside their bounds. "
            "If you made the file or trust who did, add --trust."
        )
    return skops.io.load(path, trusted=unknown)
