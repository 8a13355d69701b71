"""A matplotlib figure with margins in inches: automatic layout would draw everything twice."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch
from numpy.typing import NDArray
from rich.cells import cell_len

from blindread.report.labels import told_apart
from blindread.report.writers.layout import PAGE_WIDTH_MM

WIDTH = PAGE_WIDTH_MM / 25.4
TYPE_PT = 8
LINE = 0.15
TALLEST = 7.5


def text_width(texts: Iterable[str]) -> float:
    lines = (line for text in texts for line in text.split("\n"))
    return max(map(cell_len, lines), default=0) * 0.56 * TYPE_PT / 72


def wrapped(text: str, letters: int = 30, lines: int = 2) -> str:
    """What does not fit is cut from the middle, since names often differ only at their ends."""
    width = round(letters * max(len(text), 1) / max(cell_len(text), 1))
    found = textwrap.wrap(text, width)
    if len(found) > lines:
        rest = " ".join(found[lines - 1 :])
        found[lines - 1 :] = [f"{rest[: width // 2]}…{rest[-(width // 2) :]}"]
    return "\n".join(found)


def shortened(labels: Sequence[str], letters: int, lines: int = 1) -> list[str]:
    return told_apart(labels, lambda label: wrapped(label, letters, lines))


def frame(height: float, *, left: float, right: float, top: float, bottom: float) -> Axes:
    """Axes that are `height` tall, on a figure as wide as the page."""
    total = height + top + bottom
    box = (left / WIDTH, bottom / total, 1 - (left + right) / WIDTH, height / total)
    return Figure((WIDTH, total)).add_axes(box)


def row_height(rows: int, usual: float) -> float:
    return min(usual, TALLEST / max(rows, 1))


def name_rows(axes: Axes, labels: Sequence[str], height: float) -> None:
    """Labels rows 0, 1, … from the top down, leaving some out where they would collide."""
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.set_yticks([])
    # Plain texts cost a fraction of what ticks do.
    for place in range(0, len(labels), 1 + int(0.11 / height)):
        at = axes.get_yaxis_transform()
        axes.text(-0.012, place, labels[place], transform=at, ha="right", va="center")


def paint(axes: Axes, colours: NDArray[np.uint8]) -> None:
    """A grid of RGBA cells, each a unit wide, with white between the rows."""
    rows, columns = colours.shape[:2]
    # Enlarged here, so that a viewer that smooths images cannot blur one cell into the next.
    pixels = colours.repeat(1 + 200 // rows, 0).repeat(1 + 1000 // columns, 1)
    axes.imshow(pixels, aspect="auto", interpolation="none", extent=(0, columns, rows - 0.5, -0.5))
    axes.hlines(np.arange(rows - 1) + 0.5, 0, columns, color="white", linewidth=min(0.8, 20 / rows))


class Numbers(Artist):
    """Hundreds of centred numbers, drawn several times as fast as that many matplotlib texts."""

    zorder = 3

    def __init__(self, numbers: Sequence[tuple[float, float, str, str]], size: float) -> None:
        """Each number is x, y, its text and its colour."""
        super().__init__()
        self._numbers, self._font = numbers, FontProperties(size=size)

    def draw(self, renderer: RendererBase) -> None:
        pen, height = renderer.new_gc(), renderer.get_canvas_width_height()[1]
        width = cache(
            lambda text: renderer.get_text_width_height_descent(text, self._font, False)[0]
        )
        for *place, text, colour in self._numbers:
            x, y = self.get_transform().transform(place)
            pen.set_foreground(colour)
            left = x - width(re.sub(r"\d", "0", text)) / 2
            renderer.draw_text(
                pen, left, height - y + 0.36 * self._font.get_size(), text, self._font, 0
            )


class Key:
    """A legend above the axes, which knows its height before the figure exists."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = shortened(labels, 48)
        self._columns = max(1, int(WIDTH / (text_width(self._labels) + 0.45)))
        self.height = 0.1 + -(-len(labels) // self._columns) * 0.175

    def draw(self, axes: Axes, marks: Sequence[Artist | str], *, left: bool = False) -> None:
        """A mark is an artist, or a colour for a swatch."""
        if marks:
            handles = [Patch(color=mark) if isinstance(mark, str) else mark for mark in marks]
            place: Literal["upper left", "upper center"] = "upper left" if left else "upper center"
            axes.figure.legend(handles, self._labels, loc=place, ncols=self._columns)
