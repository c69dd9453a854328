"""Charts as inline SVG. Each is drawn about as wide as a phone, so its labels stay readable there."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from markupsafe import Markup

INK, ACCENT, RULE = "#55606b", "#2f6690", "#dfe3e8"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.edgecolor": RULE,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "xtick.color": INK,
    "ytick.color": INK,
    "ytick.major.size": 0,
}
FEW_POINTS = 30


def curve(values: Sequence[float | None], unit: str, label: str) -> Markup:
    svg = io.StringIO()
    with _axes(svg, label, bottom=0.22) as axes:
        axes.plot(range(1, len(values) + 1), values, color=ACCENT, marker="." if len(values) < FEW_POINTS else "")
        axes.locator_params(axis="x", nbins=5, integer=True, min_n_ticks=1)
        axes.set_xlabel(unit)
    return _inline(svg, label)


def daily_bars(counts: Mapping[date, int], label: str) -> Markup:
    from matplotlib.ticker import EngFormatter

    svg, days = io.StringIO(), list(counts)
    with _axes(svg, label, bottom=0.14) as axes:
        axes.vlines(range(len(days)), 0, list(counts.values()), color=ACCENT, linewidth=min(12, 150 / len(days)))
        ticks = range(len(days) - 1, -1, -7 if len(days) <= 28 else -14)
        axes.set_xticks(ticks, [f"{days[tick]:%b %d}" for tick in ticks])
        axes.set(xlim=(-1, len(days)), ylim=(0, max(1, *counts.values()) * 1.05))
        axes.locator_params(axis="y", integer=True)
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    return _inline(svg, label)


@contextmanager
def _axes(svg: io.StringIO, salt: str, bottom: float) -> Iterator[Any]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({**STYLE, "svg.hashsalt": salt}):
        figure = Figure(figsize=(3.8, 2.0))
        axes = figure.add_axes((0.13, bottom, 0.81, 0.95 - bottom))
        axes.locator_params(axis="y", nbins=4)
        yield axes
        figure.savefig(
            svg, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )


def _inline(svg: io.StringIO, label: str) -> Markup:
    """Only numbers and fixed words are drawn. The ids of groups would repeat from chart to chart."""
    drawing = re.sub(r'<g id="[^"]*"', "<g", svg.getvalue().partition("<svg")[2])
    return Markup('<svg role="img" aria-label="{}"').format(label) + Markup(drawing)
