"""The `arguments.py` of Zhao's Python grid world. It is parsed, and never run."""

import ast
import warnings
from typing import Any

from td_tui.files.disk import Document
from td_tui.files.importing.maps import as_map
from td_tui.model.world import check_size
from td_tui.problems import Mistakes, bad, located

_CELLS = ("env_size", "start_state", "target_state", "forbidden_states")
_REWARDS = ("reward_target", "reward_forbidden", "reward_step")


def zhao_arguments(text: str) -> Document:
    given = _defaults(text)
    with Mistakes() as mistakes:
        for name in (*_CELLS, *_REWARDS):
            if name not in given:
                mistakes.add(bad("missing", name))
    with located(key="env_size", line=given["env_size"][0]):
        width, height = _pair(given["env_size"][1], 1, (10**9, 10**9))
        check_size(width * height)
    cells = [["."] * width for _ in range(height)]
    for name, character in (("forbidden_states", "X"), ("start_state", "S"), ("target_state", "T")):
        line, value = given[name]
        with located(key=name, line=line):
            for pair in value if character == "X" and isinstance(value, list | tuple) else [value]:
                x, y = _pair(pair, 0, (width, height))
                cells[y][x] = character
    target, forbidden, step = (given[name][1] for name in _REWARDS)
    world = {
        "map": as_map(["".join(row) for row in cells]),
        "actions": ["down", "right", "up", "left", "stay"],
        "rewards": {"step": step, "boundary": forbidden, "forbidden": forbidden, "target": target},
        "cells": {"X": {"blocks": True}},  # its forbidden cells bounce the agent back
    }
    return {"gamma": 0.9, "world": world, "policy": {"follow": "optimal", "epsilon": 0.2}}


def _defaults(text: str) -> dict[str, tuple[int, Any]]:
    """The line and the `default=` of each of the world's `add_argument` calls."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise bad("not_python", line=getattr(error, "lineno", 0) or 0) from None
    found = {}
    for call in ast.walk(tree):
        match call:
            case ast.Call(
                func=ast.Attribute(attr="add_argument"), args=[ast.Constant(value=str(flag)), *_]
            ):
                name = flag.lstrip("-").replace("-", "_")
                for keyword in call.keywords:
                    if keyword.arg == "default" and name in _CELLS + _REWARDS:
                        found[name] = call.lineno, _literal(keyword.value, name)
    return found


def _literal(node: ast.expr, name: str) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        raise bad("not_literal", name, node.lineno) from None


def _pair(value: Any, least: int, limits: tuple[int, int]) -> tuple[int, int]:
    match value:
        case (int(x), int(y)) if least <= x < limits[0] and least <= y < limits[1]:
            return x, y
    raise bad("not_a_cell", given=repr(value)[:60])
