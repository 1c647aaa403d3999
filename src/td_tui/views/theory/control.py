"""Reward and length per episode, and the exact value of each greedy policy."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.describing import truth_name
from td_tui.explain.numbers import short
from td_tui.explain.text import say
from td_tui.session.span import has_episodes
from td_tui.session.theory.control import Course, counts_of, courses, greedy_worth
from td_tui.views.axes import Axis
from td_tui.views.board import visible
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import Block, Span, beside, heads, table, wrapped
from td_tui.views.panels import learner_style, name_of
from td_tui.views.plot import Series, level, plot
from td_tui.views.theory.page import prose, room, title


def control_view(frame: Frame) -> Block:
    place, episodic = frame.place, has_episodes(frame.place.scenario)
    counts = counts_of(place.moment, episodic)
    findings = frame.lab.fetch(courses, place.timeline, counts)
    top = [title(frame)]
    if (found := findings.result) is None:
        return top + under_way(frame, findings)
    if not any(counts):
        return top + prose(frame, "control_begin", key=frame.keys.label("forward"))
    shown, unit = visible(place, frame.width), "episode" if episodic else "step"
    foot = _summary(frame, found, unit)
    x, best = Axis.around(0, max(*counts, 10)), found[0].best
    kinds = [f"reward_per_{unit}", *["length"] * episodic, *["greedy_value"] * (best is not None)]
    rows, each = (room(frame, top, foot) - 1) // len(kinds), (frame.width + 2) // len(shown) - 2
    for kind in kinds:
        lines = [_line(found[one.index], kind) for one in shown]
        y = _axis([ys for _, ys in lines], best if kind == "greedy_value" else None)
        blocks = []
        for one, (xs, ys) in zip(shown, lines, strict=True):
            series = [Series(xs, ys, learner_style(one.index))]
            if kind == "greedy_value" and best is not None:
                series.insert(0, level(best, x))
            is_last = kind == kinds[-1]
            drawn = plot(
                series, each, rows - 1 + is_last, x, y, say(f"main.{unit}s") if is_last else None
            )
            blocks.append([[name_of(one), Span(" " + say(f"theory.{kind}"), "dim")], *drawn])
        top += beside(blocks, [each] * len(blocks))
    return top + foot


def _line(course: Course, kind: str) -> tuple[np.ndarray, np.ndarray]:
    if kind == "greedy_value":
        return course.at, course.worth
    return course.at[1:], course.length if kind == "length" else course.reward


def _axis(curves: Sequence[np.ndarray], best: float | None) -> Axis:
    """The first episodes are often a hundred times worse than the rest, and may leave the plot."""
    later = [curve[len(curve) // 10 :] for curve in curves]
    return Axis.around(0, *later, *([] if best is None else [best]))


def _summary(frame: Frame, found: list[Course], unit: str) -> Block:
    scenario, best = frame.place.scenario, found[0].best
    titles = (f"theory.lately_per_{unit}", "theory.greedy_now", "theory.optimum")
    rows: list[Sequence[Span | str]] = [heads("", *map(say, titles))]
    aims: Block = []
    for one in visible(frame.place, frame.width):
        rewards, worth = found[one.index].reward, ""
        if one.learner.by_action and scenario.has_model:
            value = greedy_worth(scenario.process, one.table)
            worth = say("theory.never_arrives") if value is None else short(value)
        lately = short(found[one.index].lately) if len(rewards) else ""
        rows.append(
            [name_of(one), lately, Span(worth, "bold"), "" if best is None else short(best)]
        )
        if scenario.has_model and not frame.narrated:
            aims += wrapped(
                say(
                    "theory.measured_against", name=one.learner.name, truth=truth_name(one.learner)
                ),
                frame.width,
                "dim",
            )
    key = prose(frame, "control_key", "dim") if best is not None else []
    return table(rows, "lrrr", gap=3) + key + aims[: max(frame.height - 22, 0)]
