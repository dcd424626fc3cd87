"""Tables, whose features are columns and the words of any text columns."""

import json
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer

from xglkit.core import markup
from xglkit.core.data import KEEP, Axis, Data, Neighbours, share_kept
from xglkit.core.errors import InputError, unknown
from xglkit.core.inputs import Inputs, Rows
from xglkit.core.limits import MOST_COLUMNS, check_limit
from xglkit.core.models import parts
from xglkit.core.randomness import generator
from xglkit.core.rules import Condition, Rule
from xglkit.data.adapting import encoded_if_needed
from xglkit.data.columns import CategoryColumn, as_column
from xglkit.data.encoding import TableEncoder, TableEraser, as_frame, joined_texts
from xglkit.data.presence import draw_removals
from xglkit.data.text import Text
from xglkit.data.words import Document, as_texts, erase_words, replace_word, toggle_words, words

#: lime's kernel width for tables, per square root of the number of columns.
KERNEL_WIDTH = 0.75
#: The length of a text vector in the default model, where a column has unit variance.
TEXT_WEIGHT = 3.0


class Table(Data):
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

    Examples
    --------
    >>> import pandas as pd
    >>> table = Table(pd.DataFrame({"age": [31, 45], "note": ["Old age", "ok"]}), text=["note"])
    >>> table.check_features(["age", '"age"', "Old"])
    ('age', '"age"', 'old')
    """

    default_C = 3.0

    def __init__(self, X: Any, text: Sequence[Hashable] | None = None):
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
        self._given = frame.copy(deep=False)
        for key in self._text_keys:
            frame[key] = frame[key].astype("str").fillna("")
        self._frame = frame
        self._lost: tuple[list[Hashable], frozenset[str]] = (self._text_keys, frozenset())
        super().__init__(self._as_input(frame))
        self._text = Text(joined_texts(frame, self._text_keys)) if self._text_keys else None

    @property
    def text_columns(self) -> list[Hashable]:
        """The columns that hold free text."""
        return list(self._text_keys)

    def adapt(self, estimator: Any) -> Any:
        gaps = self._frame.isna()
        if all(dtype.kind in "biuf" for dtype in self._frame.dtypes) and not gaps.any(axis=None):
            return estimator
        awkward = np.unique(gaps.to_numpy().argmax(axis=0)).tolist()
        return encoded_if_needed(estimator, self, awkward, dense=self._text is None)

    def like(self, X: Any) -> "Table":
        keys = list(self._keys.values())
        frame = as_frame(np.asarray(X) if self._is_array else X, keys)[keys]
        return Table(self._as_input(frame), text=self._text_keys)

    def subset(self, rows: Rows) -> "Table":
        return self.like(self._given.iloc[rows])

    def show(self, row: int) -> str:
        return self._spell(row, self._keys)

    @cached_property
    def kinds(self) -> dict[str, str]:
        columns = self._columns
        return {name: columns[name].kind if name in columns else "text" for name in self._keys}

    def is_word(self, feature: str) -> bool:
        return feature not in self._keys

    def levels(self, column: str) -> list[str]:
        found = self._columns.get(column)
        slots = found.encoder().slots if isinstance(found, CategoryColumn) else {}
        return [level for level in slots if level is not None]

    def cells(self, row: int, most: int | None = None) -> dict[str, str]:
        return {name: _spell(values[row]) for name, values in islice(self._arrays.items(), most)}

    def passages(self, row: int) -> dict[str, list[tuple[str, str | None]]]:
        documents = {str(key): Document(self._frame[key].iloc[row]) for key in self._text_keys}
        return {
            name: [(piece, word and self._word_feature(word)) for piece, word in document.pieces()]
            for name, document in documents.items()
        }

    def rule_for(self, row: int, feature: str) -> Rule | None:
        if column := self._columns.get(feature):
            return Rule(column.conditions(row))
        return Rule([Condition(feature, "has")]) if self.is_word(feature) else None

    def frame(self) -> pd.DataFrame:
        return self._given.set_axis(list(self._keys), axis=1)

    def html(self, row: int, weights: Mapping[str, float]) -> str:
        by_word = {
            _word(name): weight for name, weight in weights.items() if name not in self._keys
        }
        text = self._text.html(row, by_word) if self._text else ""
        return markup.text(self._spell(row, self.columns)) + text

    def describe(self, row: int, feature: str) -> str:
        if feature in self._columns:
            return self._columns[feature].describe(row)
        return f'"{_word(feature)}"'

    def neighbours(self, row: int, n: int, rng: Generator) -> Neighbours:
        donors = rng.integers(len(self), size=(len(self.columns), n), dtype=np.int32)
        donors[:, 0] = row
        same = np.empty(donors.shape, dtype=bool)
        for i, column in enumerate(self._columns.values()):
            same[i] = column.bins.take(donors[i]) == column.bins[row]
        changed = 1 - share_kept(same.T) if len(same) else np.zeros(n)
        column_distances = np.sqrt(changed) / KERNEL_WIDTH

        documents = {key: Document(self._frame[key].iloc[row]) for key in self._text_keys}
        found = list(dict.fromkeys(word for each in documents.values() for word in each.words))
        kept, word_distances = draw_removals(len(found), n, rng)

        def inputs(at: slice) -> Inputs:
            texts = {key: each.keeping(found, kept[at]) for key, each in documents.items()}
            return self._assemble(donors[:, at], texts)

        features = [*self.columns, *map(self._word_feature, found)]
        distances = np.hypot(column_distances, word_distances)
        return Neighbours(features, np.hstack([same.T, kept]), distances, inputs)

    def vary(self, features: Mapping[int, Collection[str]], n: int, seed: int) -> Inputs:
        donors = np.tile(np.repeat(list(features), n), (len(self.columns), 1))
        texts = {key: as_texts(self._frame[key].iloc[list(features)]) for key in self._text_keys}
        for i, (row, names) in enumerate(features.items()):
            rng = generator(seed, "vary", row)
            for j, (name, column) in enumerate(self._columns.items()):
                if name in names:
                    donors[j, i * n : (i + 1) * n] = column.donors(row, n, rng)
            for key, values in texts.items():
                erased = erase_words([values[i]], self._words_among(names))[0]
                values[i] = "" if str(key) in names else erased
        return self._assemble(donors, {key: values.repeat(n) for key, values in texts.items()})

    def alter(self, rows: Rows, features: Sequence[str], donors: np.ndarray) -> Inputs:
        rows, given = np.asarray(rows), dict(zip(features, donors.T, strict=True))
        source = {
            name: np.where(given[name] == KEEP, rows, given[name]) if name in given else rows
            for name in self._keys
        }
        texts = {key: as_texts(self._frame[key].iloc[source[str(key)]]) for key in self._text_keys}
        is_word = np.array(list(map(self.is_word, features)), dtype=bool)
        if self._text and is_word.any():
            names = [_word(name) for name in features if name not in self._keys]
            wholes, toggled = self._text.take(rows), donors[:, is_word] != KEEP
            texts = {key: toggle_words(each, wholes, names, toggled) for key, each in texts.items()}
        return self._assemble([source[name] for name in self._columns], texts)

    def value_in_words(self, row: int, feature: str) -> str:
        if self._text and self.is_word(feature):
            return self._text.value_in_words(row, _word(feature))
        return f"{feature} is {_spell(self._frame[self._keys[feature]].iloc[row])}"

    def change_in_words(self, row: int, feature: str, donor: int) -> str:
        if self._text and feature not in self._keys:
            return self._text.change_in_words(row, _word(feature), donor)
        was, now = (_spell(self._frame[self._keys[feature]].iloc[each]) for each in (row, donor))
        return f"{feature} were {now} instead of {was}"

    def reworded(self, X: Inputs, word: str, replacement: str) -> tuple[np.ndarray, Inputs]:
        if self._text is None or word in self._keys:
            raise InputError(f"Only words can be replaced, and {word!r} is a column.")
        frame, changed = X.copy(deep=False), np.zeros(len(X), dtype=bool)
        for key in self._text_keys:
            texts = replace_word(X[key], _word(word), replacement)
            changed |= texts != as_texts(X[key])
            frame[key] = texts
        return np.flatnonzero(changed), frame[changed]

    def amounts(self, feature: str, level: str | None = None) -> np.ndarray:
        if feature in self._columns:
            return self._columns[feature].amounts(level)
        if self._text is None or feature in self._keys:
            raise InputError(f"{feature!r} is a whole column of text. Name one of its words.")
        return self._text.amounts(_word(feature), level)

    def assorted_rows(self) -> np.ndarray:
        of_each_bin = (column.one_of_each() for column in self._columns.values())
        return np.unique(np.concatenate([super().assorted_rows(), *of_each_bin]))

    def isolate(self, features: Sequence[str]) -> Inputs:
        if column := next((name for name in features if name in self._keys), None):
            raise InputError(
                f"The column {column!r} is in every row, so it cannot be evidence by itself. Say "
                f"which values are, as in RuleLabel(Rule([Condition({column!r}, ...)]), label)."
            )
        typical = np.array([column.typical_row() for column in self._columns.values()], dtype=int)
        texts = dict.fromkeys(self._text_keys, as_texts(map(_word, features)))
        return self._assemble(np.repeat(typical[:, None], len(features), axis=1), texts)

    def axes(self, rows: np.ndarray, target: np.ndarray) -> list[Axis]:
        axes = self.recent.get(
            ("axes", rows.tobytes()),
            lambda: [axis for column in self._columns.values() for axis in column.axes(rows)],
        )
        by_word = self._text.axes(rows, target) if self._text else []
        return axes + [replace(axis, feature=self._word_feature(axis.feature)) for axis in by_word]

    def meets(self, condition: Condition) -> np.ndarray:
        if self._text and condition.operator in ("has", "lacks"):
            return self._text.meets(replace(condition, feature=_word(str(condition.feature))))
        name = self._check_column(condition.feature)
        if name not in self._columns:
            raise InputError(f"{name!r} is a text column. Use Condition(word, 'has') or 'lacks'.")
        return self._columns[name].meets(condition)

    def lost_with(self, features: frozenset[str]) -> frozenset[str]:
        left = [key for key in self._text_keys if str(key) not in features]
        if self._text is None or left == self._text_keys:
            return features
        if self._lost[0] != left:
            kept = {word for key in left for text in self._frame[key] for word in words(text)}
            lost = set(self._text.vector_features()) - kept
            self._lost = (left, frozenset(map(self._word_feature, lost)))
        return features | self._lost[1]

    def vector_features(self) -> np.ndarray:
        names = [name for name, each in self._columns.items() for _ in range(each.encoder().width)]
        found: Iterable[str] = self._text.vector_features() if self._text else []
        return np.array([*names, *map(self._word_feature, found)], dtype=object)

    def _content(self) -> Iterable[bytes]:
        # Text is read as categories, so that a session resumes whichever columns count as text.
        for name, key in self._keys.items():
            yield json.dumps(name).encode()
            yield (self._columns.get(name) or as_column(name, self._given[key])).content()

    def _features(self, name: Any, row: int | None) -> Iterable[str]:
        if self._text is None or str(name) in self._keys:
            return [self._check_column(name)]
        try:
            return map(self._word_feature, self._text.check_features([name], row))
        except InputError:
            found = self._text.vector_features() if row is None else words(self._text.X[row])
            raise unknown("column or word", name, dict.fromkeys([*self._keys, *found])) from None

    def _fit_encoder(self) -> Any:
        encoder = TableEncoder(
            keys=list(self._keys.values()),
            columns={self._keys[name]: each.encoder() for name, each in self._columns.items()},
            text_keys=self._text_keys,
            vectoriser=self._text and self._text.encoder,
            text_weight=TEXT_WEIGHT,
        )
        return FunctionTransformer(encoder)

    def _encode(self, rows: np.ndarray | slice) -> Inputs:
        encoder = self.encoder.func
        vectors = encoder.encode_columns(self._frame.iloc[rows])
        return encoder.join(vectors, self._text._encode(rows)) if self._text else vectors

    def _erase(self, features: frozenset[str]) -> Callable[[Inputs], Inputs]:
        constants = {}
        for name in sorted(features & self._keys.keys()):
            column = self._columns.get(name)
            value = column.series.array.take([column.typical_row()]) if column else pd.array([""])
            constants[self._keys[name]] = value
        keys = list(self._keys.values())
        return TableEraser(keys, constants, self._text_keys, self._words_among(features))

    def _assemble(
        self, donors: Sequence[Rows] | np.ndarray, texts: Mapping[Hashable, np.ndarray]
    ) -> Inputs:
        """Build rows from the given texts and, column by column, from the donors' values."""
        if self._block is not None:
            values = self._block[np.asarray(donors).T, np.arange(len(self.columns))]
            return values if self._is_array else pd.DataFrame(values, columns=self._frame.columns)
        cells = dict(texts)
        for (name, column), rows in zip(self._columns.items(), donors, strict=True):
            values = column.series.array.take(rows)
            cells[self._keys[name]] = pd.Series(values, dtype=column.series.dtype, copy=False)
        return self._as_input(pd.DataFrame({key: cells[key] for key in self._keys.values()}))

    @cached_property
    def _arrays(self) -> dict[str, Any]:
        return {name: self._frame[key].array for name, key in self._keys.items()}

    @cached_property
    def _block(self) -> np.ndarray | None:
        """The table as one array, if it is all numbers of one type. That is far quicker to mix."""
        dtype, *others = set(self._frame.dtypes)
        is_plain = not others and isinstance(dtype, np.dtype) and dtype.kind in "biuf"
        return (self.X if self._is_array else self._frame.to_numpy()) if is_plain else None

    def _spell(self, row: int, names: Iterable[str]) -> str:
        cells = self.cells(row)
        return ", ".join(f"{name}: {cells[name]}" for name in names)

    def _as_input(self, frame: pd.DataFrame) -> Inputs:
        return np.ascontiguousarray(frame.to_numpy()) if self._is_array else frame

    def _check_column(self, name: Any) -> str:
        for spelling in (str(name), f"x{name}") if self._is_array else (str(name),):
            if spelling in self._keys:
                return spelling
        raise unknown("column", name, self._keys)

    def _word_feature(self, word: str) -> str:
        return f'"{word}"' if word in self._keys else word

    def _words_among(self, features: Collection[str]) -> frozenset[str]:
        return frozenset(_word(name) for name in features if name not in self._keys)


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


def _word(feature: str) -> str:
    return feature.strip('"')


def _spell(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return f"{value:.6g}" if abs(float(value)) < 1e4 else f"{value:.2f}".removesuffix(".00")
    return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)
