"""Gymnasium environments that expose their transition table as `P`."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

from td_tui.files.checking import checked
from td_tui.files.disk import Document
from td_tui.files.importing.maps import as_map, frozen_lake
from td_tui.files.schema import WorldTable
from td_tui.files.worlds import build_world
from td_tui.model.grid import END
from td_tui.model.world import check_size
from td_tui.problems import BadInput, bad, nearest

# For each state and action: (probability, next state, reward, terminated) for each outcome.
Table = Mapping[int, Mapping[int, list[tuple[float, int, float, bool]]]]


def make(name: str) -> Any:
    if not find_spec("gymnasium"):
        raise bad("needs_extra", extra="gym")
    import gymnasium

    if name not in gymnasium.registry:  # `make` would import whatever module a name mentions
        raise bad("unknown_gym", near=nearest(name, gymnasium.registry))
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError):  # those that need more packages have no table
        raise bad("no_table") from None


def from_environment(environment: Any) -> Document:
    """As a map where one has just the same dynamics, and otherwise as a list of transitions."""
    inner = getattr(environment, "unwrapped", environment)
    table = getattr(inner, "P", None)
    if not isinstance(table, Mapping):
        raise bad("no_table")
    check_size(len(table))
    chances = np.asarray(getattr(inner, "initial_state_distrib", []), dtype=float)
    starts = np.flatnonzero(chances).tolist()
    if starts and not np.allclose(chances[starts], chances[starts[0]]):
        raise bad("uneven_starts")
    maps = (one for one in _maps(inner, table) if _is_same(one, table, starts))
    document = next(maps, None) or _listed(table, starts)
    spec = getattr(environment, "spec", None)
    if limit := getattr(spec, "max_episode_steps", None):
        document["world"]["max_steps"] = limit
    return {"title": getattr(spec, "id", type(inner).__name__), **document}


def _maps(inner: Any, table: Table) -> Iterator[Document]:
    slips: list[float | str] = (
        [0, "2/3", 1 - max(outcome[0] for outcome in table[0][0])] if 0 in table.get(0, ()) else []
    )
    for slip in slips:
        if (desc := getattr(inner, "desc", None)) is not None:
            yield frozen_lake(["".join(row) for row in np.asarray(desc).astype(str)], slip)
        if getattr(inner, "shape", None) == (4, 12):
            world = {
                "map": as_map(["." * 12] * 3 + ["S" + "C" * 10 + "T"]),
                "actions": ["up", "right", "down", "left"],
                "slip": slip,
                "rewards": {"step": -1, "boundary": -1, "target": -1},
                "cells": {"C": {"reward": -100, "send_to": "s37"}},
            }
            yield {
                "gamma": 0.99,
                "numbering": 0,
                "world": world,
                "policy": {"follow": "optimal", "epsilon": 0.1},
            }


def _merged(outcomes: Any) -> dict[tuple[int, float, bool], float]:
    chances: dict[tuple[int, float, bool], float] = defaultdict(float)
    for probability, to, reward, ends in outcomes:
        chances[int(to), float(reward), bool(ends)] += probability
    return {outcome: round(chance, 9) for outcome, chance in chances.items() if chance}


def _is_same(document: Document, table: Table, starts: list[int]) -> bool:
    try:
        world = build_world(checked(WorldTable, document["world"]))
    except BadInput:
        return False
    columns = (world.probability, world.next_state, world.reward, world.terminal[world.next_state])
    return (world.size, world.starts.tolist()) == (len(table), starts) and all(
        _merged(zip(*(column[world.outcomes(choice)] for column in columns), strict=True))
        == _merged(table[state].get(action, []))
        for state in world.acting.tolist()
        for action, choice in enumerate(world.choices(state))
    )


def _listed(table: Table, starts: list[int]) -> Document:
    """Gymnasium ends transitions, not states. A state that is also passed through stays open."""
    outcomes = [
        (state, action, *outcome)
        for state, actions in table.items()
        for action, listed in actions.items()
        for outcome in listed
        if outcome[0]
    ]
    terminal = {to for *_, to, _, ends in outcomes if ends} - set(starts)
    while passed := terminal & {
        to for state, *_, to, _, ends in outcomes if not ends and state not in terminal
    }:
        terminal -= passed
    transitions = [
        {
            "from": str(state),
            "action": str(action),
            "to": END if ends and to not in terminal else str(to),
            "p": float(p),
            "reward": float(reward),
        }
        for state, action, p, to, reward, ends in outcomes
        if state not in terminal
    ]
    names = [*map(str, sorted(terminal)), *[END] * any(one["to"] == END for one in transitions)]
    world = {
        "start": [str(state) for state in starts],
        "terminal": names,
        "transitions": transitions,
    }
    return {"gamma": 0.99, "world": world, "policy": {"follow": "optimal", "epsilon": 0.1}}
