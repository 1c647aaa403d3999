"""One state's visits, history and latest updates."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.numbers import short
from td_tui.explain.text import say
from td_tui.explain.working import entry_label
from td_tui.learning.records import APPLIED
from td_tui.session.history import History, chosen_row, history_job
from td_tui.views.axes import counting
from td_tui.views.board import visible
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import Block, Span, heads, rule, table, window_around
from td_tui.views.panels import learner_style, name_of
from td_tui.views.plot import Series, level, side_by_side


def state_view(frame: Frame) -> Block:
    place = frame.place
    name = place.scenario.world.names[place.state]
    findings = frame.lab.fetch(*history_job(place))
    block = [rule(say("main.history_of", state=name), frame.width)]
    if findings.result is None:
        return block + under_way(frame, findings)
    block += _summary(frame, findings.result)
    rows = max((frame.height - len(block)) * 2 // 5, 3)
    block += _curves(frame.sized(height=rows), findings.result)
    block.append(rule(say("main.latest"), frame.width))
    return block + _latest(frame.sized(height=frame.height - len(block)), findings.result)


def _summary(frame: Frame, history: History) -> Block:
    place, state = frame.place, frame.place.state
    titles = ("visits", "updated", "estimate", "true", "off_by")
    rows: list[Sequence[Span | str]] = [heads("", *(say(f"main.{title}") for title in titles))]
    for one in visible(place, 2 * frame.width):
        value, updates = (
            float(one.values[state]),
            one.counts[one.learner.entries(place.scenario.world, state)],
        )
        true = None if one.truth is None else float(one.truth[state])
        against = ("?", "?") if true is None else (short(true), short(value - true))
        visits = one.run.memory.visits[state]
        rows.append(
            [
                name_of(one),
                f"{visits:,}",
                f"{updates.sum():,}",
                Span(short(value), "bold"),
                *against,
            ]
        )
    return table(rows, "lrrrrr", gap=3)


def _curves(frame: Frame, history: History) -> Block:
    place, state = frame.place, frame.place.state
    x, plots = counting(place.moment.step), []
    for one in visible(place, frame.width):
        steps, values = history.curves[one.index]
        line = np.append(steps, place.moment.step), np.append(values, one.values[state])
        truth = [] if one.truth is None else [level(float(one.truth[state]), x, say("main.true"))]
        plots.append([*truth, Series(*line, learner_style(one.index), one.learner.name)])
    return side_by_side(plots, frame.width, frame.height, x, say("main.steps"))


def _latest(frame: Frame, history: History) -> Block:
    place, world = frame.place, frame.place.scenario.world
    if not history.latest:
        return [[Span(say("main.no_updates"), "dim")]]
    titles = (
        say("main.step"),
        "",
        "",
        say("main.before"),
        say("work.target"),
        "α",
        say("main.after"),
    )
    rows: list[Sequence[Span | str]] = [heads("", *titles)]
    chosen = chosen_row(place, history)
    for row in window_around(chosen, len(history.latest), frame.height - 1):
        index, update = history.latest[row]
        one, applied = place.standings[index], update.fate == APPLIED
        cells = [
            entry_label(world, one.learner, update.entry),
            short(update.old),
            short(update.target),
        ]
        cells += (
            [short(update.alpha, 3), short(update.new)] if applied else ["", say("main.skipped")]
        )
        style = "selected_tag" if row == chosen else ""
        styled = [
            Span(cell, style)
            for cell in ("▸" * (row == chosen), f"{update.step:,}", one.learner.name, *cells)
        ]
        rows.append(styled)
    return table(rows, "lrllrrrr")
