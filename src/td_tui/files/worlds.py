"""From a scenario's [world] table to a world."""

from dataclasses import replace

from td_tui.files.schema import CellTable, WorldTable
from td_tui.model.graph import Transition, graph_world
from td_tui.model.grid import Cell, grid_world
from td_tui.model.world import NONE, World, check_size
from td_tui.problems import Mistakes, bad, located, nearest

_GRID_KEYS = {"task", "rewards", "actions", "slip", "wind", "cells"}
_GRAPH_KEYS = {"start", "terminal"}


def build_world(table: WorldTable) -> World:
    if (table.map is None) == (table.transitions is None):
        raise bad("map_or_transitions", "world")
    strays, cause = (_GRAPH_KEYS, "not_for_grids")
    if table.map is None:
        strays, cause = (_GRID_KEYS, "only_for_grids")
    with Mistakes() as mistakes:
        for key in sorted(strays & table.model_fields_set):
            mistakes.add(bad(cause, f"world.{key}"))
    if table.transitions is None:
        return _grid(table)
    transitions = [Transition(t.origin, t.action, t.to, t.p, t.reward) for t in table.transitions]
    return graph_world(transitions, table.terminal, table.start, table.max_steps)


def map_rows(text: str, key: str) -> list[str]:
    """The rows of a map, without its blank lines and spaces."""
    rows = [row for line in text.splitlines() if (row := "".join(line.split()))]
    with Mistakes() as mistakes, located(key=key):
        if not rows:
            raise bad("empty")
        check_size(sum(map(len, rows)))
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                mistakes.add(bad("ragged", key, row=number, count=len(row), wanted=len(rows[0])))
    return rows


def cell_rules(table: WorldTable, rows: list[str]) -> dict[str, Cell]:
    """The built-in characters, with the scenario's own laid over them."""
    rewards = table.rewards
    cells = {
        ".": Cell(rewards.step),
        "S": Cell(rewards.step),
        "T": Cell(rewards.target, terminal=table.task == "episodic"),
        "X": Cell(rewards.forbidden),
        "#": Cell(rewards.boundary, blocks=True),
    }
    size = len(rows) * len(rows[0])
    with Mistakes() as mistakes:
        for character, given in table.cells.items():
            with mistakes.noted(), located(key=f"world.cells.{character}"):
                if len(character) != 1 or character.isspace() or not character.isprintable():
                    raise bad("cell_character")
                cells[character] = _cell(cells.get(character, cells["."]), given, size)
    return cells


def _cell(usual: Cell, given: CellTable, size: int) -> Cell:
    def state(name: str | None) -> int:
        if name is None:
            return NONE
        digits = name.lower().removeprefix("s")
        if not (digits.isdecimal() and len(digits) < 9 and 1 <= int(digits) <= size):
            raise bad("off_the_map", name=name, size=size)
        return int(digits) - 1

    exits = given.exit_reward is not None or given.exit_to is not None
    roles = sum(map(bool, (given.terminal, given.blocks, given.send_to, exits)))
    if roles > 1:
        raise bad("cell_roles")
    cell = Cell(usual.reward) if roles else usual
    return replace(
        cell,
        **given.model_dump(include={"reward", "terminal", "blocks"}, exclude_none=True),
        send_to=state(given.send_to),
        exit_reward=(given.exit_reward or 0.0) if exits else None,
        exit_to=NONE if given.exit_to == "end" else state(given.exit_to),
    )


def _grid(table: WorldTable) -> World:
    rows = map_rows(table.map or "", "world.map")
    cells = cell_rules(table, rows)
    flat, width = "".join(rows), len(rows[0])
    used = dict.fromkeys(flat)
    with Mistakes() as mistakes:
        for character in used:
            if character not in cells:
                row, column = divmod(flat.index(character), width)
                place = {"row": row + 1, "column": column + 1, "known": " ".join(cells)}
                near = nearest(character, cells)
                mistakes.add(bad("unknown_cell", "world.map", 0, near, given=character, **place))
        if table.wind and len(table.wind) != width:
            mistakes.add(bad("wind_width", "world.wind", count=len(table.wind), wanted=width))
        if len(set(table.actions)) < len(table.actions):
            mistakes.add(bad("repeated_action", "world.actions"))
    with Mistakes() as mistakes:
        acts = {key for key in used if cells[key].can_be_stood_on and not cells[key].terminal}
        if not acts or ("S" in used and "S" not in acts):
            mistakes.add(bad("nowhere_to_start", "world.map"))
        for character in used:
            to = max(cells[character].send_to, cells[character].exit_to)
            if to != NONE and not cells[flat[to]].can_be_stood_on:
                mistakes.add(bad("no_value", f"world.cells.{character}", name=f"s{to + 1}"))
    return grid_world(
        rows, cells, table.actions, table.rewards.boundary, table.slip, table.wind, table.max_steps
    )
