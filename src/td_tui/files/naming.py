"""The many ways in which people name a state or an action."""

import re
from functools import cached_property
from unicodedata import normalize

from td_tui.files.cells import name_in, plain
from td_tui.files.policies import ACTION_OF
from td_tui.model.world import MOVES, Grid, World, unknown_state
from td_tui.problems import ask, bad

_PAIR = re.compile(r"[(\[]?\s*(\d{1,6})\s*[, ]\s*(\d{1,6})\s*[)\]]?", re.ASCII)
_INDEX = re.compile(r"(\d{1,8})(?:\.0?)?", re.ASCII)
_WAYS = ("上 右 下 左 不动", "向上 向右 向下 向左 原地", "north east south west", "北 东 南 西")
_DIRECTIONS = (
    ACTION_OF
    | {action: action for action in MOVES}
    | {action[0]: action for action in MOVES}
    | {word: action for ways in _WAYS for word, action in zip(ways.split(), MOVES, strict=False)}
    | {"n": "up", "e": "right", "w": "left"}
)
_ZHAOS = {f"a{number}": action for number, action in enumerate(MOVES, 1)}


class Naming:
    def __init__(
        self,
        world: World,
        numbering: int | None = None,
        coordinates: str | None = None,
        s_is_south: bool = False,
    ) -> None:
        self.world, self.numbering = world, numbering
        self.coordinates = coordinates or "row-column"
        self.directions = _DIRECTIONS | ({"s": "down"} if s_is_south else {})
        self.read_pairs = self.read_numbers = False

    def state(self, cell: str) -> int:
        world, name = self.world, name_in(cell)
        if not name:
            raise bad("no_state")
        if name not in world.numbers:
            name = world.names[self._spelt_otherwise(name)]
        return world.find_state(name)

    def has(self, cell: str) -> bool:
        return fold(cell) in self._folded

    @cached_property
    def _folded(self) -> dict[str, int]:
        numbers = self.world.numbers
        return numbers if self.world.grid else {fold(one): at for one, at in numbers.items()}

    def _spelt_otherwise(self, name: str) -> int:
        world, text = self.world, plain(name)
        if self.has(name):
            return self._folded[fold(name)]
        if world.grid and (pair := _PAIR.fullmatch(text)):
            return self._cell(world.grid, name, int(pair[1]), int(pair[2]))
        if index := _INDEX.fullmatch(text):
            state = int(index[1]) - self._first(name)
            if 0 <= state < world.size:
                return state
        raise unknown_state(name, world.names)

    def _cell(self, grid: Grid, name: str, one: int, other: int) -> int:
        self.read_pairs = True
        first = self._first(name) if 0 in (one, other) or self.numbering == 0 else 1
        row, column = one - first, other - first
        if self.coordinates != "row-column":
            row, column = column, row
        if not (0 <= row < grid.height and 0 <= column < grid.width):
            raise bad("unknown_state", name=name)
        return (grid.height - 1 - row if self.coordinates == "xy-up" else row) * grid.width + column

    def choice(self, state: int, cell: str) -> int:
        world, name = self.world, name_in(cell)
        actions = world.actions(state)
        if name in actions:
            return actions[name]
        folded, word = {fold(action): choice for action, choice in actions.items()}, fold(name)
        if word in folded:
            return folded[word]
        if index := _INDEX.fullmatch(word):
            number = int(index[1]) - self._first(name)
            if 0 <= number < len(world.action_names):
                name = world.action_names[number]
        elif grid := world.grid:
            if word == "exit" and grid.holds(state) and grid.character(state) in grid.exits:
                return world.choices(state)[0]  # all its actions do the same
            name = _ZHAOS.get(word) or self.directions.get(word, name)
        elif way := self.directions.get(word):
            name = next((one for one in actions if self.directions.get(fold(one)) == way), name)
        return world.find_choice(state, name)

    def _first(self, name: str) -> int:
        if self.numbering is None:
            raise ask("numbering", "numbering", (0, 1), given=name)
        self.read_numbers = True
        return self.numbering


def spelling(name: str) -> str:
    """The same for `(1,2)` and `[1, 2]`, and for `3` and `3.0`."""
    text = plain(name_in(name))
    if text[:1] in ("(", "["):
        return "(" + ",".join(re.findall(r"[^\s,()\[\]'\"]+", text)) + ")"
    return index[1] if (index := _INDEX.fullmatch(text)) else normalize("NFC", name_in(name))


def fold(name: str) -> str:
    return re.sub(r"\s|_(?=\d)", "", plain(spelling(name)).casefold())
