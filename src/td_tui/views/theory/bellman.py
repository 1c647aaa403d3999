"""One state's Bellman equation, term by term, and policy evaluation sweep by sweep."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.numbers import fixed, given, short
from td_tui.explain.story import action_word
from td_tui.explain.text import say
from td_tui.model.world import Floats
from td_tui.session.theory.sweeps import swept
from td_tui.views.board import tables_beside
from td_tui.views.frame import Frame, under_way
from td_tui.views.heat import Scale
from td_tui.views.lines import Block, Span, heads, table
from td_tui.views.panels import Values
from td_tui.views.roster import chance
from td_tui.views.theory.page import comment, prose, room, state_name, title


def bellman_view(frame: Frame) -> Block:
    place, sweeps = frame.place, frame.place.theory.sweeps
    place.scenario.need_model()
    process, truth = place.scenario.process, place.scenario.process.values
    findings = frame.lab.fetch(swept, process, sweeps)
    if findings.result is None:
        return [title(frame), *under_way(frame, findings)]
    before, values = findings.result
    distance = short(float(np.abs(values - truth).max()), 3)
    foot = comment(frame, "bellman_model")
    top = [
        title(frame),
        *_terms(frame.sized(height=max(frame.height - len(foot) - 9, 5)), before),
        [],
    ]
    tables = [
        Values(
            [
                Span(say("theory.sweep", count=sweeps), "accent bold"),
                Span(" " + say("theory.sweep_off", distance=distance), "dim"),
            ],
            values,
        ),
        Values([Span(say("theory.closed_form"), "bold"), Span(" v = (I − γP)⁻¹r", "dim")], truth),
    ]
    board = frame.sized(height=room(frame, top, foot))
    return (
        top
        + tables_beside(board, None, tables, Scale.over([truth]), [place.state], "bellman")
        + foot
    )


def _terms(frame: Frame, before: Floats) -> Block:
    """Each way that one step can go, with the true values and with the last sweep's."""
    place, process, world = frame.place, frame.place.scenario.process, frame.place.scenario.world
    if world.terminal[place.state]:
        return prose(frame, "bellman_terminal", state=state_name(frame))
    first, stop = world.first_outcome[world.first_choice[place.state : place.state + 2]]
    weights = process.policy[world.cause[first:stop]] * world.probability[first:stop]
    outcomes, weights = first + np.flatnonzero(weights), weights[weights > 0]
    sweeps = place.theory.sweeps
    tables = {"v": process.values} | ({f"v{_lowered(sweeps - 1)}": before} if sweeps else {})
    ahead = {name: values[world.next_state[outcomes]] for name, values in tables.items()}
    terms = {
        name: weights * (world.reward[outcomes] + process.gamma * ahead[name]) for name in tables
    }
    largest = max(float(np.abs(one).max()) for one in terms.values())

    def number(value: float) -> str:
        return fixed(value, 3) if 0.05 <= largest < 1e5 else short(value)

    columns = [head for name in tables for head in (f"{name}(s′)", f"p·(r + γ·{name})")]
    rows: list[Sequence[Span | str]] = [heads(say("theory.action"), "p", "r", "s′", *columns)]
    fits = frame.height - 2
    size = fits if len(outcomes) <= fits else max(fits - 1, 1)
    start = place.theory.scroll % -(-len(outcomes) // size) * size
    page = range(start, min(start + size, len(outcomes)))
    for index in page:
        outcome = outcomes[index]
        step = (
            chance(weights[index]),
            given(world.reward[outcome]),
            world.names[world.next_state[outcome]][:14],
        )
        figures = (number(one[name][index]) for name in tables for one in (ahead, terms))
        rows.append(
            [action_word(world, world.action_name(world.cause[outcome]))[:14], *step, *figures]
        )
    if len(page) < len(outcomes):
        rest = (
            cell for one in terms.values() for cell in ("", number(one.sum() - one[page].sum()))
        )
        more = say("theory.others", count=len(outcomes) - len(page), key=frame.keys.label("more"))
        rows.append([Span(more, "accent"), "", "", "", *rest])
    results = ["v", f"v{_lowered(sweeps)}"]
    totals = [
        cell
        for name, one in zip(results, terms.values(), strict=False)
        for cell in (
            Span(f"{name}({state_name(frame)[:8]}) =", "bold"),
            Span(number(one.sum()), "written bold"),
        )
    ]
    return table([*rows, [Span(say("theory.sum"), "bold"), "1", "", "", *totals]], "lrrlrrrr")


def _lowered(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
