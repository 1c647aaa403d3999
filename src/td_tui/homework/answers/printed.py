"""Answers as Python, JSON and NumPy print them."""

import re
from collections.abc import Iterator
from itertools import product

from td_tui.files.brackets import Brackets, Item
from td_tui.files.cells import heading, plain
from td_tui.files.scenario import Scenario
from td_tui.homework.answers.tables import HEADINGS
from td_tui.homework.answers.typed import Given, entry
from td_tui.learning.learner import Learner
from td_tui.problems import bad

_BEGINS = re.compile(
    r"^(?:[^\n(\[{]*[=:]\s*|\s*)(?:[\w.]+\((?:<.*>, )?)?[\[{](?!.*\][ \t]*=)", re.M
)
_Path = tuple[str | int, ...]  # keys, and places in lists


def values(text: str, scenario: Scenario, learner: Learner) -> Iterator[Given]:
    if not (begins := _BEGINS.search(text)):
        return
    brackets, leaves = Brackets(), list[tuple[_Path, Item]]()
    first = text.count("\n", 0, begins.end())
    for line, typed in enumerate(text.split("\n")[first:], first + 1):
        if whole := brackets.feed(line, plain(typed)):
            leaves += (leaf for one in whole.items or () if one.items for leaf in _leaves(one, ()))
    brackets.finish()
    world = scenario.world
    if all(isinstance(step, int) for path, _ in leaves for step in path):
        yield from _in_order([leaf for _, leaf in leaves], scenario, learner)
        return
    for path, leaf in leaves:
        # As in {"TD": {"values": {…}}}.
        while len(path) > 1 and _is_a_title(path[0], scenario, learner):
            path = path[1:]
        match path:
            case [str(key)]:
                yield Given(leaf.line, *entry(key), leaf.text)
            case [str(state), str(action)]:
                yield Given(leaf.line, state, action, leaf.text)
            case [str(state), int(at)] if learner.by_action and at < len(world.action_names):
                _check_order(scenario, world.action_names, leaf)
                yield Given(leaf.line, state, world.action_names[at], leaf.text)
            case _:
                raise bad("answer_form", line=leaf.line)


def _is_a_title(key: str | int, scenario: Scenario, learner: Learner) -> bool:
    name = str(key)
    return name not in scenario.world.numbers and (
        heading(name) in HEADINGS or name == learner.name
    )


def _leaves(item: Item, path: _Path) -> Iterator[tuple[_Path, Item]]:
    if item.items is None:
        yield path, item
    for at, one in enumerate(item.items or ()):
        is_call = len(item.items or ()) == 1 and one.items and not one.key
        yield from _leaves(one, path if is_call else (*path, one.key or at))


def _in_order(leaves: list[Item], scenario: Scenario, learner: Learner) -> Iterator[Given]:
    """An array over all states, over a map's cells, or over the states that are not terminal."""
    world, grid = scenario.world, scenario.world.grid
    actions = world.action_names if learner.by_action else ("",)
    cells = grid.width * grid.height if grid else world.size
    for states in (range(world.size), range(cells), world.acting.tolist()):
        if len(states) * len(actions) == len(leaves):
            break
    else:
        raise bad("array_size", count=len(leaves), wanted=cells * len(actions))
    for names in (actions, tuple(world.names[state] for state in world.acting)):
        _check_order(scenario, names, leaves[0])
    for (state, action), leaf in zip(product(states, actions), leaves, strict=True):
        if action in world.actions(state) or (not action and world.choices(state)):
            yield Given(leaf.line, world.names[state], action, leaf.text)


def _check_order(scenario: Scenario, names: tuple[str, ...], leaf: Item) -> None:
    """With no world, the student may have sorted the names, or kept them as they came."""
    in_order = sorted(names, key=lambda name: (len(name) * name.isdecimal(), name))
    if not scenario.has_model and list(names) != in_order:
        raise bad("array_order", line=leaf.line)
