"""Words in any script: finding them in a text, and taking them out."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

# Only the standard library is used, because exported models take this module with them.


def _category(name: str) -> str:
    """Return the characters of a Unicode category, as ranges for a pattern."""
    codes = np.flatnonzero(np.char.startswith(_CATEGORIES, name))
    runs = np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1)
    return "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs)


_CATEGORIES = np.array([unicodedata.category(chr(code)) for code in range(0x20000)], dtype="U2")
_MARKS = _category("M")
# Scripts without spaces have no words that a pattern could find, so each character counts as one.
_UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
_CHARACTER = rf"(?=\w)[{_UNSPACED}][{_MARKS}]*+"
_LETTER = rf"[^\W{_UNSPACED}]"
_EMOJI = rf"[{_category('So')}][{_MARKS}]*"
_WORD = re.compile(rf"({_LETTER}(?:{_LETTER}+|[{_MARKS}\u200c\u200d])*+|{_CHARACTER}|{_EMOJI})")
_ASCII_WORD = re.compile(r"([0-9A-Za-z_]+)")  # the same words in plain text, found faster
_PAIR = re.compile(rf"(?=({_CHARACTER}{_CHARACTER}))")  # a lookahead, so that pairs overlap


def words(text: str) -> list[str]:
    """Return the words of a text in order, in lower case."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return list(map(_fold, _WORD.findall(text)))


def terms(text: str) -> list[str]:
    """Return what the default model counts: words, and character pairs in unspaced scripts."""
    return words(text) + ([] if text.isascii() else _PAIR.findall(_fold(text)))


def is_unspaced(text: str) -> bool:
    """Tell whether `terms` finds more than the words."""
    return not text.isascii() and _PAIR.search(text) is not None


def as_texts(values: Iterable[Any]) -> np.ndarray:
    """Return an array of strings in which a gap is an empty text."""
    return np.array([str(value) if isinstance(value, str) else "" for value in values], object)


def text_column(X: Any, name: str) -> np.ndarray:
    """Return texts that are given as they are, or as a column of a frame."""
    return as_texts(X[name] if hasattr(X, "columns") else X)


def erase_words(texts: Iterable[Any], erased: Collection[str]) -> np.ndarray:
    """Return the texts without these words."""
    texts = as_texts(texts)
    for i, text in enumerate(texts):
        lower = text.lower()
        # Far quicker than splitting every text. Other letters may fold differently in context.
        if not text.isascii() or any(word in lower for word in erased):
            document = Document(text)
            kept = np.array([[word not in erased for word in document.words]], dtype=bool)
            texts[i] = document.keeping(document.words, kept)[0]
    return texts


class Document:
    """A text, split so that any of its words can be taken out and the rest stays as written.

    Attributes
    ----------
    words : list of str
        The distinct words, in lower case, in order of appearance.
    """

    def __init__(self, text: str):
        # Even pieces lie between the words, and odd pieces are the words.
        self._pieces = np.array(
            (_ASCII_WORD if text.isascii() else _WORD).split(text), dtype=object
        )
        self._folded = [_fold(piece) for piece in self._pieces[1::2]]
        self.words = list(dict.fromkeys(self._folded))

    def keeping(self, words: Sequence[str], kept: np.ndarray) -> np.ndarray:
        """Return a text for each row of `kept`, which says which of `words` stay."""
        position = {word: i for i, word in enumerate(words)}
        stays = kept[:, [position[word] for word in self._folded]]
        pieces = np.tile(self._pieces, (len(kept), 1))
        pieces[:, 1::2][~stays] = " "  # not "", which could join the words on either side
        return np.array(["".join(text) for text in pieces.tolist()], dtype=object)

    def pieces(self) -> Iterator[tuple[str, str | None]]:
        """Yield the text piece by piece, each with the word that it is, or None between words."""
        for i, piece in enumerate(self._pieces):
            yield piece, self._folded[i // 2] if i % 2 else None

    def occurrences(self) -> list[str]:
        """Return, for each word, a text made of all its occurrences."""
        found: dict[str, list[str]] = {word: [] for word in self.words}
        for word, piece in zip(self._folded, self._pieces[1::2], strict=True):
            found[word].append(piece)
        return [" ".join(pieces) for pieces in found.values()]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())
