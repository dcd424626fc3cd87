"""What a person can change about a reproduction."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xglkit.experiments import Comparison, compare


@dataclass(frozen=True)
class Settings:
    """The options of ``xglkit reproduce``, with the experiment's defaults filled in."""

    folds: int
    rounds: int
    seed: int
    jobs: int
    data: Path | None
    out: Path

    def compare(self, X: Any, y: Any, estimator: Any, **options: Any) -> Comparison:
        """Run a comparison under these settings."""
        options = {"cv": self.folds, "rounds": self.rounds, "seed": self.seed, **options}
        return compare(X, y, estimator, n_jobs=self.jobs, checkpoint=self.out / "runs", **options)
