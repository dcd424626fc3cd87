"""The rows of a table, and their encoding."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer

from xglkit._utils.errors import InputError, unknown
from xglkit._utils.inputs import Inputs, Rows, as_list
from xglkit._utils.limits import MOST_COLUMNS, check_limit
from xglkit.data.adapting import encoded_if_needed, reads_symbols
from xglkit.data.pool import Pool
from xglkit.data.table.columns import as_column
from xglkit.data.table.encoding import TableEncoder, as_frame, joined_texts, visible_texts
from xglkit.data.text.base import Text
from xglkit.data.text.words import (
    words,
)
from xglkit.models.pipelines import parts

#: The length of a text vector in the default model, where a column has unit variance.
TEXT_VECTOR_LENGTH = 3.0


class TablePool(Pool):
    """The part of `Table` that holds its columns."""

    default_C = 3.0

    def __init__(
        self,
        X: Any,
        text: Sequence[Hashable] | None = None,
        *,
        groups: Iterable[Sequence[Hashable]] = (),
    ):
        self._is_array = not hasattr(X, "columns")
        way_out = "Leave some out, or pass a sparse matrix."
        check_limit(np.shape(X)[1], MOST_COLUMNS, "X", "columns", way_out)
        frame = as_frame(X).reset_index(drop=True)
        self._keys = {f"x{key}" if self._is_array else str(key): key for key in frame.columns}
        if len(self._keys) < frame.shape[1]:
            names = frame.columns.map(str)
            raise InputError(
                f"X has two columns named {names[names.duplicated()][0]!r}. Rename one."
            )
        if text is None:
            text = [key for key in frame.columns if not self._is_array and is_prose(frame[key])]
        self._text_keys = [self._keys[self._check_column(key)] for key in text]
        self._columns = {
            name: as_column(name, frame[key])
            for name, key in self._keys.items()
            if key not in self._text_keys
        }
        self.columns = tuple(self._columns)
        self._named_groups = [tuple(map(self._check_column, as_list(group))) for group in groups]
        grouped = [name for group in self._named_groups for name in group]
        is_apart = len(set(grouped) & self._columns.keys()) == len(grouped)
        if not is_apart or any(len(group) < 2 for group in self._named_groups):
            raise InputError(
                "`groups` must be lists of two or more columns, as in [['lat', 'lon']]. A column "
                "can be in only one, and a text column in none."
            )
        self._given = frame.copy(deep=False)
        for key in self._text_keys:
            frame[key] = frame[key].astype("str").fillna("")
        self._frame = frame
        self._lost: tuple[list[Hashable], frozenset[str]] = (self._text_keys, frozenset())
        super().__init__(self._as_input(frame))
        self._text = Text(joined_texts(frame, self._text_keys)) if self._text_keys else None
        self.embeds = "texts" if self._text else None

    @property
    def text_columns(self) -> list[Hashable]:
        """The columns that hold free text."""
        return list(self._text_keys)

    def adapt(self, estimator: Any) -> Any:
        if self._text:
            self._text.symbols = reads_symbols(estimator)
        gaps = self._frame.isna()
        if all(dtype.kind in "biuf" for dtype in self._frame.dtypes) and not gaps.any(axis=None):
            return estimator
        awkward = np.unique(gaps.to_numpy().argmax(axis=0)).tolist()
        return encoded_if_needed(estimator, self, awkward, dense=self._text is None)

    def like(self, X: Any) -> Self:
        keys = list(self._keys.values())
        frame = as_frame(np.asarray(X) if self._is_array else X, keys)[keys]
        other = type(self)(self._as_input(frame), text=self._text_keys, groups=self._named_groups)
        if other._text:
            other._text.symbols = self._has_symbols
        return other

    def subset(self, rows: Rows) -> Self:
        return self.like(self._given.iloc[rows])

    @cached_property
    def kinds(self) -> dict[str, str]:
        columns = self._columns
        return {name: columns[name].kind if name in columns else "text" for name in self._keys}

    def content(self) -> Iterable[bytes]:
        # Text is read as categories, so that a session resumes whichever columns count as text.
        for name, key in self._keys.items():
            yield json.dumps(name).encode()
            yield (self._columns.get(name) or as_column(name, self._given[key])).content()

    def fit_encoder(self) -> Any:
        encoder = TableEncoder(
            keys=list(self._keys.values()),
            columns={self._keys[name]: each.encoder() for name, each in self._columns.items()},
            text_keys=self._text_keys,
            vectoriser=self._text and self._text.encoder,
            text_weight=TEXT_VECTOR_LENGTH,
        )
        return FunctionTransformer(encoder)

    def embedded_part(self, hidden: frozenset[str]) -> Callable[[Inputs], Inputs]:
        keys = [key for key in self._text_keys if str(key) not in hidden]
        hidden = frozenset(map(unquoted, hidden - self._keys.keys()))
        return partial(visible_texts, keys=keys, hidden=hidden)

    def points(self, rows: Rows) -> Inputs:
        if self.embedding is None or not self.columns:
            return super().points(rows)
        encoder = self.encoder.func
        columns = encoder.encode_columns(self._frame.iloc[rows])
        return encoder.join(columns, sparse.csr_matrix(self.embed(rows)))

    @property
    def _has_symbols(self) -> bool:
        return bool(self._text and self._text.symbols)

    def _tree_inputs(self, hidden: frozenset[str]) -> tuple[int, ...]:
        owners = (name for name, each in self._columns.items() for _ in range(each.encoder().width))
        return tuple(i for i, name in enumerate(owners) if name not in hidden)

    def _encode(self, rows: np.ndarray | slice) -> Inputs:
        encoder = self.encoder.func
        vectors = encoder.encode_columns(self._frame.iloc[rows])
        return encoder.join(vectors, self._text._encode(rows)) if self._text else vectors

    def _as_input(self, frame: pd.DataFrame) -> Inputs:
        return np.ascontiguousarray(frame.to_numpy()) if self._is_array else frame

    def _check_column(self, name: Any) -> str:
        for spelling in (str(name), f"x{name}") if self._is_array else (str(name),):
            if spelling in self._keys:
                return spelling
        raise unknown("column", name, self._keys)

    def _word_feature(self, word: str) -> str:
        return f'"{word}"' if word in self._keys else word


def vectorised_columns(estimator: Any) -> list[Hashable] | None:
    """Return the columns that an estimator treats as text, or None if it does not say."""
    nested = parts(estimator) if hasattr(estimator, "get_params") else []
    routers = [part for part in nested if isinstance(part, ColumnTransformer)]
    if not routers:
        return None
    # A lone name, not a list, is how scikit-learn hands a column of documents to a vectoriser.
    routes = routers[0].transformers
    return [key for _, step, key in routes if isinstance(key, str) and not isinstance(step, str)]


def is_prose(series: pd.Series) -> bool:
    """Tell whether a column's values are several words long and rarely repeat."""
    if pd.api.types.infer_dtype(series, skipna=True) != "string":
        return False
    sample = series.dropna().iloc[:: max(len(series) // 1000, 1)]
    distinct = sample.unique()
    # Digits do not count, or dates and codes would pass for sentences.
    lengths = [sum(not word[0].isdigit() for word in words(text)) for text in distinct]
    length = np.mean(lengths) if lengths else 0
    varied = len(distinct) > min(50, len(sample) / 2)
    return bool(length >= 6 or (varied and length >= 2.5))


def unquoted(feature: str) -> str:
    """Return the word that a feature is, without the quotes that tell it from a column."""
    return feature.strip('"')
