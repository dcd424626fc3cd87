"""Saying why an estimator failed, and what to do about it."""

import re

from xglkit._utils.errors import FitError

#: What an estimator's message may say, and the advice for that. `{fit}` is the option's name.
_ADVICE = {
    r"validation|eval_set|eval metric|early.stop|[Cc]annot clone": (
        "Its training needs more than a plain call of `fit`. Name a function for it with {fit}."
    ),
    r"feature names|features|columns": "Give it the columns and types that it was made for.",
    r"could not convert|NaN|dtype|[Cc]ategor": (
        "It must take the rows as they are, so put their encoding and imputing into a pipeline."
    ),
    r"n_samples|n_splits|n_neighbors|only \w+ (sample|member)": "Give more labels at once.",
    "": "Try it on a few of these rows, without xglkit.",
}


def fit_error(name: str, error: Exception, *, is_predicting: bool, is_trained: bool) -> FitError:
    """Make the error for an estimator that could not be fitted, or could not predict."""
    advice = next(each for sign, each in _ADVICE.items() if re.search(sign, str(error)))
    doing = "predict these rows" if is_predicting else "fit this data"
    head = f"{name} failed to {doing}: {type(error).__name__}: {error}\nNothing was recorded."
    other = "" if is_trained else " Or pass estimator=None for a default model."
    made = FitError(f"{head} {advice.format(fit='fit=')}{other}")
    made.at_the_prompt = f"{head} {advice.format(fit='--fit')}"
    return made
