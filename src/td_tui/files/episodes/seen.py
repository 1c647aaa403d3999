"""The world that some episodes show, where none is given. It lets them be drawn and replayed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from td_tui.files.cells import name_in
from td_tui.files.episodes.rows import Row, names_an_ending, with_next
from td_tui.files.naming import fold, spelling
from td_tui.model.graph import Transition, graph_world
from td_tui.model.grid import END
from td_tui.model.world import World

EXIT = "exit"  # in Berkeley's worlds, a state that has this action has no other

# The states that some learner's `initial` names: whether any value is not 0, and its actions.
Named = Mapping[str, tuple[bool, tuple[str, ...]]]


def world_seen(
    trajectories: Iterable[Sequence[Row]], named: Named, samples: bool, actions: Sequence[str]
) -> World:
    """Every state has these `actions`, besides those that it is seen to take."""
    spellings: dict[str, str] = {}
    name = cache(lambda cell: spellings.setdefault(spelling(cell), name_in(cell)))
    moves: dict[str, dict[str, dict[str, None]]] = {}
    planned: dict[str, dict[str, None]] = {}  # the actions of a state that no step shows
    ended, last, goes_on = dict[str, None](), dict[str, None](), set[str]()
    for rows in trajectories:
        for row, after in with_next(rows):
            to = name(row.next_state) or END
            moves.setdefault(name(row.state), {}).setdefault(name(row.action) or "go", {})[to] = (
                None
            )
            if row.ends or not row.next_state.strip():
                ended[to] = None
            elif row.ends is None and names_an_ending(to, or_letter=not samples):
                last[to] = None
            elif row.ends is False or samples:
                goes_on.add(to)
            elif after is None or after.loose:
                last[to] = None
            if row.next_action.strip() and not row.ends:
                planned.setdefault(to, {})[name(row.next_action)] = None

    reached = {to: None for by_action in moves.values() for tos in by_action.values() for to in tos}
    known = {fold(one): one for one in (*reached, *moves)}
    for given, (is_worth_something, own) in named.items():
        state = given if given in moves or given in reached else known.get(fold(given), given)
        if is_worth_something or not names_an_ending(state):
            planned.setdefault(state, {}).update(dict.fromkeys(own))
    open_states = moves.keys() | goes_on | (planned.keys() - ended.keys())
    terminal = [state for state in {**ended, **last} if state not in open_states]
    terminal += [one for one in named if fold(one) not in known and one not in planned]
    ends = set(terminal)

    transitions = []
    for state in (one for one in {**moves, **reached, **planned} if one not in ends):
        by_action = moves.get(state, {})
        taken = {fold(action) for action in by_action}
        shared = () if EXIT in taken else actions
        others = {fold(one): one for one in (*planned.get(state, ()), *shared)}
        # An action that is never taken still has an estimate to read. Where it leads is unused.
        by_action |= {one: {state: None} for key, one in others.items() if key not in taken}
        for action, tos in (by_action or {"go": {state: None}}).items():
            transitions += [Transition(state, action, to, 1 / len(tos), 0.0) for to in tos]
    return graph_world(transitions, terminal)
