"""What a session reports back: the effect of a turn, and the model's audited accuracy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """The model's accuracy on the audited rows.

    Attributes
    ----------
    accuracy : float
    low, high : float
        The Wilson interval.
    n_rows : int
        The number of audited rows.
    """

    accuracy: float
    low: float
    high: float
    n_rows: int

    def __str__(self) -> str:
        interval = f"{self.low:.0%} to {self.high:.0%}"
        return f"Accuracy {self.accuracy:.0%} ({interval}) on {self.n_rows} audited rows."
