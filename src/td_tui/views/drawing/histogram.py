"""Histograms in eighths of a block."""

import numpy as np
from rich.cells import cell_len

from td_tui.explain.text import spelt
from td_tui.model.world import Floats
from td_tui.views.drawing.axes import Axis
from td_tui.views.drawing.lines import Block, Line, Span, fit

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def column_of(values: Floats | float, x: Axis, width: int) -> Floats:
    """Values beyond the axis are counted in its end columns."""
    return np.clip(np.nan_to_num(x.fraction(values) * width), 0, width - 1)


def histogram(values: Floats, x: Axis, width: int, height: int, style: str, mark: float) -> Block:
    """As tall as its own fullest column, with a line down through `mark`."""
    counts = np.bincount(column_of(values, x, width).astype(int), minlength=width)
    eighths = np.ceil(counts / counts.max() * 8 * height).astype(int)
    at, block = int(column_of(mark, x, width)), []
    for row in reversed(range(height)):
        bars = "".join(_EIGHTHS[level] for level in np.clip(eighths - 8 * row, 0, 8).tolist())
        line = Span("┊", "bold") if bars[at] == " " else Span(bars[at], style)
        block.append([Span(bars[:at], style), line, Span(bars[at + 1 :], style)])
    return block


def marked_axis(x: Axis, width: int, mark: float, label: str, ends: tuple[str, str]) -> Line:
    """The two ends of the axis, and an arrow with its label where there is room for it."""
    at, (low, high) = int(column_of(mark, x, width)), map(spelt, ends)
    pointer = Span(f"▲ {label}", "bold") if at < width // 2 else Span(f"{label} ▲", "bold")
    lead = at if at < width // 2 else at - cell_len(label) - 1
    line = [Span(low.ljust(lead) if len(low) < lead else " " * lead, "dim"), pointer]
    return (
        line if at >= width - len(high) - 1 else [*fit(line, width - len(high)), Span(high, "dim")]
    )
