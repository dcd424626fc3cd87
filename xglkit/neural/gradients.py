"""Local explanations by gradients. PyTorch is imported only to explain."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from xglkit._utils.errors import check_count
from xglkit.core.explanation import Explanation
from xglkit.core.state import State
from xglkit.explainers.local import LocalExplainer
from xglkit.models.pipelines import split, transform
from xglkit.models.renaming import own_columns
from xglkit.neural.suitability import is_neural, network_of, require_neural

LEAST_WEIGHT = 1e-7
#: The share by which attributions may miss the change that they should add up to.
TOLERANCE = 0.1


class _ByGradients(LocalExplainer):
    #: What to say when the attributions do not add up.
    caveat: ClassVar[str]

    def __init__(self, n_features: int = 5):
        self.n_features = check_count("n_features", n_features)

    def suits(self, state: State) -> bool:
        return is_neural(state.model)

    @abstractmethod
    def _shares(self) -> np.ndarray:
        """Return where to take gradients, from 0 at the baseline to 1 at the row."""

    def explain_row(self, state: State, row: int, rng: Generator) -> Explanation:
        require_neural(state.model, type(self).__name__, "The explainer 'lime' suits any model.")
        from xglkit.neural.attribution import along_path
        from xglkit.neural.layout import locate

        data, prediction = state.data, state.predictions_at([row])[0]
        names = [name for name in data.features_of(row) if name not in state.unseen]
        if not names:
            return Explanation([row], prediction, notes=["This row has no feature to explain."])
        steps, network = split(state.model)[0], network_of(state.model)
        covers = locate(data, state.model, network, [(row, [name]) for name in names])
        sharers, inputs = covers.sum(axis=0), transform(steps, data.take([row]))
        column = int(own_columns(split(state.model)[1])[state.predict([row]).columns[0]])
        attributions, rise = along_path(network, inputs, column, sharers > 0, self._shares())
        totals = covers @ (attributions / sharers.clip(1))
        largest = np.argsort(-abs(totals), kind="stable")[: self.n_features]
        weights = {names[j]: float(totals[j]) for j in largest if abs(totals[j]) > LEAST_WEIGHT}
        notes = [] if weights else ["No feature changes this prediction."]
        if abs(totals.sum() - rise) > TOLERANCE * max(abs(rise), 1):
            notes.append(
                f"All the weights add up to {totals.sum():.2f}, but the features move the log-odds "
                f"by {rise:.2f}. {self.caveat}"
            )
        descriptions = {name: data.describe(row, name) for name in weights}
        return Explanation([row], prediction, weights, descriptions=descriptions, notes=notes)


class InputGradients(_ByGradients):
    """Explain a network's prediction by its gradient at the row, times the row's offset.

    A weight is in log-odds of the predicted class, summed over the inputs of a column, word or
    patch. The offset is from the mean training row. For a word or a sparse row it is from zero.

    Parameters
    ----------
    n_features : int, default=5
        The most features in an explanation.
    """

    title = "Input gradients"
    caveat = "The network is far from linear here, so prefer integrated gradients."

    def _shares(self) -> np.ndarray:
        return np.ones(1)


class IntegratedGradients(_ByGradients):
    """Explain a network's prediction by integrated gradients (Sundararajan et al. 2017).

    A weight is in log-odds of the predicted class, and those of all the features add up to the
    change from the baseline to the row. The baseline is the mean training row. For a word's
    embedding or a sparse row it is zero.

    Parameters
    ----------
    n_features : int, default=5
        The most features in an explanation.
    n_steps : int, default=32
        The gradients along the path, which are taken by the midpoint rule.

    Examples
    --------
    >>> import xglkit as xk
    >>> from xglkit.neural import MLP, NeuralClassifier
    >>> X = [[0, 5], [1, 5], [8, 5], [9, 5]]
    >>> session = xk.Session(X, NeuralClassifier(MLP, epochs=20), labels=["a", "a", "b", "b"])
    >>> list(session.explain(IntegratedGradients(), rows=[3])[0].weights)
    ['x0']
    """

    title = "Integrated gradients"
    caveat = "More n_steps would narrow the gap."

    def __init__(self, n_features: int = 5, n_steps: int = 32):
        super().__init__(n_features)
        self.n_steps = check_count("n_steps", n_steps)

    def _shares(self) -> np.ndarray:
        return (np.arange(self.n_steps) + 0.5) / self.n_steps
