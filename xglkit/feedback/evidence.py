"""What the labels say of a hint: a keyword, or a rule that was given a class."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from xglkit._utils.labels import LabelValue

#: The labels by which a hint must be outnumbered to be outvoted.
MARGIN = 3
#: The share of a person's keywords that are taken to be telling, and on how many imagined ones.
TELLING_AT_FIRST, N_IMAGINED = 0.2, 2
#: How much of the way from its class's share to all, a telling word's rows are of that class.
LIFT = 0.9


class Votes(NamedTuple):
    """The labelled rows to which a hint applies, for and against its class.

    Attributes
    ----------
    n_for : int
    against : list of int
        The rows that have another label.
    share : float
        The class's share of all labels.
    coverage : float
        The share of the pool to which the hint applies.
    """

    n_for: int
    against: list[int]
    share: float
    coverage: float

    @classmethod
    def on(cls, mask: np.ndarray, label: LabelValue, labels: Mapping[int, LabelValue]) -> Self:
        """Count the labels of the rows that a mask selects."""
        own = {row for row, each in labels.items() if each == label}
        rows = np.fromiter(labels, int, len(labels))
        inside = rows[mask[rows]].tolist()
        against = [row for row in inside if row not in own]
        share = (len(own) + 1) / (len(labels) + 2)
        return cls(len(inside) - len(against), against, share, float(mask.mean()))

    @property
    def rule_trust(self) -> float:
        """The factor on a rule's weight. People seek out exceptions, so a few count for little."""
        n_against = len(self.against)
        return max(self.n_for - n_against + MARGIN, 0) / (self.n_for + n_against + MARGIN)

    @property
    def doubt_keyword(self) -> bool:
        """Whether a keyword is no commoner in its class than elsewhere."""
        return len(self.against) > 1 and self.n_for <= self.share * (self.n_for + len(self.against))

    @property
    def outvote_keyword(self) -> bool:
        """Whether that is so by a clear margin."""
        return self.doubt_keyword and len(self.against) >= MARGIN


def keyword_trust(votes: Sequence[Votes]) -> np.ndarray:
    """Return the probability that each keyword is telling, and not a word of no bearing.

    The prior is how well the others are borne out, and is lower for a common word.
    """
    n_for, n_against, shares, coverages = np.array(
        [(each.n_for, len(each.against), each.share, each.coverage) for each in votes]
    ).T
    # As a rule a word is marked in a row of its class, which so proves nothing.
    evidence = (n_for - 1).clip(0) * np.log(1 + LIFT * (1 - shares) / shares)
    evidence += n_against * np.log(1 - LIFT)
    rarity, prior = (1 - coverages / shares).clip(0.2), TELLING_AT_FIRST
    for _ in range(10):
        trust = expit(logit(prior * rarity) + evidence)
        prior = min(
            (trust.sum() + N_IMAGINED * TELLING_AT_FIRST) / (rarity.sum() + N_IMAGINED), 0.95
        )
    return trust
