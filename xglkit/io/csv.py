"""Reading the rows of CSV and TSV files."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

import chardet

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_BYTES, MOST_CHARACTERS, MOST_COLUMNS, SAMPLE, check_limit
from xglkit.io.header import is_one_column

#: No row within the other limits is likely to be longer, and none longer is held in memory.
LONGEST_LINE = 20 * MOST_CHARACTERS
BLOCK, MODERN = 2**16, chardet.EncodingEra.MODERN_WEB
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"


class StrayQuoteError(InputError):
    """A quote opens a cell and does not close it."""


@contextmanager
def opened(path: Path, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Open a text file, gzipped or not. `encoding` is the one to use unless it is Unicode."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        check_limit(path.stat().st_size, MOST_BYTES, path, "bytes", SAMPLE)
        with opener(path, "rb") as file:
            sample = _telling_block(file)
            found = chardet.detect(sample, encoding_era=MODERN, prefer_superset=True)["encoding"]
            found = "utf-8" if sample.isascii() and b"\0" not in sample else found or "utf-8"
            yield io.TextIOWrapper(file, found if is_unicode(found) else encoding or found)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"Cannot read {path} as text: {error}. Name its encoding with --encoding, as in "
            "--encoding cp1252, or save it as 'CSV UTF-8'."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from error


def is_unicode(encoding: str) -> bool:
    """Tell whether an encoding is one of those that the bytes of a file prove."""
    return encoding.lower().startswith("utf")


def _telling_block(file: IO[bytes]) -> bytes:
    """Return the first lines that are not plain ASCII, and go back to the file's start."""
    while (block := file.read(BLOCK) + file.readline(BLOCK)).isascii() and block:
        if b"\0" in block or file.tell() > MOST_BYTES:
            break
    file.seek(0)
    return block


def lines(file: IO[str], path: Path, longest: int = LONGEST_LINE) -> Iterator[str]:
    """Yield a file's lines, and refuse it as soon as it proves too large."""
    size = 0
    for number in count(1):
        if not (line := file.readline(longest + 1)):
            return
        size += len(line)
        if len(line) > longest or size > MOST_BYTES:
            check_limit(size, MOST_BYTES, path, "bytes", SAMPLE)
            check_limit(len(line), longest, f"Line {number} of {path}", "characters", "Cut it.")
        yield line


def separator_of(head: str, first_release: bool) -> str:
    """Return the mark that cuts the first rows most evenly."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    best = max(",;\t|", key=lambda each: _evenness(head, each))
    return NO_SEPARATOR if _is_punctuation(head, best) and not first_release else best


def records(
    file: IO[str], separator: str, path: Path, quoted: bool, padded: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, each with the line on which it starts."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        lines(file, path),
        delimiter=separator,
        skipinitialspace=padded,
        strict=True,
        quoting=quoting,
    )
    line = 1
    try:
        for cells in reader:
            if len(cells) > MOST_COLUMNS:
                check_limit(len(cells), MOST_COLUMNS, path, "columns", "Leave some out.")
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            way_out = "Shorten it, or look for a stray quote."
            where = f"A cell on line {line} of {path}"
            check_limit(MOST_CHARACTERS + 1, MOST_CHARACTERS, where, "characters", way_out)
        raise StrayQuoteError(
            f"Line {line} of {path} has a stray quote ({error}). Remove it, or double it."
        ) from error


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """Score a separator by how many of the first rows it cuts to one width, and by that width."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    widths = [len(cells) for cells in islice(reader, 200) if cells]
    if is_one_column(widths):  # its texts hold this mark now and then
        return 0, 0
    return max(
        ((times, width) for width, times in Counter(widths).items() if width > 1), default=(0, 0)
    )


def swallowed_rows(cells: list[str], separator: str) -> int:
    """Return the number of lines in a row, if there are several and each could be a row itself."""
    if len(cells) < 2 or "\n" not in (joined := separator.join(cells)):
        return 0
    widths = [line.count(separator) + 1 for line in joined.split("\n") if line]
    return len(widths) if len(widths) > 1 and set(widths) == {len(cells)} else 0


def _is_punctuation(head: str, mark: str) -> bool:
    """Tell whether a file is one column of sentences under a name, and this mark is in them."""
    name, *rest = head.splitlines()[:200] or [""]
    marks = [line.count(mark) for line in rest], [line.count(f"{mark} ") for line in rest]
    return mark not in name and len(name.split()) == 1 and any(rest[:1]) and marks[0] == marks[1]
