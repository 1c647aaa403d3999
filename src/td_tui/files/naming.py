"""The many ways in which people name a state or an action."""

import re

from td_tui.files.cells import name_in, plain
from td_tui.files.policies import ACTION_OF
from td_tui.model.world import MOVES, World, unknown_state
from td_tui.problems import bad

_PAIR = re.compile(r"[(\[]?\s*(\d{1,6})\s*[, ]\s*(\d{1,6})\s*[)\]]?", re.ASCII)
_INDEX = re.compile(r"(\d{1,8})(?:\.0)?", re.ASCII)
_GRID_ACTIONS = (
    ACTION_OF
    | {action[0]: action for action in MOVES}
    | {f"a{number}": action for number, action in enumerate(MOVES, 1)}
    | dict(zip(("上", "右", "下", "左", "不动"), MOVES, strict=True))
)


class Naming:
    def __init__(self, world: World, numbering: int | None) -> None:
        self.world, self.numbering = world, numbering
        self._folded: dict[str, int] = {}

    def state(self, cell: str) -> int:
        world, name = self.world, name_in(cell)
        if not name:
            raise bad("no_state")
        if name not in world.numbers:
            name = world.names[self._spelt_otherwise(name)]
        return world.find_state(name)

    def _spelt_otherwise(self, name: str) -> int:
        world, grid, text = self.world, self.world.grid, plain(name)
        self._folded = self._folded or {_fold(one): state for one, state in world.numbers.items()}
        if _fold(name) in self._folded:
            return self._folded[_fold(name)]
        if grid and (pair := _PAIR.fullmatch(text)):
            row, column = map(int, pair.groups())
            first = self._first(name) if 0 in (row, column) or self.numbering == 0 else 1
            if 0 <= row - first < grid.height and 0 <= column - first < grid.width:
                return (row - first) * grid.width + column - first
        elif index := _INDEX.fullmatch(text):
            state = int(index[1]) - self._first(name)
            if 0 <= state < world.size:
                return state
        raise unknown_state(name, world.names)

    def choice(self, state: int, cell: str) -> int:
        world, name = self.world, name_in(cell)
        actions = world.actions(state)
        if name in actions:
            return actions[name]
        if index := _INDEX.fullmatch(plain(name)):
            number = int(index[1]) - self._first(name)
            if 0 <= number < len(world.action_names):
                name = world.action_names[number]
        elif world.grid:
            name = _GRID_ACTIONS.get(_fold(name), name)
        folded = {_fold(action): action for action in actions}
        return world.find_choice(state, folded.get(_fold(name), name))

    def _first(self, name: str) -> int:
        if self.numbering is None:
            raise bad("numbering", given=name)
        return self.numbering


def _fold(name: str) -> str:
    return "".join(plain(name).casefold().split())
