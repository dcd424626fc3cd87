"""Loading a trained model, without running anyone's code unasked."""

import hashlib
import zipfile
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
            "add --trust. A file saved with skops.io.dump needs no trust."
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
            f"{path} holds types that are not scikit-learn's own, and may run code: "
            f"{', '.join(others)}. If you trust them, add --trust."
        )
    return skops.io.load(path, trusted=unknown)
