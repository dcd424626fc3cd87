"""Word clouds and hierarchical heat maps, as values and as HTML."""

from dataclasses import dataclass

from xglkit._utils import html
from xglkit._utils.records import Record


@dataclass(frozen=True)
class WordCloud(Record):
    """Phrases, each as large as it is strong.

    Attributes
    ----------
    phrases : tuple of (str, float)
        With strengths up to 1, the strongest first.
    """

    phrases: tuple[tuple[str, float], ...]

    def html(self) -> str:
        """Return the cloud as HTML."""
        drawn = "".join(
            f'<span style="font-size:{0.8 + 1.2 * strength**0.5:.2f}em;'
            f'margin:0 .6em;display:inline-block">{html.text(phrase)}</span>'
            for phrase, strength in sorted(self.phrases)
        )
        return f'<div style="max-width:44em;text-align:center;color:{html.FOR}">{drawn}</div>'


@dataclass(frozen=True)
class Span(Record):
    """The words of a heat map from `start` up to `stop`, and what they add to the log-odds."""

    start: int
    stop: int
    score: float


@dataclass(frozen=True)
class HeatMap(Record):
    """The scores of a text's words, and of ever longer phrases.

    Attributes
    ----------
    words : tuple of str
        In lower case and in order.
    levels : tuple of tuple of Span
        Every word, then the phrases that join two words, then those that join one of these to
        its neighbour, and so on.
    interactions : tuple of (int, int, float)
        The positions of two words, and how much more either adds when the other is there.
    """

    words: tuple[str, ...]
    levels: tuple[tuple[Span, ...], ...]
    interactions: tuple[tuple[int, int, float], ...]

    @property
    def largest(self) -> float:
        """The size of the score that gets the fullest colour."""
        return max(abs(span.score) for level in self.levels for span in level) or 1.0

    def phrase(self, span: Span) -> str:
        """Return the words of a span."""
        return " ".join(self.words[span.start : span.stop])

    def html(self) -> str:
        """Return the heat map as HTML."""
        cells = "".join(
            f'<div style="grid-area:{line}/{span.start + 1}/auto/{span.stop + 1};padding:2px 6px;'
            f'background:{html.tint(span.score / self.largest)}">'
            f"{html.text(self.phrase(span))}<br><small>{span.score:+.2f}</small></div>"
            for line, level in enumerate(self.levels, start=1)
            for span in level
        )
        style = "display:grid;gap:2px;justify-content:start;text-align:center;overflow-x:auto"
        return f'<div style="{style}">{cells}</div>'
