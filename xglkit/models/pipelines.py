"""Taking pipelines apart, and putting them together."""

from copy import copy
from typing import Any

from sklearn.pipeline import Pipeline

from xglkit._utils.inputs import Inputs


def parts(estimator: Any) -> list[Any]:
    """Return an estimator and all that is nested in its parameters."""
    return [estimator, *estimator.get_params(deep=True).values()]


def split(model: Any) -> tuple[list[Any], Any]:
    """Return a model's transformers, in order, and its final estimator."""
    if not isinstance(model, Pipeline):
        return [], model
    # Resamplers, as in imbalanced-learn's pipelines, and "passthrough" do not act at prediction.
    steps = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
    inner, final = split(model.steps[-1][1])
    return steps + inner, final


def prepend(estimator: Any, name: str, step: Any) -> Pipeline:
    """Return a pipeline of one more step and then the estimator's own, which are not copied."""
    if not isinstance(estimator, Pipeline):
        estimator = Pipeline([("classify", estimator)])
    while name in estimator.named_steps:  # as in a model from an earlier session
        name += "-more"
    return type(estimator)([(name, step), *estimator.steps])


def transform(steps: list[Any], X: Inputs) -> Inputs:
    """Pass input through fitted transformers."""
    for step in steps:
        X = step.transform(X)
    return X


def with_final(model: Any, final: Any) -> Any:
    """Return a model that has the same transformers and another final estimator."""
    if not isinstance(model, Pipeline):
        return final
    changed, (name, last) = copy(model), model.steps[-1]
    changed.steps = [*model.steps[:-1], (name, with_final(last, final))]
    return changed
