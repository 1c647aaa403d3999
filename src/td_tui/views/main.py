"""The main screen: the board, the arithmetic, and the error so far."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.numbers import brief, given, short, within
from td_tui.explain.story import greedy_choices
from td_tui.explain.text import say
from td_tui.explain.working import action_label
from td_tui.learning.records import APPLIED
from td_tui.learning.run import NO_UPDATES
from td_tui.session.place import Place, Standing
from td_tui.views.board import board, visible
from td_tui.views.frame import Frame
from td_tui.views.lines import (
    Block,
    Line,
    Span,
    apart,
    beside,
    heads,
    table,
    tall,
    width_of,
    window_around,
    with_aside,
    wrapped,
)
from td_tui.views.panels import (
    AGENT,
    READ,
    TRODDEN,
    WRITTEN,
    learner_style,
    looked_at,
    name_of,
    scale_of,
)
from td_tui.views.plot import Axis, Series, counting, plot
from td_tui.views.work import IN_BRIEF, IN_FULL, work

WORK_WIDTH, LOG_WIDTH = 78, 30


def main_view(frame: Frame) -> Block:
    place, shown = frame.place, visible(frame.place, frame.width)
    working = list(shown) if place.featured in shown else [*shown[:-1], place.featured]
    notes = [
        _legend(frame, shown),
        *(_actions(frame, one) for one in shown if one.learner.by_action),
    ]
    if strays := _strays(place):
        notes += wrapped(say("main.strayed", count=strays), frame.width, "warn")

    brief_rows = IN_BRIEF if any(one.learner.waits or one.learner.n > 1 for one in working) else 1
    work_rows = IN_FULL + brief_rows * (len(working) - 1)
    if frame.height >= 32:
        notes.append([])
        at_once = max(sum(not one.learner.waits for one in working), 1)
        work_rows = max(
            min((IN_FULL + 1) * at_once + 3 * (len(working) - at_once), frame.height // 3),
            work_rows,
        )
    spare = frame.height - len(notes) - work_rows
    curve_rows = 0 if not place.scenario.has_model or spare < 13 else max(spare // 3 - 1, 2)
    top = board(frame.sized(height=spare - curve_rows))
    if place.scenario.has_model and spare - len(top) >= 2:
        curve_rows = min(spare - len(top), 14)

    if frame.width >= WORK_WIDTH + LOG_WIDTH:
        left = work(frame.sized(WORK_WIDTH, work_rows), working)
        rest = frame.width - WORK_WIDTH - 4
        middle = beside([left, _episode_log(frame.sized(rest, work_rows))], [WORK_WIDTH, rest], 4)
    else:
        middle = work(frame.sized(height=work_rows), working)
    curves = _curves(frame.sized(height=curve_rows), shown) if curve_rows else []
    return [*top, *notes, *tall(middle, work_rows), *curves]


def _strays(place: Place) -> int:
    """Hand-picked moves that bias some learner. One-step action values are not misled by them."""
    misled = (
        one
        for one in place.scenario.learners
        if not one.by_action or one.waits or one.n > 1 or one.lam
    )
    if next(misled, None) is None:
        return 0
    return sum(step <= place.moment.step for step in list(place.timeline.strays))


def _legend(frame: Frame, shown: Sequence[Standing]) -> Line:
    place, world = frame.place, frame.place.scenario.world
    scale, state = scale_of(place).legend(), place.selected
    if len(shown) < len(place.standings):
        more = say("main.more_learners", key=frame.keys.label("focus"), count=len(place.standings))
        scale = [Span(more + "  ", "accent"), *scale]
    if state is None:
        return apart(
            [Span(_map_key(place, frame.width - width_of(scale) - 2), "dim")], scale, frame.width
        )
    line = [Span(f" {world.names[state]} ", "selected_tag")]
    for one in shown:
        visits = int(one.counts[one.learner.entries(world, state)].sum())
        line += [Span(" "), name_of(one), Span(f" {short(float(one.values[state]))} ")]
        line.append(Span(say("main.updates", count=visits), "dim"))
    if (truth := shown[0].truth) is not None and place.scenario.shares_experience:
        line.append(Span(" " + say("main.true_is", value=short(float(truth[state])))))
    return apart(line, scale, frame.width) if width_of(line + scale) < frame.width else line


def _map_key(place: Place, width: int) -> str:
    grid = place.scenario.world.grid
    signs = {AGENT: "agent", TRODDEN: "path"}
    if grid:
        named = {"T": "target", "X": "forbidden", "#": "wall"}
        signs |= {
            sign: name for sign, name in named.items() if any(sign in row for row in grid.rows)
        }
        signs |= {"→": "greedy_arrow" if place.lead.learner.explore else "policy", "+": "tie"}
    parts = [f"{sign} {say(f'main.key_{name}')}" for sign, name in signs.items()]
    while width_of([Span("  ".join(parts))]) > width and parts:
        parts.pop()
    return "  ".join(parts)


def _actions(frame: Frame, standing: Standing) -> Line:
    """Every action value of the selected state, or else of the agent's."""
    place, world = frame.place, frame.place.scenario.world
    state = looked_at(place, standing) if place.selected is None else place.selected
    if not world.choices(state) and standing.move and place.selected is None:
        state = standing.move.state
    line = [name_of(standing), Span(f" q({world.names[state]},·)")]
    update, best = standing.update, greedy_choices(world, standing.table, state)
    for choice in world.choices(state)[:12]:
        sign, style = " ", "bold" if choice in best else "dim"
        if update and update.fate == APPLIED and choice in (update.entry, update.read):
            sign, style = (WRITTEN, "written") if choice == update.entry else (READ, "read")
        value = within(float(standing.table[choice]), 6, 3)
        line.append(
            Span(f" {sign}{action_label(world, choice)} {value}{'*' * (choice in best)}", style)
        )
    return line


