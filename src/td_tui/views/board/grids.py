"""A grid world or one of its tables, in a box: cells grow to fill it, or scroll within it."""

from collections.abc import Callable, Sequence
from itertools import chain

from td_tui.model.world import Grid
from td_tui.views.board.cells import COMPASS, map_cell, value_cell
from td_tui.views.board.panels import Values, Walk
from td_tui.views.drawing.heat import Scale
from td_tui.views.drawing.lines import Block, Line, Span, apart, centred
from td_tui.views.frame import Frame

TALLEST = 4


def least_cell(grid: Grid, table: Values) -> tuple[int, int]:
    return COMPASS if table.by_direction else (6, 1)


def world_grid(frame: Frame, grid: Grid, walk: Walk, at: Sequence[int], key: object) -> Block:
    world, room = frame.cursor.scenario.world, frame.height - 1 - bool(grid.wind)
    width = max(min(frame.width // grid.width, 2 * TALLEST), 2)
    height = max(min(room // grid.height, width - 1, TALLEST), 1)
    marked = _marked(frame)

    def cell(state: int) -> Block:
        return map_cell(world, grid, walk, state, (width, height), state in marked)

    rows, columns = _window(frame, grid, (key, "world"), at, room // height, frame.width // width)
    block = _laid_out(grid, walk.title, rows, columns, cell, frame.width)
    if grid.wind:
        gusts = (f"↑{gust}" if gust > 0 else f"↓{-gust}" if gust else "" for gust in grid.wind)
        block.append(
            [Span(centred(gust, width), "dim") for gust in gusts][columns.start : columns.stop]
        )
    return block


def value_grid(
    frame: Frame, grid: Grid, table: Values, scale: Scale, at: Sequence[int], key: object
) -> Block:
    world, room = frame.cursor.scenario.world, frame.height - 1
    least_width, least_height = least_cell(grid, table)
    if grid.height > room:
        # It scrolls whatever we do, so cells may as well have room for their names.
        least_width = max(least_width, len(world.names[grid.width * grid.height - 1]) + 1)
        least_height = max(least_height, 2)
    width = max(min(frame.width // grid.width, 3 * TALLEST + 3 * table.by_direction), least_width)
    height = max(min(room // grid.height, width // 2, TALLEST), least_height)
    marked = _marked(frame)

    def cell(state: int) -> Block:
        return value_cell(world, grid, table, scale, state, (width, height), state in marked)

    rows, columns = _window(frame, grid, (key, "values"), at, room // height, frame.width // width)
    return _laid_out(grid, table.title, rows, columns, cell, frame.width)


def _marked(frame: Frame) -> set[int | None]:
    numbers = frame.cursor.scenario.world.numbers if frame.highlight else {}
    return {frame.cursor.selected, *map(numbers.get, frame.highlight)}


def _window(
    frame: Frame, grid: Grid, key: object, at: Sequence[int], rows: int, columns: int
) -> tuple[range, range]:
    row, column = zip(*(divmod(state, grid.width) for state in at), strict=True)
    return (
        frame.window((key, "rows"), row, grid.height, rows),
        frame.window((key, "columns"), column, grid.width, columns),
    )


def _laid_out(
    grid: Grid, title: Line, rows: range, columns: range, cell: Callable[[int], Block], width: int
) -> Block:
    hidden = (columns.start > 0, rows.start > 0, rows.stop < grid.height, columns.stop < grid.width)
    more = "".join(sign for sign, is_hidden in zip("◂▴▾▸", hidden, strict=True) if is_hidden)
    block = [apart(title, [Span(more, "accent")], width) if more else title]
    for row in rows:
        cells = [cell(row * grid.width + column) for column in columns]
        block += [list(chain(*parts)) for parts in zip(*cells, strict=True)]
    return block
