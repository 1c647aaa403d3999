"""One cell of a grid, as a few rows of one width."""

from collections.abc import Callable, Iterable

from td_tui.explain.numbers import fixed, within
from td_tui.explain.story import greedy_choices
from td_tui.model.world import ARROWS, Floats, World
from td_tui.views.heat import Scale
from td_tui.views.lines import Block, Span, centred, left, right
from td_tui.views.panels import AGENT, READ, TRACED, TRODDEN, WRITTEN, Values, Walk

COMPASS = (12, 3)  # the least room for four action values around an arrow


def arrows(world: World, preference: Floats | None, state: int, room: int) -> str:
    """The favoured actions; a plus sign when they are too many to draw."""
    if preference is None or not world.choices(state):
        return ""
    best = [ARROWS[world.action_name(one)] for one in greedy_choices(world, preference, state)]
    return "".join(best) if len(best) <= min(room, 2) else "+"


def map_cell(
    world: World, walk: Walk, state: int, width: int, height: int, selected: bool
) -> Block:
    grid = world.grid
    assert grid is not None
    character, ground = grid.character(state), _ground(world, state)
    if ground == "wall" and state != walk.agent:
        return _filled(character * width, height, ground, state)
    letter = "" if character == "." else character
    token = AGENT if state == walk.agent else TRODDEN if state in walk.path else ""
    if state == walk.agent:
        ground = "agent"
    elif token and ground.startswith("floor"):
        ground = "trodden"
    ground += " underline" if selected else ""
    preference = None if character in grid.exits else walk.preference
    if height == 1:
        arrow = left(arrows(world, preference, state, 1), 1)
        text = left(letter, 1) + arrow + token if width > 2 else arrow + (token or letter)
        return [[Span(left(text, width), ground, state)]]
    arrow = arrows(world, preference, state, width - 1)
    rows, top = [""] * height, (height - 2) // 2
    rows[top], rows[top + 1] = centred(token, width), centred(arrow, width)
    rows[0] = left(letter, 1) + left(rows[0], width)[1:]
    return [[Span(left(row, width), ground, state)] for row in rows]


def _ground(world: World, state: int) -> str:
    grid = world.grid
    assert grid is not None
    character = grid.character(state)
    if character == "#":
        return "wall"
    if character == "X" or not world.valued[state]:
        return "forbidden"
    if character == "T" or world.terminal[state] or character in grid.exits:
        return "target"
    return f"floor{sum(divmod(state, grid.width)) % 2}"


def _filled(text: str, height: int, style: str, state: int) -> Block:
    return [[Span(text, style, state)] for _ in range(height)]


def value_cell(
    world: World, table: Values, scale: Scale, state: int, width: int, height: int, selected: bool
) -> Block:
    if not world.valued[state]:
        assert world.grid is not None
        return _filled(centred(world.grid.character(state), width), height, "void", state)
    value = float(table.values[state])
    shade = scale.shade(value)
    signs, tag = table.marks(state, selected)
    if table.by_direction and world.choices(state):
        return _compass(world, table, state, (width, height), shade, "selected_tag" * selected)
    arrow = arrows(world, table.q, state, 1)
    entries = world.choices(state) if table.q is not None else range(state, state + 1)
    decimals = 2 + (scale.reach < 2 or width > 8)
    number = "0" if world.terminal[state] else within(value, width - 1, decimals)
    trace = table.traces.get(state)
    ink = f"{shade} bold" if signs else _ink(shade, table, entries)
    if height == 1:
        sign = signs[:1] or TRACED * bool(trace)
        return [[Span(left(sign, 1) + right(number, width - 1), tag or ink, state)]]
    label = world.names[state] + (signs or arrow)
    if trace and not signs:
        label, tag = trace_label(trace), f"{shade} bold underline"
    rows = _filled(" " * width, height, shade, state)
    first = (height - 2) // 2
    rows[first] = [Span(centred(label, width), tag or f"{shade} faint", state)]
    rows[first + 1] = [
        Span(centred(right(number, max(len(number), decimals + 3)), width), ink, state)
    ]
    return rows


def _ink(shade: str, table: Values, entries: Iterable[int]) -> str:
    counts = table.counts
    return shade if counts is None or any(counts[entry] for entry in entries) else f"{shade} faint"


def _compass(
    world: World, table: Values, state: int, size: tuple[int, int], shade: str, tag: str
) -> Block:
    """Each action's value on its own side of the greedy arrow. Corners say what an update used."""
    q, actions = table.q, world.actions(state)
    assert q is not None
    width, height = size[0] - 1, size[1]  # a gap keeps neighbours' numbers apart
    side, best = (width - 1) // 2, greedy_choices(world, q, state)
    corner = (width - side) // 2
    rest = width - corner - side

    def value(action: str, pad: Callable[[str, int], str]) -> Span:
        choice = actions.get(action)
        if choice is None:
            return Span(" " * side, shade, state)
        style = f"{shade} bold" if best == [choice] else shade
        style = "read_tag" if choice in table.read_choices else style
        style = "written_tag" if choice == table.written_choice else style
        return Span(pad(within(float(q[choice]), min(side, 5), 2), side), style, state)

    def used(sign: str, choices: Iterable[int], style: str) -> Span:
        own = [ARROWS[world.action_name(one)] for one in choices if one in world.choices(state)]
        text = sign + (own[0] if len(own) == 1 else "") if own else ""
        return Span(right(text, rest), f"{shade} {style} bold" if own else shade, state)

    name = world.names[state] if len(world.names[state]) <= corner else ""
    trace = trace_label(table.traces[state])[1:] if state in table.traces else ""
    rows, middle = _filled(" " * width, height, shade, state), height // 2
    rows[middle - 1] = [
        Span(left(name, corner), tag or "bar dim", state),
        value("up", centred),
        used(WRITTEN, [table.written_choice], "written"),
    ]
    rows[middle] = [
        value("left", right),
        Span(centred(arrows(world, q, state, 1), width - 2 * side), f"{shade} written bold", state),
        value("right", left),
    ]
    rows[middle + 1] = [
        Span(left(trace[:corner], corner), f"{shade} underline" if trace else shade, state),
        value("down", centred),
        used(READ, table.read_choices, "read"),
    ]
    return [[*row, Span(" ")] for row in rows]


def trace_label(trace: float) -> str:
    return "e" + fixed(trace, 2).removeprefix("0")
