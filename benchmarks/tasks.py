"""The data sets of the benchmarks, and the splits that every method shares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

N_SPLITS = 10
MOST_IN_POOL, MOST_IN_TEST = 1500, 2000

#: The label column of each file.
LABEL_COLUMNS = {
    "adult": "income",
    "banknote": "class",
    "car": "class",
    "german_credit": "class",
    "heart_cleveland": "num",
    "hypothyroid": "Class",
    "20ng_atheism_christian": "label",
    "sms_spam": "label",
    "australian": "A15",
    "breast_cancer_wdbc": "diagnosis",
    "credit_default": "default_payment_next_month",
    "haberman": "Survival_status",
    "hepatitis": "Class",
    "mammography": "class",
    "segment": "class",
    "20ng_baseball_hockey": "label",
    "youtube_spam": "label",
}


@dataclass(frozen=True)
class Task:
    """A data set with its true labels."""

    name: str
    X: Any
    y: np.ndarray

    @property
    def kind(self) -> str:
        """Whether it is among the tables or the texts."""
        return "text" if isinstance(self.X, list) else "tables"

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Stratified pools and test sets, each in random order."""
        n_pool = min(MOST_IN_POOL, int(0.7 * len(self.y)))
        n_test = min(MOST_IN_TEST, len(self.y) - n_pool)
        splitter = StratifiedShuffleSplit(
            N_SPLITS, train_size=n_pool, test_size=n_test, random_state=0
        )
        return list(splitter.split(self.y, self.y))


def read(folder: Path, name: str) -> pd.DataFrame:
    """Read the file of a data set, which may be gzipped."""
    return pd.read_csv(next(folder.glob(f"{name}.csv*")))


def load(folder: Path, name: str) -> Task:
    """Read a data set, less any class too small to be in both the pool and the test set."""
    frame = read(folder, name)
    labels = frame.pop(LABEL_COLUMNS[name])
    kept = labels.map(labels.value_counts()) >= 10
    frame = frame[kept].drop(columns="split", errors="ignore")
    X = frame["text"].fillna("").tolist() if "text" in frame else frame
    return Task(name, X, np.array(labels[kept].tolist()))


def start(X: Any, y: np.ndarray, rng: Any = None) -> np.ndarray:
    """Return the starting rows of a shuffled pool: two a class, and at least five in all."""
    rows = np.concatenate([np.flatnonzero(y == label)[:2] for label in np.unique(y)])
    return np.concatenate([rows, np.setdiff1d(np.arange(len(y)), rows)[: max(5 - len(rows), 0)]])
