"""The world beside its tables, arranged to show as much of them as the room allows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from td_tui.model.world import Grid
from td_tui.session.cursor import Cursor
from td_tui.session.learner_state import LearnerState
from td_tui.views.board.grids import TALLEST, least_cell, value_grid, world_grid
from td_tui.views.board.panels import Values, Walk, estimates, looked_at, scale_of, truths, walk
from td_tui.views.board.state_list import state_list
from td_tui.views.drawing.heat import Scale
from td_tui.views.drawing.lines import Block, beside, width_of
from td_tui.views.frame import Frame

GAP = 2
Box = tuple[int, int]


class Arrangement(NamedTuple):
    world: Box
    table: Box
    world_above: bool
    stacked: bool


def visible(cursor: Cursor, width: int) -> Sequence[LearnerState]:
    """As many learners as fit, with the one in focus among them."""
    # Each needs a table five cells wide, and a world of its own unless they share one.
    room = max((width - 14) // 31 if cursor.scenario.shares_experience else width // 38, 1)
    first = max(min(cursor.focus // room * room, len(cursor.learner_states) - room), 0)
    return cursor.learner_states[first : first + room]


def board(frame: Frame) -> Block:
    cursor = frame.cursor
    shown = visible(cursor, frame.width)
    if cursor.scenario.shares_experience:
        return _group(frame, shown, cursor.featured)
    each = (frame.width + GAP) // len(shown) - GAP
    groups = [_group(frame.sized(each), [one], one) for one in shown]
    return beside(groups, [each] * len(groups), GAP)


def _group(frame: Frame, learner_states: Sequence[LearnerState], leader: LearnerState) -> Block:
    cursor, grid = frame.cursor, frame.cursor.scenario.world.grid
    tables = [estimates(cursor, one) for one in learner_states]
    if cursor.scenario.has_model:
        focus = next(
            (one for one in learner_states if one.index == cursor.focus), learner_states[0]
        )
        truth = truths(cursor, focus)
        if cursor.table == "truth":
            tables = [estimates(cursor, focus), truth]
            if not cursor.scenario.shares_experience:
                tables = [truth]
        elif cursor.table != "errors" and _has_room(frame, grid, [*tables, truth]):
            tables.append(truth)
    key = 0 if cursor.scenario.shares_experience else leader.index
    return tables_beside(
        frame, walk(cursor, leader), tables, scale_of(cursor), looked_at(cursor, leader), key
    )


def _has_room(frame: Frame, grid: Grid | None, tables: Sequence[Values]) -> bool:
    if grid is None:
        return frame.width >= 28 * (len(tables) + 1)
    cell = least_cell(grid, tables[0])
    roomy = cell[0], max(cell[1], 2)
    plan = _best((frame.width, frame.height), grid, len(tables), roomy, True)
    is_beside = not plan.world_above and not plan.stacked and plan.world[0] >= 3 * grid.width
    return is_beside and _share(grid, plan.table, roomy) == 1


def tables_beside(
    frame: Frame,
    walking: Walk | None,
    tables: Sequence[Values],
    scale: Scale,
    at: Sequence[int],
    key: object,
) -> Block:
    grid = frame.cursor.scenario.world.grid
    if grid is None:
        return state_list(frame, walking, tables, scale, at, key)
    at = [state for state in at if grid.holds(state)] or [0]  # `end` is not on the map
    cell = max(least_cell(grid, table) for table in tables)
    plan = _best((frame.width, frame.height), grid, len(tables), cell, walking is not None)
    drawn = [value_grid(frame.sized(*plan.table), grid, one, scale, at, key) for one in tables]
    if plan.stacked:
        block = [line for table in drawn for line in table]
    else:
        block = beside(drawn, [plan.table[0]] * len(drawn), GAP)
    if walking is None:
        return block
    if plan.world_above:
        return world_grid(frame.sized(*plan.world), grid, walking, at, key) + block
    # The world takes what the tables leave, and its rows line up with theirs.
    used = max(map(width_of, block))
    across = min((frame.width - used - 1) // grid.width, 2 * TALLEST - 1)
    width = max(plan.world[0], across * grid.width * (across > 1))
    height = max(len(block) + bool(grid.wind), min(grid.height + 2, frame.height))
    world = world_grid(frame.sized(width, min(height, frame.height)), grid, walking, at, key)
    return beside([world, block], [width, used], min(GAP, frame.width - width - used))


def _share(grid: Grid, box: Box, cell: Box) -> float:
    """How much of the grid a box shows."""
    across, down = box[0] // cell[0] / grid.width, (box[1] - 1) // cell[1] / grid.height
    return min(max(across, 0), 1) * min(max(down, 0), 1)


@lru_cache(maxsize=16)
def _best(room: Box, grid: Grid, tables: int, cell: Box, with_world: bool) -> Arrangement:
    def merit(plan: Arrangement) -> tuple[float, ...]:
        seen = _share(grid, plan.table, cell)
        if with_world:
            seen += seen > 0 and _share(grid, plan.world, (2, 1)) == 1
        return seen, _share(grid, plan.table, (cell[0], 2)) == 1

    return max(_arrangements(room, grid, tables, cell, with_world), key=merit)


def _arrangements(
    whole: Box, grid: Grid, tables: int, cell: Box, with_world: bool
) -> Iterator[Arrangement]:
    width, height = whole

    def filling(world: Box, above: bool, room: Box) -> Iterator[Arrangement]:
        across = (room[0] + GAP) // tables - GAP
        snug = grid.width * min(across // grid.width, 3 * TALLEST + 3 * (cell[1] > 2))
        if snug >= grid.width * cell[0]:
            across = min(across, max(snug, 30))
        yield Arrangement(world, (across, room[1]), above, False)
        yield Arrangement(world, (room[0], room[1] // tables), above, True)

    if not with_world:
        yield from filling((0, 0), False, (width, height))
        return
    # The world's cells are a little over half as wide as a table's.
    natural = int((width - GAP * tables) / grid.width / (1 + 1.6 * tables))
    for across in range(max(min(natural, 2 * TALLEST), 3), 1, -1):
        fits = across * grid.width <= width // 3
        world = max(across * grid.width, 6) if fits else width // 5
        yield from filling((world, height), False, (width - world - 1, height))
    rows = min(grid.height + 1 + bool(grid.wind), height - 1 - cell[1])
    yield from filling((min(width, 5 * grid.width), rows), True, (width, height - rows))
