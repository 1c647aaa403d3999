"""The lines under the board: its key, the selected state, and its action values."""

from collections.abc import Sequence

from td_tui.explain.describing import truth_name
from td_tui.explain.numbers import short, within
from td_tui.explain.story import greedy_choices
from td_tui.explain.text import say
from td_tui.explain.working import action_label
from td_tui.learning.records import APPLIED
from td_tui.session.place import Place, Standing
from td_tui.views.frame import Frame
from td_tui.views.lines import (
    Line,
    Span,
    apart,
    width_of,
    with_aside,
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


def legend(frame: Frame, shown: Sequence[Standing]) -> Line:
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
    truth = shown[0].truth
    if truth is not None and all(one.truth is truth for one in shown):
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


def action_line(frame: Frame, standing: Standing) -> Line:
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
