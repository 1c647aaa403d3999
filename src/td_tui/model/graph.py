"""Worlds given as a list of transitions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from td_tui.model.policy import check_total
from td_tui.model.world import World, check_size, firsts, unknown_state
from td_tui.problems import Mistakes, bad, located, nearest


class Transition(NamedTuple):
    origin: str
    action: str
    to: str
    p: float
    reward: float


def graph_world(
    transitions: Sequence[Transition],
    terminal: Sequence[str] = (),
    start: Sequence[str] = (),
    max_steps: int | None = None,
) -> World:
    ends, table = dict.fromkeys(terminal), dict[str, dict[str, list[Transition]]]()
    # A loop that pays nothing is just another way to say that a state is terminal.
    listed = transitions
    transitions = [one for one in listed if one.reward or not {one.origin, one.to} <= ends.keys()]
    for transition in transitions:
        table.setdefault(transition.origin, {}).setdefault(transition.action, []).append(transition)
    with located(key="world.transitions"):
        check_size(len(table) + len(terminal))
        if not table:
            raise bad("nowhere_to_start")
    _check(table, listed, ends, start)

    names = _in_reading_order(table, transitions, list(ends))
    number = {name: state for state, name in enumerate(names)}
    choices = [outcomes for name in names for outcomes in table.get(name, {}).values()]
    outcomes = [outcome for choice in choices for outcome in choice]
    actions = {name: index for index, name in enumerate({one.action: 0 for one in transitions})}
    counts = np.array([len(choice) for choice in choices])
    chances = np.array([outcome.p for outcome in outcomes])
    totals = np.add.reduceat(chances, firsts(counts)[:-1])
    return World(
        names=tuple(names),
        action_names=tuple(actions),
        terminal=np.array([name in ends for name in names]),
        starts=np.array([number[name] for name in start or table]),
        first_choice=firsts(np.array([len(table.get(name, ())) for name in names])),
        action=np.array([actions[choice[0].action] for choice in choices]),
        first_outcome=firsts(counts),
        probability=chances / np.repeat(totals, counts),
        next_state=np.array([number[outcome.to] for outcome in outcomes]),
        reward=np.array([outcome.reward for outcome in outcomes], dtype=float),
        max_steps=max_steps,
    )


def _check(
    table: dict[str, dict[str, list[Transition]]],
    transitions: Sequence[Transition],
    ends: dict[str, None],
    start: Sequence[str],
) -> None:
    with Mistakes() as mistakes:
        for index, one in enumerate(transitions, 1):
            if one.to not in table and one.to not in ends:
                near = nearest(one.to, [*ends, *table])
                mistakes.add(bad("dead_end", f"world.transitions[{index}]", near=near, name=one.to))
        for name, actions in table.items():
            if name in ends:
                mistakes.add(bad("terminal_acts", "world.terminal", name=name))
            for action, outcomes in actions.items():
                with mistakes.noted():
                    check_total((one.p for one in outcomes), f"world.transitions: {name}, {action}")
        for name in start:
            with mistakes.noted(), located(key="world.start"):
                if name in ends:
                    raise bad("terminal_start", name=name)
                if name not in table:
                    raise unknown_state(name, table)


def _in_reading_order(
    table: dict[str, dict[str, list[Transition]]],
    transitions: Sequence[Transition],
    ends: list[str],
) -> list[str]:
    """States as the file lists them, then the terminals. A chain's near end goes in front."""
    first = next(iter(table))
    is_chain = len(ends) > 1 and {one.origin for one in transitions if one.to == ends[0]} == {first}
    return [ends[0], *table, *ends[1:]] if is_chain else [*table, *ends]
