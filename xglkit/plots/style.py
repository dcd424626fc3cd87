"""What the plots share."""

import re
from collections.abc import Mapping
from textwrap import fill
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from xglkit._utils.html import AGAINST, FOR

# Okabe and Ito's palette, which colour-blind people can tell apart.
PALETTE = [FOR, AGAINST, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#999933"]
GLUE = "\N{NO-BREAK SPACE}"


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4)) -> Axes:
    """Return the given axes, or those of a new figure."""
    if ax is None:
        import matplotlib.pyplot as plt  # picks a backend, which a caller with axes may not want

        ax = plt.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def colours(n: int) -> list[str]:
    """Return `n` different colours."""
    if n <= len(PALETTE):
        return PALETTE[:n]
    return [to_hex(colormaps["turbo"](i / (n - 1))) for i in range(n)]


def plain(value: Any, width: int = 60) -> str:
    """Return users' text wrapped, and so that Matplotlib will not read it as mathematics."""
    glued = re.sub(" (<=|>|is) ", f"{GLUE}\\1{GLUE}", str(value))  # a condition stays on one line
    text = fill(glued, width, max_lines=4, placeholder=" ...")
    return text.replace(GLUE, " ").replace("$", r"\$")


def legend(ax: Axes, handles: Mapping[Any, Any], **options: Any) -> None:
    """Add a legend beside the axes. Names are set afterwards, or "_a" would be left out."""
    place: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (1, 1),
        "frameon": False,
    } | options
    drawn = ax.legend(list(handles.values()), ["?"] * len(handles), **place)
    for text, name in zip(drawn.get_texts(), handles, strict=True):
        text.set_text(plain(name, 24))
