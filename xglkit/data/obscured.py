"""Looking up words and levels that a model file does not spell. Exported models take this along."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any, Self

from xglkit.data.table.encoding import loosely


class Obscured(dict[Any, int]):
    """A mapping from words or levels to positions, in which the rare ones are hashed."""

    @classmethod
    def of(cls, positions: Mapping[Any, int], is_rare: Callable[[Any], bool]) -> Self:
        """Hash the keys that pass a test."""
        return cls({_hashed(k) if is_rare(k) else k: at for k, at in positions.items()})

    def __missing__(self, key: Any) -> int:
        if not isinstance(key, str) or (hashed := _hashed(key)) not in self:
            raise KeyError(key)
        return self[hashed]


class ObscuredLevels(Obscured):
    """The same for the levels of a category, which may come in another spelling."""

    def get(self, key: Any, default: Any = None) -> Any:
        if key in self or not isinstance(key, str):
            return super().get(key, default)
        return super().get(_hashed(key), super().get(_hashed(loosely(key)), default))

    def also_loosely(self, levels: Mapping[Any, int]) -> Self:
        """Add the hashes of some levels as `loosely` spells them."""
        others = {
            _hashed(loosely(k)): at for k, at in levels.items() if k is not None and k not in self
        }
        return type(self)(others | self)


def _hashed(text: str) -> str:
    return "#" + hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