def _episode_log(frame: Frame) -> Block:
    """The episode's moves, with each return as Monte Carlo works it out."""
    place, world = frame.place, frame.place.scenario.world
    standing = place.lead
    if place.scenario.shares_experience:
        standing = next((one for one in place.standings if one.learner.is_mc), standing)
    move, learner = standing.move, standing.learner
    rows: list[Sequence[Span | str]] = [
        heads(say("main.move"), say("main.state"), say("main.reward"), "G" * learner.is_mc)
    ]
    if move is None:
        return []
    later = place.moment.updates(standing.index)[1] if learner.is_mc else NO_UPDATES
    known = min(place.shown - (place.stage == 0), len(later))
    at = move.length - max(min(place.shown, len(later)), 1)
    numbers = window_around(at, move.length, frame.height - 1)
    began = move.step - move.length
    entries, rewards = standing.run.recent(began + numbers.start + 1, began + numbers.stop)
    for number, entry, reward in zip(numbers, entries.tolist(), rewards.tolist(), strict=False):
        back = move.length - 1 - number
        gain = short(float(later[back]["target"])) if back < known else "?" * learner.is_mc
        cells = (
            f"{'▸ ' * (number == at)}{number + 1:,}",
            world.names[learner.state_of(world, entry)],
            given(reward),
            f"{gain:>7}",
        )
        rows.append([Span(cell, "bold" if number == at else "dim") for cell in cells])
    return table(rows, "rlrr")


def _curves(frame: Frame, shown: Sequence[Standing]) -> Block:
    """Side by side on the same axes, so that neither needs a colour to be told apart."""
    place = frame.place
    marks = place.timeline.marks_before(place.moment.step)
    steps = [mark.step for mark in marks] + [place.moment.step]
    errors = [
        np.array([mark.rmse[one.index] for mark in marks] + [one.rmse], float) for one in shown
    ]
    x, y = counting(place.moment.step), Axis.around(0, *errors)
    each, blocks = (frame.width + 2) // len(shown) - 2, []
    for one, curve in zip(shown, errors, strict=True):
        series = [Series(steps, curve, learner_style(one.index))]
        now = Span(within(float(curve[-1]), 6, 3 if curve[-1] < 1 else 2), "bold")
        if frame.height >= 6:
            title = [name_of(one), Span(f" {say('main.rmse')} ", "dim"), now]
            title = with_aside(title, [Span(say("main.rmse_long"), "dim")], each)
            blocks.append(
                [[], title, *plot(series, each, frame.height - 2, x, y, say("main.steps"))]
            )
        else:
            caption = [
                [name_of(one)],
                [Span(say("main.rmse") + " ", "dim"), now],
                [Span(say("main.step_span", last=brief(x.high)), "dim")],
            ]
            drawn = plot(series, each - 12, frame.height, x, y)
            blocks.append(beside([caption[: frame.height], drawn], [12, each - 12], 0))
    return beside(blocks, [each] * len(blocks))
