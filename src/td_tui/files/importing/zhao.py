"""The `arguments.py` of Zhao's Python grid world."""

from typing import Any

from td_tui.files.importing import Imported
from td_tui.files.importing.lake import as_map
from td_tui.files.importing.python import Source
from td_tui.model.world import MOVES, check_size
from td_tui.problems import Mistakes, bad, located

_CELLS = ("env_size", "start_state", "target_state", "forbidden_states")
_REWARDS = ("reward_target", "reward_forbidden", "reward_step")
_DISCOUNTS = ("gamma", "discount", "discount_factor", "discount_rate")
_USUAL = {"action_space": [(0, 1), (1, 0), (0, -1), (-1, 0), (0, 0)], "gamma": 0.9}
_ACTIONS = {(right, down): action for action, (down, right) in MOVES.items()}


def zhao_arguments(source: Source) -> Imported:
    options = source.options()
    with Mistakes() as mistakes:
        for name in (*_CELLS, *_REWARDS):
            if name not in options:
                mistakes.add(bad("missing", name))
    discount = next((name for name in _DISCOUNTS if name in options), "gamma")
    used = [name for name in (*_CELLS, *_REWARDS, "action_space", discount) if name in options]
    given = _USUAL | {name: source.literal(options[name], name) for name in used}

    def place(name: str) -> Any:
        return located(key=name, line=options[name].lineno if name in options else 0)

    with place("env_size"):
        width, height = _pair(given["env_size"], 1, (10**9, 10**9))
        check_size(width * height)
    cells = [["."] * width for _ in range(height)]
    for name, character in (("forbidden_states", "X"), ("start_state", "S"), ("target_state", "T")):
        with place(name):
            for pair in _listed(given[name]) if character == "X" else [given[name]]:
                x, y = _pair(pair, 0, (width, height))
                cells[y][x] = character
    with place("action_space"):
        actions = [_action(step) for step in _listed(given["action_space"])]
    target, forbidden, step = (given[name] for name in _REWARDS)
    world = {
        "map": as_map(["".join(row) for row in cells]),
        "actions": actions,
        "rewards": {"step": step, "boundary": forbidden, "forbidden": forbidden, "target": target},
        "cells": {"X": {"blocks": True}},  # its forbidden cells bounce the agent back
    }
    document = {"gamma": given[discount], "numbering": 0, "coordinates": "xy", "world": world}
    assumed = [
        f"{name} = {_USUAL[name]}" for name in ("action_space", discount) if name not in used
    ]
    return Imported(
        {**document, "policy": {"follow": "optimal", "epsilon": 0.2}},
        [
            name if name in _CELLS or name == "action_space" else f"{name} = {given[name]}"
            for name in used
        ],
        assumed,
        [name for name in options if name not in used],
    )


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _pair(value: Any, least: int, limits: tuple[int, int]) -> tuple[int, int]:
    match value:
        case (int(x), int(y)) if least <= x < limits[0] and least <= y < limits[1]:
            return x, y
    raise bad("not_a_cell", given=repr(value)[:60])


def _action(step: Any) -> str:
    match step:
        case (int(x), int(y)) if (x, y) in _ACTIONS:
            return _ACTIONS[x, y]
    raise bad("not_a_move", given=repr(step)[:60])
