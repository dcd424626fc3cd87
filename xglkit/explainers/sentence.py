"""A prediction explained in a sentence."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from xglkit._utils.plugins import resolve
from xglkit.core.explanation import Explanation
from xglkit.core.interfaces import Explainer
from xglkit.core.state import State
from xglkit.explainers.local import listed

MOST_FOR, MOST_AGAINST = 3, 2
#: A reason weaker than this share of the strongest is not worth a mention.
LEAST_SHARE = 0.2


class Sentence(Explainer):
    """Put another explainer's main reasons into a sentence, which is the `summary`.

    Parameters
    ----------
    explainer : str or Explainer, default="lime"
        A local explainer that gives weights.
    """

    scope, title = "row", "Sentence"

    def __init__(self, explainer: str | Explainer = "lime"):
        self.explainer = resolve(explainer, Explainer)

    def suits(self, state: State) -> bool:
        return self.explainer.suits(state)

    def explain(self, state: State, rows: np.ndarray | None, rng: Generator) -> list[Explanation]:
        found = self.explainer.explain(state, rows, rng)
        return [replace(each, summary=_sentence(state, each)) for each in found]


def _sentence(state: State, explanation: Explanation) -> str:
    row, weights = explanation.prototype, explanation.weights
    least = LEAST_SHARE * max(map(abs, weights.values()), default=0)

    def reasons(sign: int, most: int) -> str:
        names = [name for name in weights if sign * weights[name] > least][:most]
        return listed([state.data.value_in_words(row, name) for name in names]) if names else ""

    because, although = reasons(1, MOST_FOR), reasons(-1, MOST_AGAINST)
    confidence = state.probabilities_at([row])[0, state.predict([row]).columns[0]]
    parts = [
        f"The model predicts {explanation.prediction} ({confidence:.0%})",
        f"mainly because {because}" if because else "for want of evidence for another class",
        *([f"although {although}"] if although else []),
    ]
    return f"{', '.join(parts)}."
