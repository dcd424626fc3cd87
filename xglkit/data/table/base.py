"""The data type of tables."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator

from xglkit.data.base import Data
from xglkit.data.table.display import TableDisplay
from xglkit.data.table.features import TableFeatures


class Table(TableFeatures, TableDisplay, Data):
    """A pool of rows with numbers, categories, booleans, dates, gaps and text.

    A feature is a column, or a word of the text columns. A word that is also a column's name is
    written in double quotes. Varying a column gives it another row's value, so every value that
    the model sees is a real one.

    Parameters
    ----------
    X : pandas or polars frame, or 2-D array
        Models receive a pandas frame, or an array if `X` is one. Its columns are x0, x1 and so on.
    text : list of str, optional
        The columns that hold free text. By default, those whose values are several words long
        and rarely repeat.
    groups : list of lists of str, optional
        Columns that explanations and counterexamples vary together, such as a latitude and a
        longitude. The dummy columns of one category are found without this.

    Examples
    --------
    >>> import pandas as pd
    >>> table = Table(pd.DataFrame({"age": [31, 45], "note": ["Old age", "ok"]}), text=["note"])
    >>> table.check_features(["age", '"age"', "Old"])
    ('age', '"age"', 'old')
    """

    @classmethod
    def example(cls, classes: np.ndarray, rng: Generator) -> Self:
        n_rows = len(classes)
        numbers = rng.normal(size=(n_rows, 3)) + 2 * np.eye(3)[classes]
        columns = {
            "length": numbers[:, 0],
            "weight": np.where(rng.random(n_rows) < 0.1, np.nan, numbers[:, 1]),
            "colour": np.array(["red", "green", "blue"])[numbers.argmax(axis=1)],
            "winged": numbers[:, 1] > 1,
            "seen": pd.date_range("2020-01-01", periods=n_rows),
        }
        return cls(pd.DataFrame(columns))
