"""Saying why an estimator failed, and what to do about it."""

import re

from xglkit._utils.errors import FitError

_OWN_FIT = "Its training needs more than a plain call of `fit`. Name a function that does it, with"
_ENCODE = "It must take the rows as they are, so put their encoding and imputing into a pipeline."
_COLUMNS = "Give it the columns that it was trained on, with the same types."
#: What the estimator's message may say, with the advice in Python and on the command line.
_ADVICE = [
    (
        r"validation|eval_set|eval metric|early.stop|[Cc]annot clone",
        f"{_OWN_FIT} fit=.",
        f"{_OWN_FIT} --fit.",
    ),
    (r"could not convert|NaN|dtype|[Cc]ategor", f"{_ENCODE} Or pass estimator=None.", _ENCODE),
    (r"features|columns", _COLUMNS, _COLUMNS),
    (
        r"n_samples|n_splits|n_neighbors|only \w+ (sample|member)",
        *["Give more labels at once."] * 2,
    ),
    (
        "",
        "Try its `fit` on a few rows, or pass estimator=None for a default model.",
        "Check that it works on this file in Python.",
    ),
]


def fit_error(name: str, error: Exception, *, is_predicting: bool) -> FitError:
    """Make the error for an estimator that could not be fitted, or could not predict."""
    found = next(each[1:] for each in _ADVICE if re.search(each[0], str(error)))
    doing = "predict these rows" if is_predicting else "be fitted to this data"
    head = (
        f"{name} failed: it cannot {doing}. {type(error).__name__}: {error}\nNothing was recorded."
    )
    made = FitError(f"{head} {found[0]}")
    made.at_the_prompt = f"{head} {found[1]}"
    return made
