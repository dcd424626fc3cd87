"""One way to fit and read any scikit-learn classifier or pipeline."""

from xglkit.models.fitting import check_estimator, fit, is_fitted, prepare
from xglkit.models.pipelines import prepend, split, transform, with_final
from xglkit.models.scores import log_odds, margins, predictions, probabilities

__all__ = [
    "check_estimator",
    "fit",
    "is_fitted",
    "log_odds",
    "margins",
    "predictions",
    "prepare",
    "prepend",
    "probabilities",
    "split",
    "transform",
    "with_final",
]
