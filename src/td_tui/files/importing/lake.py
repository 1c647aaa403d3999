"""FrozenLake maps: bare, as a Python list, or inside the call that makes the environment."""

import ast
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from td_tui.files.disk import Document
from td_tui.files.importing import Imported
from td_tui.files.importing.python import Source
from td_tui.files.worlds import map_rows
from td_tui.problems import bad, located

_OPTIONS = ("desc", "is_slippery", "success_rate", "reward_schedule", "max_episode_steps")
_SETTING = re.compile(r"^[ \t]*([A-Za-z_]{3,})\s*[=:]\s*([\w./]+)\W*$", re.MULTILINE)


def as_map(rows: Sequence[str]) -> str:
    return "".join(row + "\n" for row in rows)


def frozen_lake(
    rows: Sequence[str], slip: float | str = "2/3", rewards: Sequence[float] = (1, 0, 0)
) -> Document:
    """Gymnasium's rules: holes end the episode, and the rewards are the goal's, a hole's, ice's."""
    goal, hole, ice = rewards
    world = {
        "map": as_map([row.replace("F", ".").replace("G", "T") for row in rows]),
        "actions": ["left", "down", "right", "up"],
        "slip": slip,
        "rewards": {"step": ice, "boundary": ice, "target": goal},
        "cells": {"H": {"terminal": True} | ({"reward": hole} if hole != ice else {})},
    }
    return {"gamma": 0.99, "numbering": 0, "world": world, "policy": {"follow": "optimal"}}


def lake(text: str) -> Imported | None:
    """None if the text holds no such map."""
    if re.search(r"\b(make|FrozenLakeEnv)\(", text):
        return _from_call(Source(text))
    given = {name.lower(): _value(value) for name, value in _SETTING.findall(text)}
    rows = _rows(_SETTING.sub("", text))
    return _imported({"desc": rows, **given}, []) if rows else None


def _value(text: str) -> object:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        return float(Fraction(text))
    except (ValueError, ArithmeticError):
        return text


def _from_call(source: Source) -> Imported:
    calls = list(source.calls(("make", "FrozenLakeEnv")))
    if len(calls) != 1:
        raise bad("one_environment")
    (call,) = calls
    nodes = {one.arg or "**": one.value for one in call.keywords}
    if "**" in nodes:
        raise bad("not_literal", "**", call.lineno)
    if "desc" not in nodes or getattr(nodes["desc"], "value", "") is None:
        raise bad("no_lake_map", line=call.lineno)
    nodes |= {
        name.lower(): node for name, node in source.assigned.items() if name.lower() == "gamma"
    }
    given = {
        name: _number(source, nodes[name], name) for name in (*_OPTIONS, "gamma") if name in nodes
    }
    with located(key="desc", line=call.lineno):
        rows = given["desc"] if isinstance(given["desc"], list | tuple) else []
        given["desc"] = _rows(
            "\n".join("".join(map(str, row)) if isinstance(row, list) else str(row) for row in rows)
        )
        if not given["desc"]:
            raise bad("unknown_source")
    ignored = [name for name in nodes if name not in given]
    wrappers = (node for node in ast.walk(source.tree) if isinstance(node, ast.Call))
    ignored += [
        name
        for node in wrappers
        if re.search("Reward|Wrapper|TimeLimit", name := ast.unparse(node.func))
    ]
    if (
        "max_episode_steps" not in given
        and getattr(call.func, "attr", "") != "FrozenLakeEnv"
        and call.args
    ):
        limit = 200 if "8x8" in ast.unparse(call.args[0]) else 100
        return _imported({**given, "max_episode_steps": limit}, ignored)
    return _imported(given, ignored)


def _number(source: Source, node: ast.expr, name: str) -> Any:
    match node:
        case ast.BinOp(
            ast.Constant(int(above) | float(above)),
            ast.Div(),
            ast.Constant(int(below) | float(below)),
        ) if below:
            return above / below
    return source.literal(node, name)


def _imported(given: dict[str, Any], ignored: list[str]) -> Imported:
    slip: float | str = "2/3"
    rate, rewards = given.get("success_rate"), given.get("reward_schedule", (1, 0, 0))
    if not isinstance(slippery := given.get("is_slippery", True), int | float):
        raise bad("needs_boolean", "is_slippery", given=repr(slippery))
    if not slippery:
        slip = 0
    elif isinstance(rate, int | float):
        slip = round(1 - rate, 15)
    if not (isinstance(rewards, list | tuple) and len(rewards) == 3):
        raise bad("invalid", "reward_schedule", given=repr(rewards)[:60])
    document = frozen_lake(given["desc"], slip, rewards)
    document["gamma"] = given.get("gamma", document["gamma"])
    if isinstance(limit := given.get("max_episode_steps"), int | float) and 0 < limit < 1e12:
        document["world"]["max_steps"] = int(limit)
    known = (*_OPTIONS, "gamma")
    used = [
        name if name == "desc" else f"{name} = {given[name]}" for name in known if name in given
    ]
    usual = {"is_slippery": True, "gamma": 0.99}
    assumed = [f"{name} = {value}" for name, value in usual.items() if name not in given]
    return Imported(
        document, used, assumed, [*ignored, *(one for one in given if one not in known)]
    )


def _rows(text: str) -> list[str] | None:
    lines = [line for line in text.upper().splitlines() if not line.lstrip().startswith("#")]
    quoted = re.findall(r"[\"']([SFHG]+)[\"']", "\n".join(lines))
    if quoted and max(map(len, quoted)) > 1:
        if sum(row.count("S") for row in quoted) > 1 and len(re.findall(r"[=:]\s*\[", text)) > 1:
            raise bad("one_environment")
        return map_rows("\n".join(quoted), "")
    rows = [row for line in lines if (row := re.sub(r"^\w+ *=|[\s,;\"'\[\]]", "", line))]
    is_row = [bool(re.fullmatch("[SFHG]+", row)) for row in rows]
    if sum(is_row) * 2 <= len(rows) or not any("F" in row or "G" in row for row in rows):
        return None
    rows = rows[is_row.index(True) :]  # what stands above the first row is a title
    for number, row in enumerate(rows, 1):
        if stray := re.search("[^SFHG]", row):
            raise bad("lake_cell", row=number, column=stray.start() + 1, given=stray[0])
    return map_rows("\n".join(rows), "")
