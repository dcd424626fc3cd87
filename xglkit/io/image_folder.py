"""Reading a folder of images."""

import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_IMAGES, MOST_PIXELS, check_limit
from xglkit._utils.printing import counted
from xglkit.core.events import Layout
from xglkit.data.images.base import Images

FIRST_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
SUFFIXES = FIRST_SUFFIXES | {".avif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".pbm"}
MOST_ACROSS = 96
#: The side of the square that a pretrained vision model takes.
EMBEDDED_ACROSS = 224
MOST_NAMED = 20
Range = tuple[float, float]

register_heif_opener()


class ImageFolder(NamedTuple):
    """The images of a folder, the layout with their range of values, and what was left out."""

    images: Images
    layout: Layout
    notes: list[str]


def read_images(
    folder: Path, layout: Layout, shape: tuple[int, ...] | None = None, embed: bool = False
) -> ImageFolder:
    """Read every image under a folder, in order of path, each named by its path in the folder.

    They are brought to the most common size, shrunk to at most 96 pixels across. They stay grey if
    all of them are. With a `shape`, they are brought to that. To `embed` them, they keep all the
    detail that a vision model can see.
    """
    names, others = _names(folder, FIRST_SUFFIXES if layout.first_release else SUFFIXES)
    # Twice the side, so that the shorter one is enough in any usual photo.
    across = 2 * EMBEDDED_ACROSS if embed or max(shape or [0]) > MOST_ACROSS else MOST_ACROSS
    read, faults = {}, {}
    for name in names:
        try:
            read[name] = _no_larger(_read(folder / name, across, layout.first_release))
        except InputError as error:
            faults[name] = error
    if faults and (not read or layout.first_release):
        raise next(iter(faults.values()))
    value_range = layout.value_range or _range_of([e for e in read.values() if e.mode == "F"])
    images = [_as_rgb(each, value_range) for each in read.values()]
    if shape is None:
        [((width, height), _)] = Counter(image.size for image in images).most_common(1)
        if embed:
            width, height = np.max([image.size for image in images], axis=0).tolist()
        grey = all((np.ptp(np.asarray(image), axis=2) == 0).all() for image in images)
        shape = (height, width) if grey else (height, width, 3)
    fitted = (
        image.resize((shape[1], shape[0])).convert("RGB" if shape[2:] else "L") for image in images
    )
    pool = Images(np.stack([np.asarray(image) for image in fitted]), names=list(read))
    notes = [*_left_out(list(faults), "cannot be read"), *_left_out(others, "is no image")]
    return ImageFolder(pool, replace(layout, value_range=value_range), notes)


def read_image(path: Path, most_across: int) -> Image.Image:
    """Read an image as upright RGB on white, shrunk if it is large."""
    image = _read(path, most_across, first_release=False)
    return _as_rgb(image, _range_of([image] * (image.mode == "F")))


def _names(folder: Path, suffixes: set[str]) -> tuple[list[str], list[str]]:
    """Return the paths of a folder's images, and those of its other files."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = sorted(e.as_posix() for e in found if not any(p.startswith(".") for p in e.parts))
    names = [name for name in visible if Path(name).suffix.lower() in suffixes]
    if not 0 < len(names) <= MOST_IMAGES:
        raise InputError(
            f"{folder} holds {len(names):,} images. It must hold from 1 to {MOST_IMAGES:,} files "
            f"that end in {', '.join(sorted(suffixes))}."
        )
    return names, sorted(set(visible) - set(names))


def _left_out(names: list[str], reason: str) -> list[str]:
    listed = ", ".join(names[:MOST_NAMED]) + ", and more" * (len(names) > MOST_NAMED)
    return [f"{counted(len(names), 'file')} left out, since each {reason}: {listed}."] * bool(names)


def _read(path: Path, most_across: int, first_release: bool) -> Image.Image:
    """Read an image as RGB, or as floats if it has more than 8 bits."""
    try:
        # Pillow warns of a large image before this can refuse it.
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            check_limit(file.width * file.height, MOST_PIXELS, "It", "pixels", "Shrink it")
            file.draft(None, (most_across, most_across))  # decodes a JPEG at a fraction of its size
            image = ImageOps.exif_transpose(file)
    except (OSError, EOFError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}. Remove or replace it.") from error
    if image.mode[0] in "IF" and not first_release:
        image = Image.fromarray(np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0))
        image.thumbnail((most_across, most_across), Image.Resampling.BOX)
        return image
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) // 256).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((most_across, most_across))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _no_larger(image: Image.Image) -> Image.Image:
    return image.resize((min(image.width, EMBEDDED_ACROSS), min(image.height, EMBEDDED_ACROSS)))


def _range_of(images: list[Image.Image]) -> Range | None:
    """Return black and white for images of floats: 0 and a power of two that holds them all."""
    if not images:
        return None
    extremes = np.array([each.getextrema() for each in images])
    low, high = min(float(extremes.min()), 0.0), float(extremes.max())
    return low, low + 2.0 ** float(np.ceil(np.log2(high - low or 1)))


def _as_rgb(image: Image.Image, value_range: Range | None) -> Image.Image:
    if image.mode != "F" or value_range is None:
        return image
    levels = np.interp(np.asarray(image), value_range, (0, 256)).clip(max=255)
    return Image.fromarray(levels.astype(np.uint8)).convert("RGB")
