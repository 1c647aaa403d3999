"""From a scenario's [[learners]] tables to learners."""

from collections.abc import Iterator, Sequence

from td_tui.files.naming import Naming
from td_tui.files.schema import LearnerTable
from td_tui.learning.learner import METHODS, Learner
from td_tui.learning.records import NOTHING
from td_tui.learning.schedule import RUNNING_MEAN, Schedule
from td_tui.problems import BadInput, Mistakes, bad, located

USUAL_NAMES = {
    "td": "TD",
    "mc": "MC",
    "sarsa": "Sarsa",
    "expected-sarsa": "Expected Sarsa",
    "q-learning": "Q-learning",
    "mc-q": "MC-Q",
}


def check_learners(tables: Sequence[LearnerTable]) -> None:
    with Mistakes() as mistakes:
        names = set()
        for number, table in enumerate(tables, 1):
            for key, error in _misfits(table):
                with mistakes.noted(), located(key=f"learners[{number}].{key}"):
                    raise error
            name = table.name or USUAL_NAMES[table.method]
            if name in names:
                mistakes.add(bad("repeated_learner", f"learners[{number}].name", name=name))
            names.add(name)


def _misfits(table: LearnerTable) -> Iterator[tuple[str, BadInput]]:
    method = table.method
    reads, by_action = METHODS[method]
    if table.visits is not None and reads != NOTHING:
        yield "visits", bad("visits_needs_mc", method=method)
    if table.explore is not None and not by_action:
        yield "explore", bad("explore_needs_actions", method=method)
    by_state = table.initial.values() if isinstance(table.initial, dict) else ()
    if not by_action and any(isinstance(row, dict) for row in by_state):
        yield "initial", bad("initial_by_action", method=method)
    if table.trace is not None and table.lam is None:
        yield "trace", bad("trace_needs_lambda")
    if table.batch and (by_action or table.alpha or table.n or table.lam is not None):
        yield "batch", bad("batch")
    looks_further = {"n": (table.n or 1) > 1, "lambda": table.lam is not None}
    if all(looks_further.values()):
        yield "lambda", bad("n_with_lambda")
    for key, given in looks_further.items():
        if given and method not in ("td", "sarsa"):
            cause = "multi_step_q" if method == "q-learning" else "multi_step"
            yield key, bad(cause, method=method)


def build_learners(tables: Sequence[LearnerTable], naming: Naming) -> tuple[Learner, ...]:
    learners = []
    with Mistakes() as mistakes:
        for number, table in enumerate(tables, 1):
            with mistakes.noted(), located(key=f"learners[{number}].initial"):
                learners.append(_learner(table, naming))
    return tuple(learners)


def _learner(table: LearnerTable, naming: Naming) -> Learner:
    usual_alpha = RUNNING_MEAN if METHODS[table.method][0] == NOTHING else Schedule(0.1)
    if table.batch and table.method == "td":
        usual_alpha = Schedule(1.0)
    by_state, by_choice = [], []
    for name, given in table.initial.items() if isinstance(table.initial, dict) else ():
        state = naming.state(name)
        if not isinstance(given, dict):
            by_state.append((state, given))
        elif not naming.world.terminal[state]:
            by_choice += [(naming.choice(state, action), q) for action, q in given.items()]
    return Learner(
        name=table.name or USUAL_NAMES[table.method],
        method=table.method,
        alpha=table.alpha or usual_alpha,
        initial=tuple(by_state) if isinstance(table.initial, dict) else table.initial,
        initial_q=tuple(by_choice),
        first_visit=table.visits != "every",
        n=table.n or 1,
        lam=table.lam,
        replacing=table.trace == "replacing",
        explore=table.explore,
        batch=table.batch,
    )
