"""The most that xglkit takes. Each limit is far above what people bring, and is checked first."""

from xglkit._utils.errors import InputError

#: Of a file, as text once it is unpacked.
MOST_BYTES = 2_000_000_000
#: Of a table in a file, however tightly it is packed.
MOST_CELLS = 200_000_000
#: Of a table. A sparse matrix may have any number.
MOST_COLUMNS = 20_000
MOST_CLASSES = 1000
#: Of one text or cell, and of a class's name.
MOST_CHARACTERS, MOST_IN_A_LABEL = 1_000_000, 1000
#: Of an image in a file, and of one in an array, which is not shrunk.
MOST_PIXELS, MOST_PIXELS_IN_AN_ARRAY = 80_000_000, 4_000_000
MOST_IMAGES = 200_000
MOST_BYTES_IN_A_REQUEST = 16_000_000

SAMPLE = "Use a sample of its rows."


def check_limit(count: int, most: int, owner: object, unit: str, way_out: str) -> None:
    """Refuse what is past a limit."""
    if count > most:
        raise InputError(f"{owner} has more than the limit of {most:,} {unit}. {way_out}")
