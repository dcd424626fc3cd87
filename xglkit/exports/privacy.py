"""Taking out of a default model what would give the user's rows away."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from xglkit.core.state import State
from xglkit.data.obscured import Obscured, ObscuredLevels
from xglkit.data.table.base import Table
from xglkit.data.table.encoding import OneHot, Scale, TableEncoder, TableEraser
from xglkit.data.text.words import terms

#: A word or a level that no more rows than this have is not spelt out.
RARE = 2
#: What an erased column is set to, in place of its commonest value.
PLACEHOLDERS = {"category": pd.array(["erased"]), "number": pd.array([0.0])}


class Redactor:
    """Replaces the parts of a model that quote the pool, by ones that give the same results."""

    def __init__(self, state: State, has_default_encoder: bool):
        self._data, self._erased = state.data, state.erased
        self._unseen = {name.strip('"') for name in state.unseen}
        self._has_default_encoder = has_default_encoder

    def __call__(self, part: Any) -> Any:
        """Return what to save in the place of an object, which may be itself."""
        if isinstance(part, TfidfVectorizer) and part.analyzer is terms:
            return self._vectoriser(part)
        if isinstance(part, TableEncoder) and self._has_default_encoder:
            columns = {key: self._column(key, each) for key, each in part.columns.items()}
            return replace(part, columns=columns)
        if isinstance(part, TableEraser) and self._has_default_encoder:
            blank = {key: self._placeholder(key) for key in part.constants.keys() & self._constants}
            return replace(part, constants={**part.constants, **blank})
        return part

    def common_levels(self, column: str) -> list[str]:
        """Return the levels of a category that may be spelt out."""
        levels = [] if column in self._erased else self._data.levels(column)
        counts = self._data.frame()[column].astype("str").value_counts() if levels else {}
        return [level for level in levels if counts.get(level, 0) > RARE]

    def _vectoriser(self, vectoriser: Any) -> Any:
        n_rows = (1 + len(self._data)) / np.exp(vectoriser.idf_ - 1) - 1
        # The words that the model cannot see keep their places, under names that no text has.
        places = vectoriser.vocabulary_.items()
        named = {f"#{at}" if word in self._unseen else word: at for word, at in places}
        redacted = copy(vectoriser)
        redacted.vocabulary_ = Obscured.of(named, lambda word: n_rows[named[word]] < RARE + 0.5)
        return redacted

    def _column(self, key: Any, encoder: Scale | OneHot) -> Scale | OneHot:
        constant = self._constants.get(key)
        if isinstance(encoder, Scale):
            if constant is None:
                return encoder
            slots, values = Scale.apply([encoder], pd.DataFrame({key: constant}))
            return Scale(False, -float(values[0, 0]) * (not slots[0, 0]), 1.0, encoder.width)
        if constant is not None:
            (slot,), (is_known,) = encoder(pd.Series(constant))
            return OneHot({"erased": int(slot)} if is_known else {}, encoder.width)
        common = {None, *self.common_levels(str(key))}
        levels = ObscuredLevels.of(encoder.slots, lambda level: level not in common)
        return OneHot(levels.also_loosely(encoder.slots), encoder.width)

    def _placeholder(self, key: Any) -> Any:
        return PLACEHOLDERS["category" if self._data.kinds[str(key)] == "category" else "number"]

    @cached_property
    def _constants(self) -> dict[Any, Any]:
        """The value that each erased column of a frame is set to, if it is not text."""
        if not isinstance(self._data, Table) or not isinstance(self._data.X, pd.DataFrame):
            return {}
        eraser: Any = self._data.make_eraser(self._erased & set(self._data.columns))
        return {key: each for key, each in eraser.constants.items() if not pd.isna(each[0])}
