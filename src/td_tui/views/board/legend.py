"""The lines under the board: its key, the selected state, and its action values."""

from collections.abc import Sequence

from td_tui.explain.describing import truth_name
from td_tui.explain.numbers import short, within
from td_tui.explain.story import greedy_choices
from td_tui.explain.text import say
from td_tui.explain.working import action_label
from td_tui.learning.engine.records import APPLIED
from td_tui.session.cursor import Cursor
from td_tui.session.learner_state import LearnerState
from td_tui.views.board.panels import AGENT, READ, TRODDEN, WRITTEN, looked_at, name_of, scale_of
from td_tui.views.drawing.lines import Line, Span, apart, width_of, with_aside
from td_tui.views.frame import Frame


def legend(frame: Frame, shown: Sequence[LearnerState]) -> Line:
    cursor, world = frame.cursor, frame.cursor.scenario.world
    scale, state = scale_of(cursor).legend(), cursor.selected
    if len(shown) < len(cursor.learner_states):
        more = say(
            "main.more_learners", key=frame.key_of("focus"), count=len(cursor.learner_states)
        )
        scale = [Span(more + "  ", "accent"), *scale]
    if state is None and cursor.scenario.has_model and any(one.learner.by_action for one in shown):
        focus = cursor.learner_states[cursor.focus].learner
        aim = say("theory.measured_against", name=focus.name, truth=truth_name(focus))
        line = [Span(aim, "dim")]
        return with_aside(line, scale, frame.width)
    if state is None:
        return apart(
            [Span(_map_key(cursor, frame.width - width_of(scale) - 2), "dim")], scale, frame.width
        )
    line = [Span(f" {world.names[state]} ", "selected_tag")]
    for one in shown:
        visits = int(one.counts[one.learner.entries(world, state)].sum())
        line += [Span(" "), name_of(one), Span(f" {short(float(one.values[state]))} ")]
        line.append(Span(say("main.updates", count=visits), "dim"))
    truth = shown[0].truth
    if truth is not None and all(one.truth is truth for one in shown):
        line.append(Span(" " + say("main.true_is", value=short(float(truth[state])))))
    return apart(line, scale, frame.width) if width_of(line + scale) < frame.width else line


def _map_key(cursor: Cursor, width: int) -> str:
    grid = cursor.scenario.world.grid
    signs = {AGENT: "agent", TRODDEN: "path"}
    if grid:
        named = {"T": "target", "X": "forbidden", "#": "wall"}
        signs |= {sign: name for sign, name in named.items() if sign in grid.characters}
        signs |= {"→": "greedy_arrow" if cursor.lead.learner.explore else "policy", "+": "tie"}
    parts = [f"{sign} {say(f'main.key_{name}')}" for sign, name in signs.items()]
    while width_of([Span("  ".join(parts))]) > width and parts:
        parts.pop()
    return "  ".join(parts)


def action_line(frame: Frame, learner_state: LearnerState) -> Line:
    """Every action value of the selected state, or else of the agent's."""
    cursor, world = frame.cursor, frame.cursor.scenario.world
    state = looked_at(cursor, learner_state)[0] if cursor.selected is None else cursor.selected
    if not world.choices(state) and learner_state.move and cursor.selected is None:
        state = learner_state.move.state
    line = [name_of(learner_state), Span(f" q({world.names[state]},·)")]
    update, best = learner_state.update, greedy_choices(world, learner_state.table, state)
    for choice in world.choices(state)[:12]:
        sign, style = " ", "bold" if choice in best else "dim"
        if update and update.fate == APPLIED and choice in (update.entry, update.read):
            sign, style = (WRITTEN, "written") if choice == update.entry else (READ, "read")
        value = within(float(learner_state.table[choice]), 6, 3)
        line.append(
            Span(f" {sign}{action_label(world, choice)} {value}{'*' * (choice in best)}", style)
        )
    return line
