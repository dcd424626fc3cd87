"""A simulated engineer, who debugs a model through its features."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from scipy import sparse

from xglkit._utils.errors import check_number, unknown
from xglkit._utils.labels import LabelValue
from xglkit.core.explanation import Explanation
from xglkit.core.state import State
from xglkit.data.base import Data
from xglkit.feedback.base import Feedback
from xglkit.feedback.examples import RateExample
from xglkit.feedback.features import Irrelevant, Relevant
from xglkit.feedback.labels import Label
from xglkit.feedback.weights import ConstrainSign, ScaleWeight, ShiftWeight
from xglkit.models.pipelines import split
from xglkit.oracles.simulated import SimulatedOracle

Means = Literal["everywhere", "keywords", "weights", "signs"]
MEANS = ("everywhere", "keywords", "weights", "signs")
#: A feature tells of a class if their correlation is at least this.
LEAST_CORRELATION = 0.1


class SimulatedEngineer(SimulatedOracle):
    """A simulated user who corrects a local explanation by means other than counterexamples.

    Shown influential examples, it corrects those whose label is wrong, and rates the others by
    how many of the row's relevant features they share. In all else it is a `SimulatedOracle`.

    Parameters
    ----------
    y : sequence
    means : {"everywhere", "keywords", "weights", "signs"}, default="everywhere"
        With "everywhere", it marks the cited features that are not relevant as `Irrelevant` in
        all rows. With the others, it names the feature of the row that goes most with the row's
        class in the truth, among those not yet named: as `Relevant`, in a `ShiftWeight`, or in a
        `ConstrainSign`. With "weights" it also scales irrelevant features to zero.
    step : float, default=3
        The size of its shifts.
    **options
        As for `SimulatedOracle`.
    """

    def __init__(self, y: Any, means: Means = "everywhere", *, step: float = 3.0, **options: Any):
        super().__init__(y, **options)
        if means not in MEANS:
            raise unknown("means", means, MEANS)
        self.means, self.step = means, check_number("step", step, 0, 1000)
        self._leanings: tuple[Data | None, dict[LabelValue, dict[str, float]]] = (None, {})

    def corrections(
        self, state: State, explanation: Explanation, label: LabelValue, rng: Generator
    ) -> list[Feedback]:
        row, said = explanation.prototype, list(self._on_examples(state, explanation))
        if self.means == "everywhere":
            wrong = self._irrelevant(state.data, explanation, rng)
            return said + ([Irrelevant(wrong)] if wrong else [])
        if self.means == "weights":
            said += [
                ScaleWeight(name, 0) for name in self._irrelevant(state.data, explanation, rng)
            ]
        named = {name for item in state.feedback if item.direction for name in item.named_features}
        leanings = self._leaning(state.data).get(label, {})
        shown = [name for name in state.data.features_of(row) if name in leanings]
        fresh = [n for n in shown if n not in named | state.unseen and _is_counted(state, n)]
        if not fresh or state.model is None or label not in state.model.classes_:
            return said
        best = max(fresh, key=lambda name: abs(leanings[name]))
        sign = int(np.sign(leanings[best]))
        if self.means == "keywords":
            return [*said, Relevant([best], label)]
        if self.means == "signs":
            return [*said, ConstrainSign(best, label, sign)]
        return [*said, ShiftWeight(best, label, sign * self.step)]

    def _on_examples(self, state: State, explanation: Explanation) -> Iterator[Feedback]:
        data, row = state.data, explanation.prototype
        rules = (data.rule_for(row, name) for name in self.relevant_in(data, row))
        masks = [data.select(rule) for rule in rules if rule] if explanation.examples else []
        for example in explanation.examples:
            if (truth := self._truth(example).item()) != state.labels[example]:
                yield Label(example, truth)
            elif masks:
                shared = np.mean([mask[example] for mask in masks]) * (truth == self._truth(row))
                yield RateExample(row, example, 1 + round(4 * float(shared) ** 0.5))

    def _leaning(self, data: Data) -> dict[LabelValue, dict[str, float]]:
        """Return, for each class, its correlation with the words and numbers that tell of it."""
        if self._leanings[0] is not data:
            names, Z = data.vector_features(), sparse.csr_array(data.vectors)
            is_word = np.array(list(map(data.is_word, names)))
            # The first input of a number is its value, and any second marks its gaps.
            is_first = np.append(True, names[1:] != names[:-1]) & (self.means != "keywords")
            is_number = is_first & np.array([data.kinds.get(name) == "number" for name in names])
            spread = np.sqrt(np.maximum(Z.power(2).mean(axis=0) - Z.mean(axis=0) ** 2, 1e-12))
            found = {}
            for label in self._classes:
                is_class = self._y == label
                r = (is_class - is_class.mean()) @ Z / (len(data) * spread * (is_class.std() or 1))
                telling = np.where(is_word, r, np.abs(r) * is_number) >= LEAST_CORRELATION
                found[label] = dict(zip(names[telling].tolist(), r[telling].tolist(), strict=True))
            self._leanings = (data, found)
        return self._leanings[1]


def _is_counted(state: State, feature: str) -> bool:
    """Tell whether a word is no stop word to the model, which would refuse an edit to one."""
    vectorisers = (step for step in split(state.model)[0] if hasattr(step, "build_analyzer"))
    return all(each.build_analyzer()(feature) for each in vectorisers)
