"""Reading a folder of images."""

from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from xglkit.core.errors import InputError
from xglkit.data.images import Images

SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
MOST_ACROSS = 96
MOST_IMAGES = 200_000


def read_images(folder: Path) -> Images:
    """Read every image under a folder, in order of path, each named by its path in the folder.

    They are brought to the most common size, shrunk to at most 96 pixels across. They stay grey if
    all of them are.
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
    images = [_read(folder / name) for name in names]
    [(size, _)] = Counter(image.size for image in images).most_common(1)
    X = np.stack([np.asarray(image.resize(size)) for image in images])
    return Images(X[..., 0] if (X[..., :1] == X).all() else X, names=names)


def _read(path: Path) -> Image.Image:
    try:
        with Image.open(path) as file:
            file.draft(None, (MOST_ACROSS, MOST_ACROSS))  # decodes a JPEG at a fraction of its size
            image = ImageOps.exif_transpose(file)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}. Remove or replace it.") from error
    if image.mode.startswith("I"):  # 16 bits, which converting would clip rather than scale
        image = Image.fromarray((np.asarray(image) // 256).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((MOST_ACROSS, MOST_ACROSS))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
