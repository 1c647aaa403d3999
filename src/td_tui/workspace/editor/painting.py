"""Edits to a grid scenario's document."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from td_tui.files.disk import Document
from td_tui.files.policies import ACTION_OF, TYPED_ARROWS
from td_tui.files.settings import with_settings
from td_tui.files.worlds import map_rows
from td_tui.model.process import Process
from td_tui.model.world import check_size


def _with_cell(text: str, cell: int, character: str) -> str:
    """One cell changed in a map, with its spacing kept."""
    at = [match.start() for match in re.finditer(r"\S", text)][cell]
    return text[:at] + character + text[at + 1 :]


def _joined(rows: list[str]) -> str:
    return "".join(row + "\n" for row in rows)


def _first_arrow(document: Document) -> str:
    return TYPED_ARROWS[str(document["world"].get("actions", ["up"])[0]).strip().lower()]


def painted(document: Document, cell: int, character: str) -> Document:
    settings = {"world.map": _with_cell(document["world"]["map"], cell, character)}
    arrows = document.get("policy", {}).get("arrows")
    if arrows and "".join(arrows.split())[cell].lower() not in ACTION_OF:  # it had no actions
        settings["policy.arrows"] = _with_cell(arrows, cell, _first_arrow(document))
    return _renumbered(
        with_settings(document, settings),
        lambda state: None if state == cell and character in "#T" else state,
        moves=False,
    )


def pointed(document: Document, cell: int, action: str, process: Process) -> Document:
    """The first arrow that is drawn turns the policy into arrows: each state's likeliest action."""
    world, arrows = process.world, document.get("policy", {}).get("arrows")
    assert world.grid is not None
    world.find_choice(cell, action)
    if arrows is None:
        likeliest = process.policy == world.per_state(np.maximum, process.policy)[world.owner]
        signs = np.array(list("".join(world.grid.rows)))
        for index, name in reversed(list(enumerate(world.action_names))):
            signs[world.owner[likeliest & (world.action == index)]] = TYPED_ARROWS[name]
        arrows = _joined(["".join(row) for row in signs.reshape(world.grid.height, -1)])
    changed = with_settings(
        document, {"policy.arrows": _with_cell(arrows, cell, TYPED_ARROWS[action])}
    )
    if overrides := changed["policy"].get("states"):
        kept = {name: one for name, one in overrides.items() if name.lower() != f"s{cell + 1}"}
        changed = with_settings(changed, {"policy.states": kept or None})
    return changed


def resized(document: Document, height: int, width: int) -> Document:
    """Rows and columns change at the bottom and right. Whatever names a cell follows it."""
    check_size(height * width)
    was = len(map_rows(document["world"]["map"], "")[0])

    def refitted(text: str, filler: str) -> str:
        rows = (map_rows(text, "") + [""] * height)[:height]
        return _joined([row[:width].ljust(width, filler) for row in rows])

    def moved(state: int) -> int | None:
        row, column = divmod(state, was)
        return row * width + column if row < height and column < width else None

    settings: dict[str, object] = {"world.map": refitted(document["world"]["map"], ".")}
    if wind := document["world"].get("wind"):
        settings["world.wind"] = (wind + [0] * width)[:width]
    if arrows := document.get("policy", {}).get("arrows"):
        settings["policy.arrows"] = refitted(arrows, _first_arrow(document))
    return _renumbered(with_settings(document, settings), moved, moves=True)


def _renumbered(document: Document, moved: Callable[[int], int | None], moves: bool) -> Document:
    """Tables by state, and if cells have moved, where special cells lead."""

    def renamed(name: str) -> str | None:
        if not re.fullmatch(r"[sS]?[0-9]+", name):
            return name
        state = moved(int(name.lstrip("sS")) - 1)
        return None if state is None else f"s{state + 1}"

    def rekeyed(table: dict[str, Any]) -> dict[str, Any]:
        return {new: value for name, value in table.items() if (new := renamed(name))}

    def redirected(cell: Document) -> Document:
        # A destination that is gone becomes s0, which checking the document then reports.
        return cell | {
            key: renamed(cell[key]) or "s0" for key in ("send_to", "exit_to") if key in cell
        }

    settings: dict[str, object] = {
        "learners": [
            one | {"initial": rekeyed(one["initial"])}
            if isinstance(one.get("initial"), dict)
            else one
            for one in document["learners"]
        ]
    }
    if overrides := document.get("policy", {}).get("states"):
        settings["policy.states"] = rekeyed(overrides)
    if moves and (cells := document["world"].get("cells")):
        settings["world.cells"] = {character: redirected(cell) for character, cell in cells.items()}
    return with_settings(document, settings)
