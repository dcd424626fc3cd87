"""Contract checks for your own components, like scikit-learn's estimator checks.

Each runs a component on small pools of every data type in its ``data_types``, from a cold start to
a nearly empty pool, and raises `AssertionError` with what went wrong and where. All of them check
that the component is repeatable under a seed, and leaves the state and global randomness alone.
"""

from xglkit.testing.checks import check_explainer, check_oracle, check_strategy, check_update
from xglkit.testing.data_types import check_data_type
from xglkit.testing.feedback import check_feedback

__all__ = [
    "check_data_type",
    "check_explainer",
    "check_feedback",
    "check_oracle",
    "check_strategy",
    "check_update",
]
