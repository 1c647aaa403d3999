"""FrozenLake maps and Berkeley CS188 grids."""

import re
import string

from td_tui.files.cells import plain
from td_tui.files.disk import Document
from td_tui.files.worlds import map_rows
from td_tui.problems import bad

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?", re.ASCII)
_LETTERS = [
    letter
    for letter in string.ascii_uppercase + string.ascii_lowercase + string.digits
    if letter not in "STX"
]


def as_map(rows: list[str]) -> str:
    return "".join(row + "\n" for row in rows)


def frozen_lake(rows: list[str], slip: float | str = "2/3") -> Document:
    """Gymnasium's rules: only the goal pays, holes end the episode, and most moves slip."""
    world = {
        "map": as_map([row.replace("F", ".").replace("G", "T") for row in rows]),
        "actions": ["left", "down", "right", "up"],
        "slip": slip,
        "rewards": {"step": 0, "boundary": 0, "target": 1},
        "cells": {"H": {"terminal": True}},
    }
    return {"gamma": 0.99, "numbering": 0, "world": world, "policy": {"follow": "optimal"}}


def lake_rows(text: str) -> list[str] | None:
    """The rows of a FrozenLake map, typed bare or as a Python list; None if it is not one."""
    lines = [line for line in text.upper().splitlines() if not line.lstrip().startswith("#")]
    quoted = re.findall(r"[\"']([SFHG]+)[\"']", "\n".join(lines))
    if quoted and max(map(len, quoted)) > 1:
        return map_rows("\n".join(quoted), "")
    rows = [row for line in lines if (row := re.sub(r"[\s,;\"'\[\]]", "", line))]
    is_row = [bool(re.fullmatch("[SFHG]+", row)) for row in rows]
    if sum(is_row) * 2 <= len(rows) or not any("F" in row or "G" in row for row in rows):
        return None
    rows = rows[is_row.index(True) :]  # what stands above the first row is a title
    for number, row in enumerate(rows, 1):
        if stray := re.search("[^SFHG]", row):
            raise bad("lake_cell", row=number, column=stray.start() + 1, given=stray[0])
    return map_rows("\n".join(rows), "")


def berkeley(text: str) -> Document:
    """A numbered cell pays on a separate exit step. `noise` and `livingReward` lines are read."""
    settings = {"noise": 0.2, "livingreward": 0.0, "discount": 0.9}
    rows: list[str] = []
    exits: dict[float, str] = {}
    for line, typed in enumerate(map(plain, text.splitlines()), 1):
        if named := re.fullmatch(
            r"(noise|living_?reward|discount)\s*[:=]?\s*\"?([-+]?\d*\.?\d+)\"?", typed, re.I
        ):
            settings[named[1].lower().replace("_", "")] = float(named[2])
            continue
        cells = re.sub(r'^grid:|"""', "", typed).replace(",", " ").replace(";", " ").upper().split()
        strays = [
            cell for cell in cells if cell not in ("_", "#", "S") and not _NUMBER.fullmatch(cell)
        ]
        if strays and (not rows or typed.startswith("#")):  # a title or a comment
            continue
        if strays:
            raise bad("berkeley_cell", line=line, given=strays[0])
        for number in map(float, filter(_NUMBER.fullmatch, cells)):
            if len(exits) == len(_LETTERS) and number not in exits:
                raise bad("too_many", line=line, limit=len(_LETTERS))
            exits.setdefault(number, _LETTERS[min(len(exits), len(_LETTERS) - 1)])
        if cells:
            rows.append(
                "".join(
                    exits[float(cell)] if _NUMBER.fullmatch(cell) else cell.replace("_", ".")
                    for cell in cells
                )
            )
    if not rows:
        raise bad("unknown_source")
    living = settings["livingreward"]
    world = {
        "map": as_map(map_rows("\n".join(rows), "")),
        "actions": ["up", "left", "down", "right"],
        "slip": settings["noise"],
        "rewards": {"step": living, "boundary": living},
        "cells": {letter: {"exit_reward": reward} for reward, letter in exits.items()},
    }
    return {"gamma": settings["discount"], "world": world, "policy": {"follow": "optimal"}}
