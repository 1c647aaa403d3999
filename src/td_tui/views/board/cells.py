"""One cell of a grid, as a few rows of one width.

Most cells look as they did a frame ago, so each is drawn by a cached function of plain values.
"""

from collections.abc import Sequence
from functools import lru_cache

from td_tui.explain.numbers import fixed, within
from td_tui.model.world import ARROWS, Floats, Grid, World
from td_tui.views.board.panels import AGENT, READ, TRACED, TRODDEN, WRITTEN, Values, Walk
from td_tui.views.drawing.heat import Scale
from td_tui.views.drawing.lines import Block, Span, centred, left, right

COMPASS = (12, 3)  # the least room for four action values around an arrow
Size = tuple[int, int]
remembered = lru_cache(maxsize=2048)


def _own(world: World, by_choice: Floats | None, state: int) -> tuple[float, ...]:
    """One figure for each of the grid's actions; none for a cell that has no actions."""
    first, stop = world.first_choice[state : state + 2].tolist()
    return () if by_choice is None else tuple(by_choice[first:stop].tolist())


def _arrows(actions: Sequence[str], preference: Sequence[float], room: int) -> str:
    """The favoured actions; a plus sign when they are too many to draw."""
    best = [
        ARROWS[action]
        for action, one in zip(actions, preference, strict=False)
        if one == max(preference)
    ]
    return "".join(best) if len(best) <= min(room, 2) else "+"


def _filled(text: str, height: int, style: str, state: int) -> Block:
    return [[Span(text, style, state)] for _ in range(height)]


def map_cell(world: World, grid: Grid, walk: Walk, state: int, size: Size, selected: bool) -> Block:
    character = grid.character(state)
    if character == "#":
        ground = "wall"
    elif character == "X" or not world.valued[state]:
        ground = "forbidden"
    elif character == "T" or world.terminal[state] or character in grid.exits:
        ground = "target" if character == "T" or character in grid.prizes else "forbidden"
    else:
        ground = "trodden" if state in walk.path else f"floor{sum(divmod(state, grid.width)) % 2}"
    token = AGENT if state == walk.agent else TRODDEN if state in walk.path else ""
    style = ("agent" if state == walk.agent else ground) + " underline" * selected
    preference = () if character in grid.exits else _own(world, walk.preference, state)
    return _map_cell(character, token, world.action_names, preference, style, state, size)


@remembered
def _map_cell(
    character: str,
    token: str,
    actions: tuple[str, ...],
    preference: tuple[float, ...],
    style: str,
    state: int,
    size: Size,
) -> Block:
    (width, height), letter = size, character.strip(".")
    if character == "#" and not token:
        return _filled(centred(character * (2 - width % 2), width), height, style, state)
    if height == 1:
        arrow = left(_arrows(actions, preference, 1) * (len(set(preference)) > 1), 1)
        text = left(letter, 1) + arrow + token if width > 2 else arrow + (token or letter)
        return [[Span(left(text, width), style, state)]]
    rows, top = [""] * height, (height - 2) // 2
    rows[top], rows[top + 1] = (
        centred(token, width),
        centred(_arrows(actions, preference, width - 1), width),
    )
    rows[0] = left(letter, 1) + left(rows[0], width)[1:]
    return [[Span(left(row, width), style, state)] for row in rows]


def value_cell(
    world: World, grid: Grid, table: Values, scale: Scale, state: int, size: Size, selected: bool
) -> Block:
    if not world.valued[state]:
        return _filled(centred(grid.character(state), size[0]), size[1], "void", state)
    value, trace = table.values.item(state), table.traces.get(state)
    q = _own(world, table.q, state)
    if q and table.by_direction:
        first = world.choices(state).start
        written = table.written_choice - first if state == table.written else None
        read = tuple(choice - first for choice in table.read_choices) if state == table.read else ()
        name = Span(world.names[state], "selected_tag" if selected else "bar dim", state)
        return _compass(name, world.action_names, q, written, read, trace, scale.shade(value), size)
    entries = [state] if table.q is None else world.choices(state)
    is_fresh = table.counts is not None and not any(map(table.counts.item, entries))
    marks = table.marks(state, selected)
    label = world.names[state] + (marks[0] or (_arrows(world.action_names, q, 1) if q else ""))
    return _value_cell(
        label, None if world.terminal[state] else value, marks, is_fresh, trace, scale, state, size
    )


@remembered
def _value_cell(
    label: str,
    value: float | None,
    marks: tuple[str, str],
    is_fresh: bool,
    trace: float | None,
    scale: Scale,
    state: int,
    size: Size,
) -> Block:
    """A value of None is a terminal state's, which is 0 by definition."""
    (width, height), (signs, tag), shade = size, marks, scale.shade(value or 0.0)
    decimals = 2 + (scale.reach < 2 or width > 8)
    number = "0" if value is None else within(value, width - 1, decimals)
    ink = f"{shade} bold" if signs else f"{shade} faint" if is_fresh else shade
    if height == 1:
        sign = signs[:1] or TRACED * bool(trace)
        return [[Span(left(sign, 1) + right(number, width - 1), tag or ink, state)]]
    if trace and not signs:
        label, tag = f"e{_trace(trace)}", f"{shade} bold underline"
    rows, first = _filled(" " * width, height, shade, state), (height - 2) // 2
    rows[first] = [Span(centred(label, width), tag or f"{shade} faint", state)]
    rows[first + 1] = [Span(centred(number.rjust(decimals + 3), width), ink, state)]
    return rows


def _trace(trace: float) -> str:
    return fixed(trace, 2 if trace < 0.995 else 1).removeprefix("0")


@remembered
def _compass(
    name: Span,
    actions: tuple[str, ...],
    q: tuple[float, ...],
    written: int | None,
    read: tuple[int, ...],
    trace: float | None,
    shade: str,
    size: Size,
) -> Block:
    """Each action's value on its own side of the greedy arrow. Corners say what an update used."""
    state, width, height = name.state, size[0] - 1, size[1]  # a gap keeps neighbours apart
    side = (width - 1) // 2
    corner = (width - side) // 2

    def value(action: str, pad: str) -> Span:
        if action not in actions:
            return Span(" " * side, shade, state)
        at = actions.index(action)
        style = f"{shade} bold" if q[at] == max(q) and q.count(q[at]) == 1 else shade
        style = "written_tag" if at == written else "read_tag" if at in read else style
        return Span(format(within(q[at], min(side, 5)), f"{pad}{side}"), style, state)

    def used(sign: str, which: Sequence[int], style: str) -> Span:
        text = sign + (ARROWS[actions[which[0]]] if len(which) == 1 else "") if which else ""
        return Span(
            right(text, width - corner - side), f"{shade} {style} bold" if which else shade, state
        )

    rows, middle = _filled(" " * width, height, shade, state), height // 2
    label = name._replace(text=left(name.text * (len(name.text) <= corner), corner))
    rows[middle - 1] = [
        label,
        value("up", "^"),
        used(WRITTEN, [] if written is None else [written], "written"),
    ]
    arrow = Span(centred(_arrows(actions, q, 1), width - 2 * side), f"{shade} written bold", state)
    rows[middle] = [value("left", ">"), arrow, value("right", "<")]
    faded = (
        Span(left(_trace(trace), corner), f"{shade} underline", state)
        if trace
        else Span(" " * corner, shade, state)
    )
    rows[middle + 1] = [faded, value("down", "^"), used(READ, read, "read")]
    return [[*row, Span(" ")] for row in rows]
