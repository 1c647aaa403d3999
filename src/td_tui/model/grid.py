"""Grid worlds: the rules of moving on a map, turned into an outcome table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from td_tui.model.world import MOVES, NONE, Floats, Grid, Ints, World, firsts

END = "end"
STAY = list(MOVES).index("stay")


@dataclass(frozen=True)
class Cell:
    """What one map character does."""

    reward: float
    terminal: bool = False
    blocks: bool = False
    send_to: int = NONE
    exit_reward: float | None = None
    exit_to: int = NONE  # with an exit_reward, NONE is the extra terminal state `end`

    @property
    def can_be_stood_on(self) -> bool:
        return not self.blocks and self.send_to == NONE


def grid_world(
    rows: Sequence[str],
    cells: Mapping[str, Cell],
    actions: Sequence[str],
    boundary: float,
    slip: float = 0.0,
    wind: Sequence[int] = (),
    max_steps: int | None = None,
) -> World:
    characters = np.array(list("".join(rows)))
    used, kind = np.unique(characters, return_inverse=True)
    kinds = [cells[character] for character in used]
    size = len(characters)

    def each_cell(rule: str) -> Ints:
        return np.array([getattr(cell, rule) for cell in kinds])[kind]

    terminal = each_cell("terminal").astype(bool)
    acts = each_cell("can_be_stood_on").astype(bool) & ~terminal
    acting = np.flatnonzero(acts)
    headings, chances, counts = _veerings(actions, slip)
    origin, heading = np.repeat(acting, len(headings)), np.tile(headings, len(acting))

    entered, bumped = _move(origin, heading, (len(rows), len(rows[0])), wind)
    reward = np.where(bumped, boundary, each_cell("reward")[entered]).astype(float)
    sent = each_cell("send_to")[entered]
    next_state = np.where(each_cell("blocks")[entered], origin, entered)
    next_state = np.where(sent == NONE, next_state, sent)

    names = [f"s{number}" for number in range(1, size + 1)]
    intended = np.tile(np.repeat(headings[firsts(counts)[:-1]], counts), len(acting))
    for index, cell in enumerate(kinds):
        if cell.exit_reward is not None:
            leaving = kind[origin] == index
            reward[leaving] = cell.exit_reward
            next_state[leaving] = size if cell.exit_to == NONE else cell.exit_to
            heading[leaving] = intended[leaving]
    if (next_state == size).any():
        names.append(END)
        terminal, acts = np.append(terminal, True), np.append(acts, False)

    exits = frozenset(key for key, cell in cells.items() if cell.exit_reward is not None)
    pays = {
        key: cell.reward if cell.exit_reward is None else cell.exit_reward
        for key, cell in cells.items()
    }
    starts = np.flatnonzero(characters == "S")
    return World(
        names=tuple(names),
        action_names=tuple(actions),
        terminal=terminal,
        starts=starts if len(starts) else acting,
        first_choice=firsts(acts * len(actions)),
        action=np.tile(np.arange(len(actions)), len(acting)),
        first_outcome=firsts(np.tile(counts, len(acting))),
        probability=np.tile(chances, len(acting)),
        next_state=next_state,
        reward=reward,
        max_steps=max_steps,
        grid=Grid(tuple(rows), heading, tuple(wind), exits, pays, boundary),
    )


def _veerings(actions: Sequence[str], slip: float) -> tuple[Ints, Floats, Ints]:
    """One state's outcomes, straight on first: their headings, chances and count by action."""
    by_action = []
    for action in actions:
        ahead = list(MOVES).index(action)
        ways = [(ahead, 1.0)]
        if slip and ahead != STAY:
            ways = [(ahead, 1 - slip), ((ahead - 1) % 4, slip / 2), ((ahead + 1) % 4, slip / 2)]
        by_action.append(ways)
    headings, chances = zip(*(way for ways in by_action for way in ways), strict=True)
    return np.array(headings), np.array(chances), np.array([len(ways) for ways in by_action])


def _move(
    origin: Ints, heading: Ints, shape: tuple[int, int], wind: Sequence[int]
) -> tuple[Ints, Ints]:
    """The cell that each move enters, and whether the edge of the map kept the agent in place."""
    height, width = shape
    row, column = np.divmod(origin, width)
    down, right = np.array(list(MOVES.values()))[heading].T
    if wind:
        down = down - np.array(wind)[column]
    entered = np.clip(row + down, 0, height - 1) * width + np.clip(column + right, 0, width - 1)
    return entered, (entered == origin) & ((down != 0) | (right != 0))
