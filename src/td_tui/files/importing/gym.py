"""Gymnasium environments that expose their transition table as `P`."""

import copy
import random
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from numbers import Integral
from typing import Any

import numpy as np

from td_tui.files.checking import checked
from td_tui.files.disk import Document
from td_tui.files.importing import Imported
from td_tui.files.importing.lake import as_map, frozen_lake
from td_tui.files.schema import WorldTable
from td_tui.files.worlds import build_world
from td_tui.model.grid import END
from td_tui.model.world import check_size
from td_tui.problems import BadInput, bad, nearest

# For each state and action: (probability, next state, reward, terminated) for each outcome.
Table = Mapping[int, Mapping[int, list[tuple[float, int, float, bool]]]]

CHECKED_STEPS = 2_000
# Gymnasium's wrappers whose `step` leaves rewards, successors and endings as they are.
_HARMLESS = (
    "Wrapper",
    "ObservationWrapper",
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
)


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


def from_environment(environment: Any) -> Imported:
    """As a map where one has just the same dynamics, and otherwise as a list of transitions."""
    inner = getattr(environment, "unwrapped", environment)
    table = _table(getattr(inner, "P", inner))
    chances = np.asarray(getattr(inner, "initial_state_distrib", []), dtype=float)
    starts = np.flatnonzero(chances).tolist()
    if starts and not np.allclose(chances[starts], chances[starts[0]]):
        raise bad("uneven_starts")
    limit = _limit_of_wrappers(environment)
    _check_follows(inner, table)
    maps = (one for one in _maps(inner, table) if _is_same(one, table, starts))
    document, left_out = next(((one, 0) for one in maps), None) or _listed(table, starts)
    used = ["P", *["initial_state_distrib"] * bool(starts)]
    if limit:
        document["world"]["max_steps"] = limit
        used.append(f"max_episode_steps = {limit}")
    title = getattr(getattr(environment, "spec", None), "id", type(inner).__name__)
    return Imported({"title": title, **document}, used, ["gamma = 0.99"], (), left_out)


def _table(given: Any) -> Table:
    """From nested dicts or nested lists."""

    def numbered(level: Any) -> Any:
        return level.items() if isinstance(level, Mapping) else enumerate(level)

    try:
        check_size(len(given))
        return {
            int(state): {
                int(action): [
                    (float(p), int(to), float(r), bool(ends)) for p, to, r, ends in listed
                ]
                for action, listed in numbered(actions)
            }
            for state, actions in numbered(given)
        }
    except BadInput:
        raise
    except (TypeError, ValueError):
        raise bad("no_table") from None


def _limit_of_wrappers(environment: Any) -> int | None:
    """The tightest time limit. A wrapper that may change what a step does is refused."""
    limits = [getattr(getattr(environment, "spec", None), "max_episode_steps", None)]
    while hasattr(environment, "unwrapped") and environment is not environment.unwrapped:
        limits.append(vars(environment).get("_max_episode_steps"))
        stepper = next(kind for kind in type(environment).__mro__ if "step" in vars(kind))
        if stepper.__name__ not in _HARMLESS or not stepper.__module__.startswith("gym"):
            raise bad("wrapped", name=type(environment).__name__)
        environment = environment.env
    return min(filter(None, limits), default=None)


def _check_follows(inner: Any, table: Table) -> None:
    """A table is only a claim. A copy of the environment is stepped, to see that it holds."""
    if getattr(inner, "fickle_passenger", False):
        raise bad("departs_from_table", how="fickle_passenger")
    if not hasattr(inner, "np_random"):
        return
    twin, draw = copy.copy(inner), random.Random(0)
    twin.render_mode = None
    state = twin.reset(seed=0)[0]
    for _ in range(CHECKED_STEPS):
        if not (isinstance(state, Integral) and table.get(int(state))):
            return
        action = draw.choice(list(table[int(state)]))
        to, reward, ends, *_ = twin.step(action)
        if (to, reward, ends) not in (outcome[1:] for outcome in table[int(state)][action]):
            raise bad("departs_from_table", how=f"{state}, {action} → {to}, {reward}")
        state = twin.reset()[0] if ends else to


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


def _listed(table: Table, starts: list[int]) -> tuple[Document, int]:
    """Gymnasium ends transitions, not states. A state that is also passed through stays open.

    Only steps that can happen count. A state that no start reaches is left out where it would pass
    through a terminal one, since its value would then be false. Also gives how many were.
    """
    outcomes = [
        (state, action, *outcome)
        for state, actions in table.items()
        for action, listed in actions.items()
        for outcome in listed
        if outcome[0]
    ]
    onward = [(state, to) for state, *_, to, _, ends in outcomes if not ends]
    live = _closure(starts, onward) if starts else set(table)
    terminal = {to for *_, to, _, ends in outcomes if ends} - set(starts)
    if starts:
        terminal -= live
    while not starts and (
        passed := terminal & {to for state, to in onward if state not in terminal}
    ):
        terminal -= passed
    false = _closure(terminal, [(to, state) for state, to in onward]) - terminal
    outcomes = [outcome for outcome in outcomes if outcome[0] not in false]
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
    policy = {"follow": "optimal", "epsilon": 0.1}
    return {"gamma": 0.99, "world": world, "policy": policy}, len(false)


def _closure(sources: Iterable[int], links: list[tuple[int, int]]) -> set[int]:
    following = defaultdict(list)
    for state, to in links:
        following[state].append(to)
    found = set(queue := list(sources))
    for state in queue:
        queue += (new := set(following[state]) - found)
        found |= new
    return found
