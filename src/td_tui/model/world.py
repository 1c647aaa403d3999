"""A finite world as one table of outcomes.

A state owns a run of *choices* (its actions), and a choice owns a run of *outcomes*. Each run
begins at the index in `first_choice` or `first_outcome` and ends where the next one begins.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from td_tui.problems import BadInput, bad, nearest

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

MOST_STATES = 250_000
NONE = -1
MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1), "stay": (0, 0)}
ARROWS = dict(zip(MOVES, "↑→↓←○", strict=True))
_SHARED = [
    "starts",
    "first_choice",
    "action",
    "first_outcome",
    "probability",
    "next_state",
    "reward",
]
_BY_LAYOUT = ("acting", "owner", "cause", "origin")


@dataclass(frozen=True, eq=False)
class Grid:
    """How a world's states lie on a map."""

    rows: tuple[str, ...]
    heading: Ints  # by outcome: which of MOVES was really made
    wind: tuple[int, ...]
    exits: frozenset[str]  # the characters on which all actions do the same
    pays: Mapping[str, float]  # by character: for entering the cell or, at an exit, for leaving it
    bump: float  # what a move off the map pays

    @cached_property
    def height(self) -> int:
        return len(self.rows)

    @cached_property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset("".join(self.rows))

    def character(self, state: int) -> str:
        return self.rows[state // self.width][state % self.width]

    def holds(self, state: int) -> bool:
        return state < self.width * self.height


@dataclass(frozen=True, eq=False)
class World:
    names: tuple[str, ...]
    action_names: tuple[str, ...]
    terminal: Flags  # by state
    starts: Ints
    first_choice: Ints
    action: Ints  # by choice
    first_outcome: Ints
    probability: Floats  # by outcome, like the next two
    next_state: Ints
    reward: Floats
    max_steps: int | None = None
    grid: Grid | None = None

    @property
    def size(self) -> int:
        return len(self.names)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: state for state, name in enumerate(self.names)}

    @cached_property
    def acting(self) -> Ints:
        """The states that have actions: those whose values are to be learned."""
        return np.flatnonzero(np.diff(self.first_choice))

    @cached_property
    def valued(self) -> Flags:
        """False for walls and other cells that the agent never stands on."""
        return self.terminal | (np.diff(self.first_choice) > 0)

    @cached_property
    def reward_range(self) -> tuple[float, float]:
        return float(self.reward.min(initial=0)), float(self.reward.max(initial=0))

    @cached_property
    def owner(self) -> Ints:
        """The state of each choice."""
        return owners(self.first_choice)

    @cached_property
    def cause(self) -> Ints:
        """The choice of each outcome."""
        return owners(self.first_outcome)

    @cached_property
    def origin(self) -> Ints:
        """The state that each outcome leaves."""
        return self.owner[self.cause]

    @cached_property
    def has_episodes(self) -> bool:
        return self.max_steps is not None or bool(self.terminal.any())

    def sharing(self, other: "World") -> "World":
        """Itself, but holding the other's arrays where they are equal, as in a sweep most are."""
        layout = ("names", "first_choice", "first_outcome")
        same = {
            name: theirs
            for name, theirs in vars(other).items()
            if name in _SHARED and np.array_equal(getattr(self, name), theirs)
        }
        same |= {"names": other.names} if self.names == other.names else {}
        world = replace(self, **same)
        if self.grid and other.grid and np.array_equal(self.grid.heading, other.grid.heading):
            world = replace(world, grid=replace(self.grid, heading=other.grid.heading))
        if all(name in same for name in layout):
            vars(world).update({name: getattr(other, name) for name in _BY_LAYOUT})
        return world

    def choices(self, state: int) -> range:
        return range(self.first_choice[state], self.first_choice[state + 1])

    def outcomes(self, choice: int) -> range:
        return range(self.first_outcome[choice], self.first_outcome[choice + 1])

    def action_name(self, choice: int) -> str:
        return self.action_names[int(self.action[choice])]

    def actions(self, state: int) -> dict[str, int]:
        return {self.action_name(choice): choice for choice in self.choices(state)}

    def find_state(self, name: str) -> int:
        state = self.numbers.get(name, self.numbers.get(name.lower()))
        if state is None:
            raise unknown_state(name, self.names)
        if not self.valued[state]:
            raise bad("no_value", name=name)
        return state

    def find_choice(self, state: int, action: str) -> int:
        actions = self.actions(state)
        choice = actions.get(action, actions.get(action.lower()))
        if choice is None:
            name = self.names[state]
            raise bad("unknown_action", near=nearest(action, actions), action=action, name=name)
        return choice

    def per_state(self, combine: np.ufunc, by_choice: NDArray[Any]) -> Floats:
        """Combine each state's choices along the last axis; 0 for states with none."""
        combined = np.zeros((*by_choice.shape[:-1], self.size))
        if self.grid:  # every state has the same actions, and strides are five times as fast
            count = len(self.action_names)
            columns = (by_choice[..., at::count].astype(float, copy=False) for at in range(count))
            combined[..., self.acting] = reduce(combine, columns)
            return combined
        firsts = self.first_choice[self.acting]
        combined[..., self.acting] = combine.reduceat(by_choice, firsts, axis=-1, dtype=np.float64)
        return combined


def unknown_state(name: str, known: Iterable[str]) -> BadInput:
    return bad("unknown_state", near=nearest(name, known), name=name)


def check_size(states: int) -> None:
    if states > MOST_STATES:
        raise bad("too_many_states", count=states, most=MOST_STATES)


def firsts(counts: Ints) -> Ints:
    return np.concatenate(([0], np.cumsum(counts)))


def owners(first: Ints) -> Ints:
    return np.repeat(np.arange(len(first) - 1), np.diff(first))
