"""Reading the rows of CSV and TSV files."""

import csv
import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_BYTES, MOST_CHARACTERS, MOST_COLUMNS, SAMPLE, check_limit
from xglkit.io.header import is_one_column

#: No row within the other limits is likely to be longer, and none longer is held in memory.
LONGEST_LINE = 20 * MOST_CHARACTERS


class StrayQuoteError(InputError):
    """A quote opens a cell and does not close it."""


@contextmanager
def opened(path: Path) -> Iterator[io.TextIOWrapper]:
    """Open a file of Unicode text, gzipped or not, and explain any failure to read it."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        check_limit(path.stat().st_size, MOST_BYTES, path, "bytes", SAMPLE)
        with opener(path, "rb") as file:
            yield io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]))
    except UnicodeError as error:
        raise InputError(
            f"{path} is not UTF-8 or UTF-16 text. It may have a Windows encoding, which cannot be "
            "told for sure. Save it as 'CSV UTF-8', or as .xlsx."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from error


def lines(file: IO[str], path: Path) -> Iterator[str]:
    """Yield a file's lines, and refuse it as soon as it proves too large."""
    size = 0
    for number in count(1):
        if not (line := file.readline(LONGEST_LINE + 1)):
            return
        size += len(line)
        if len(line) > LONGEST_LINE or size > MOST_BYTES:
            check_limit(size, MOST_BYTES, path, "bytes", SAMPLE)
            check_limit(
                len(line), LONGEST_LINE, f"Line {number} of {path}", "characters", "Cut it."
            )
        yield line


def separator_of(file: IO[str]) -> str:
    """Return the mark that cuts the first rows most evenly, and go back to the file's start."""
    head = file.read(MOST_CHARACTERS)
    file.seek(0)
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CHARACTERS))
    return max(",;\t|", key=lambda each: _evenness(head, each))


def records(
    file: IO[str], separator: str, path: Path, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, each with the line on which it starts."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        lines(file, path), delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting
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
