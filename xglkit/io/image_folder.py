"""Reading a folder of images."""

import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from xglkit._utils.errors import InputError
from xglkit._utils.limits import MOST_IMAGES, MOST_PIXELS, check_limit
from xglkit.data.images.base import Images

SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
MOST_ACROSS = 96
#: The side of the square that a pretrained vision model takes.
EMBEDDED_ACROSS = 224


def read_images(folder: Path, shape: tuple[int, ...] | None = None, embed: bool = False) -> Images:
    """Read every image under a folder, in order of path, each named by its path in the folder.

    They are brought to the most common size, shrunk to at most 96 pixels across. They stay grey if
    all of them are. With a `shape`, they are brought to that. To `embed` them, they keep all the
    detail that a vision model can see.
    """
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(
        path.as_posix()
        for path in found
        if path.suffix.lower() in SUFFIXES and not any(p.startswith(".") for p in path.parts)
    )
    if not 0 < len(names) <= MOST_IMAGES:
        raise InputError(
            f"{folder} holds {len(names):,} images. It must hold from 1 to {MOST_IMAGES:,} files "
            f"that end in {', '.join(sorted(SUFFIXES))}."
        )
    # Twice the side, so that the shorter one is enough in any usual photo.
    across = 2 * EMBEDDED_ACROSS if embed or max(shape or [0]) > MOST_ACROSS else MOST_ACROSS
    images = [_no_larger(read_image(folder / name, across)) for name in names]
    if shape is None:
        [((width, height), _)] = Counter(image.size for image in images).most_common(1)
        if embed:
            width, height = np.max([image.size for image in images], axis=0).tolist()
        grey = all((np.ptp(np.asarray(image), axis=2) == 0).all() for image in images)
        shape = (height, width) if grey else (height, width, 3)
    fitted = (
        image.resize((shape[1], shape[0])).convert("RGB" if shape[2:] else "L") for image in images
    )
    return Images(np.stack([np.asarray(image) for image in fitted]), names=names)


def _no_larger(image: Image.Image) -> Image.Image:
    return image.resize((min(image.width, EMBEDDED_ACROSS), min(image.height, EMBEDDED_ACROSS)))


def read_image(path: Path, most_across: int = MOST_ACROSS) -> Image.Image:
    """Read an image as upright RGB on white, shrunk if it is large."""
    try:
        # Pillow warns of a large image before this can refuse it.
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            check_limit(file.width * file.height, MOST_PIXELS, "It", "pixels", "Shrink it")
            file.draft(None, (most_across, most_across))  # decodes a JPEG at a fraction of its size
            image = ImageOps.exif_transpose(file)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}. Remove or replace it.") from error
    if image.mode.startswith("I"):  # 16 bits, which converting would clip rather than scale
        image = Image.fromarray((np.asarray(image) // 256).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((most_across, most_across))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
