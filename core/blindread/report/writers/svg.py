"""A plot as SVG, which every other format starts from."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes

from blindread.report import colours
from blindread.report.plots import Bars, Curves, Flow, Forest, HeatMap, ItemMap, Plot, Scatter
from blindread.report.writers import charts, flowchart
from blindread.report.writers.canvas import TYPE_PT
from blindread.report.writers.fonts import BUNDLED_FAMILY, PREFERRED, families_to_outline
from blindread.report.writers.layout import printable

_DRAWERS: dict[type, Callable[[Any], Axes]] = {
    Forest: charts.forest,
    HeatMap: charts.heat_map,
    ItemMap: charts.item_map,
    Scatter: charts.scatter,
    Bars: charts.bars,
    Curves: charts.curves,
    Flow: flowchart.flow,
}
_STYLE: dict[Any, Any] = {
    # Text stays text: a journal can edit it, and its viewer finds a font for any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "blindread",
    "text.parse_math": False,
    "text.usetex": False,
    "font.family": "sans-serif",
    "font.sans-serif": [*PREFERRED, BUNDLED_FAMILY],
    "font.size": TYPE_PT,
    "text.color": colours.INK,
    "axes.edgecolor": colours.MUTED,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e9ed",
    "grid.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.2,
}
# Matplotlib's settings belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def svg(plot: Plot) -> bytes:
    text, style = io.StringIO(), _STYLE
    if families := families_to_outline(plot):
        style = _STYLE | {"svg.fonttype": "path", "font.family": ["sans-serif", *families]}
    with _ONE_AT_A_TIME, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _DRAWERS[type(plot)](plot).get_figure(root=True)
        assert figure is not None
        figure.savefig(text, format="svg", dpi=300, metadata={"Date": None, "Creator": None})
    return printable(text.getvalue()).encode()
