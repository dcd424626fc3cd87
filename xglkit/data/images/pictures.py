"""Making images visible: in HTML, in a plot and on a terminal."""

import io
from html import escape

import numpy as np
from PIL import Image, ImageColor

from xglkit._utils.html import AGAINST, FOR, png_address

SHADES = " .:-=+*#%@"
MOST_TINT = 0.7


def as_rgb(image: np.ndarray, value_range: tuple[float, float]) -> np.ndarray:
    """Return an image of any type and number of channels as 8-bit RGB."""
    low, high = value_range
    channels = np.atleast_3d((image.astype(float) - low) / ((high - low) or 1))
    rgb = channels[..., :3] if channels.shape[2] >= 3 else channels[..., [0, 0, 0]]
    return (rgb * 255).round().astype(np.uint8)


def tinted(rgb: np.ndarray, saliency: np.ndarray) -> np.ndarray:
    """Tint the pixels that speak for a class blue, and those that speak against it orange."""
    strength = MOST_TINT * np.abs(saliency[..., None]) / (np.abs(saliency).max() or 1)
    tint = np.where(saliency[..., None] > 0, ImageColor.getrgb(FOR), ImageColor.getrgb(AGAINST))
    return (rgb * (1 - strength) + tint * strength).round().astype(np.uint8)


def as_png(rgb: np.ndarray, most_across: int = 256) -> bytes:
    """Return a PNG file of the image, shrunk if it is large."""
    image, file = Image.fromarray(rgb), io.BytesIO()
    image.thumbnail((most_across, most_across))
    image.save(file, "PNG")
    return file.getvalue()


def as_html(rgb: np.ndarray, name: str) -> str:
    """Return a thumbnail that needs no file."""
    source = png_address(as_png(rgb))
    style = "width:96px;image-rendering:pixelated"
    return f'<img src="{source}" alt="{escape(name)}" style="{style}">'


def as_characters(rgb: np.ndarray) -> str:
    """Draw an image in text."""
    image = Image.fromarray(rgb).convert("L")
    image.thumbnail((28, 28))
    shades = np.asarray(image, dtype=int) * len(SHADES) // 256
    # Twice each, because characters are about twice as tall as wide.
    return "\n".join("".join(2 * SHADES[shade] for shade in line) for line in shades)
