"""The main screen: the board, the arithmetic, and the error so far."""

from collections.abc import Sequence

from td_tui.explain.numbers import short, within
from td_tui.explain.story import greedy_choices, truth_name
from td_tui.explain.text import say
from td_tui.explain.working import action_label
from td_tui.learning.records import APPLIED
from td_tui.session.place import Place, Standing
from td_tui.views.board import board, visible
from td_tui.views.curves import error_curves
from td_tui.views.episode_log import episode_log
from td_tui.views.frame import Frame
from td_tui.views.lines import (
    Block,
    Line,
    Span,
    apart,
    beside,
    tall,
    width_of,
    with_aside,
    wrapped,
)
from td_tui.views.panels import (
    AGENT,
    READ,
    TRODDEN,
    WRITTEN,
    looked_at,
    name_of,
    scale_of,
)
from td_tui.views.work import IN_BRIEF, IN_FULL, work

WORK_WIDTH, LOG_WIDTH = 78, 30


def main_view(frame: Frame) -> Block:
    place, shown = frame.place, visible(frame.place, frame.width)
    working = list(shown) if place.featured in shown else [*shown[:-1], place.featured]
    notes = [_actions(frame, one) for one in shown if one.learner.by_action]
    if frame.height >= 20:
        notes.insert(0, _legend(frame, shown))
    if strays := _strays(place):
        notes += wrapped(say("main.strayed", count=strays), frame.width, "warn")
    notes += [[]] * (frame.height >= 32)

    work_rows = _work_rows(frame, working)
    spare = frame.height - len(notes) - work_rows
    curve_rows = 0
    if place.scenario.has_model:
        is_tight = spare < (20 if any(one.learner.by_action for one in shown) else 14)
        curve_rows = 1 if is_tight else spare // 3 - 1  # at least: it gets what the board leaves
    top = board(frame.sized(height=spare - curve_rows))
    curve_rows = min(spare - len(top), 14) if curve_rows else 0

    if frame.width >= WORK_WIDTH + LOG_WIDTH:
        left, rest = work(frame.sized(WORK_WIDTH, work_rows), working), frame.width - WORK_WIDTH - 4
        middle = beside([left, episode_log(frame.sized(rest, work_rows))], [WORK_WIDTH, rest], 4)
    else:
        middle = work(frame.sized(height=work_rows), working)
    curves = error_curves(frame.sized(height=curve_rows), shown) if curve_rows > 0 else []
    return [*top, *notes, *tall(middle, work_rows), *curves]


def _work_rows(frame: Frame, working: Sequence[Standing]) -> int:
    waits = any(one.learner.waits or one.learner.n > 1 for one in working)
    rows = IN_FULL + (IN_BRIEF if waits and frame.height >= 20 else 1) * (len(working) - 1)
    if frame.height < 32:
        return rows
    at_once = max(sum(not one.learner.waits for one in working), 1)
    return max(min((IN_FULL + 1) * at_once + 3 * (len(working) - at_once), frame.height // 3), rows)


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
    if state is None and place.scenario.has_model and any(one.learner.by_action for one in shown):
        focus = place.standings[place.focus].learner
        aim = say("theory.measured_against", name=focus.name, truth=truth_name(focus))
        line = [Span(aim, "dim")]
        return with_aside(line, scale, frame.width)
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
        signs |= {sign: name for sign, name in named.items() if sign in grid.characters}
        signs |= {"→": "greedy_arrow" if place.lead.learner.explore else "policy", "+": "tie"}
    parts = [f"{sign} {say(f'main.key_{name}')}" for sign, name in signs.items()]
    while width_of([Span("  ".join(parts))]) > width and parts:
        parts.pop()
    return "  ".join(parts)


def _actions(frame: Frame, standing: Standing) -> Line:
    """Every action value of the selected state, or else of the agent's."""
    place, world = frame.place, frame.place.scenario.world
    state = looked_at(place, standing)[0] if place.selected is None else place.selected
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
