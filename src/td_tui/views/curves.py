"""Each learner's error against the truth, over the run so far."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.numbers import brief, within
from td_tui.explain.text import say
from td_tui.session.learner_state import LearnerState
from td_tui.views.board.panels import learner_style, name_of
from td_tui.views.drawing.axes import Axis, counting
from td_tui.views.drawing.lines import Block, Span, beside, width_of, with_aside
from td_tui.views.drawing.plot import Series, plot
from td_tui.views.frame import Frame


def error_curves(frame: Frame, shown: Sequence[LearnerState]) -> Block:
    """Side by side on the same axes, so that neither needs a colour to be told apart."""
    cursor = frame.cursor
    steps, before = cursor.timeline.errors_before(cursor.moment.step)
    steps = np.append(steps, cursor.moment.step)
    errors = [np.append(before[:, one.index], one.rmse or 0.0) for one in shown]
    x, y = counting(cursor.moment.step), Axis.around(0, *errors)
    each, blocks = (frame.width + 2) // len(shown) - 2, []
    for one, curve in zip(shown, errors, strict=True):
        series = [Series(steps, curve, learner_style(one.index))]
        now = within(float(curve[-1]), 6, 3 if curve[-1] < 1 else 2)
        name, figure = name_of(one), [Span(say("main.rmse") + " ", "dim"), Span(now, "bold")]
        if frame.height >= 6:
            title = with_aside(
                [name, Span(" "), *figure], [Span(say("main.rmse_long"), "dim")], each
            )
            blocks.append(
                [[], title, *plot(series, each, frame.height - 2, x, y, say("main.steps"))]
            )
            continue
        caption = [[name], figure, [Span(say("main.step_span", last=brief(x.high)), "dim")]]
        width = 12
        if frame.height == 1:
            caption, width = [[name, Span(" "), *figure]], min(width_of([name]) + 11, each - 10)
        drawn = plot(series, each - width, frame.height, x, y)
        blocks.append(beside([caption[: frame.height], drawn], [width, each - width], 0))
    return beside(blocks, [each] * len(blocks))
