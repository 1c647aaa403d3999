"""Episodes from a file, checked against a world and turned into scripts to replay."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from td_tui.files.cells import name_in
from td_tui.files.naming import Naming
from td_tui.files.rows import Row, read_rows
from td_tui.learning.learner import Learner
from td_tui.learning.records import CUT, ENDED, GOES_ON, MOVE, Records
from td_tui.learning.run import Progress
from td_tui.model.graph import Transition, graph_world
from td_tui.model.grid import END
from td_tui.model.world import NONE, World
from td_tui.problems import BadInput, Mistakes, bad, located

_FIELDS = (
    "state",
    "choice",
    "outcome",
    "next_state",
    "next_choice",
    "ending",
    "reward",
)  # a Move's
_STEP = np.dtype([("line", int), *((field, MOVE[field]) for field in _FIELDS)])
_Step = tuple[int, int, int, int, int, int, int, float]


@dataclass(frozen=True, eq=False)
class Episodes:
    world: World  # the scenario's, or else just what the episodes show
    shared: Records
    own: dict[str, Records]  # by learner
    first_without_action: int  # a line, or 0

    def script(self, learner: str) -> Records:
        return self.own.get(learner, self.shared)

    def check_serves(self, learner: Learner) -> None:
        if not len(self.script(learner.name)):
            raise bad("no_rows_for", name=learner.name, names=", ".join(self.own))
        if learner.by_action and self.first_without_action:
            raise bad("needs_action", line=self.first_without_action, name=learner.name)

    def pay_as(self, world: World) -> bool:
        scripts = (self.shared, *self.own.values())
        return all((world.reward[one["outcome"]] == one["reward"]).all() for one in scripts)


def read_episodes(
    text: str, world: World | None, numbering: int | None, progress: Progress
) -> Episodes:
    lines = text.count("\n") + 1
    with Mistakes() as mistakes:
        rows = []
        for row in read_rows(text, mistakes):
            rows.append(row)
            if row.line % 20_000 == 0:
                progress(row.line / lines / 2)
    if not rows:
        raise bad("no_episodes")
    owners = dict.fromkeys(name_in(learner) for learner in {row.learner: 0 for row in rows})
    by_owner = {"": rows}
    if list(owners) != [""]:
        by_owner = {
            owner: [row for row in rows if name_in(row.learner) in (owner, "")] for owner in owners
        }
    modelled = world is not None
    world = world or _world_seen(by_owner.values())
    with Mistakes() as mistakes:
        reader = _Reader(world, modelled, numbering, mistakes)
        steps = {
            owner: np.fromiter(
                reader.steps(own, lambda line: progress(0.5 + line / lines / 2)), _STEP
            )
            for owner, own in by_owner.items()
        }
    unnamed = (
        int(line) for own in steps.values() for line in own["line"][own["choice"] == NONE][:1]
    )
    scripts = {owner: _script(own) for owner, own in steps.items()}
    return Episodes(world, scripts.pop("", np.zeros(0, MOVE)), scripts, min(unnamed, default=0))


def _with_last(rows: list[Row]) -> Iterator[tuple[Row, Row | None]]:
    """Each row with the next one in its episode, or None if it is the last."""
    for row, after in zip(rows, [*rows[1:], None], strict=True):
        stops = row.terminated or row.truncated or row.done
        moves_on = after and after.episode != row.episode and after.episode.strip() != ""
        yield row, None if stops or (moves_on and row.episode.strip()) else after


def _ends_unaided(row: Row, is_last: bool) -> bool:
    """With no world to ask, an episode ends with its last step unless the file says otherwise."""
    if row.terminated is not None:
        return row.terminated
    return is_last and not row.truncated


def _world_seen(trajectories: Iterable[list[Row]]) -> World:
    """The states and moves that the episodes show, which lets them be drawn and replayed."""
    seen: Counter[tuple[str, str, str, bool]] = Counter()
    for rows in trajectories:
        for row, after in _with_last(rows):
            seen[row.state, row.action, row.next_state, _ends_unaided(row, after is None)] += 1
    moves: dict[tuple[str, str], list[str]] = {}
    terminal = {}
    for state, action, to, ends in seen:
        moves.setdefault((name_in(state), name_in(action) or "go"), []).append(name_in(to) or END)
        if ends:
            terminal[name_in(to) or END] = True
    acting = {state for state, _ in moves}
    for to in [to for tos in moves.values() for to in tos]:
        if to not in acting and to not in terminal:
            moves[to, "go"] = [to]  # only ever a last state: it still has an estimate to read
    transitions = [
        Transition(state, action, to, 1 / len(tos), 0.0)
        for (state, action), tos in moves.items()
        for to in tos
    ]
    return graph_world(transitions, [name for name in terminal if name not in acting])


class _Reader:
    def __init__(
        self, world: World, modelled: bool, numbering: int | None, mistakes: Mistakes
    ) -> None:
        self.world, self.modelled, self.mistakes = world, modelled, mistakes
        naming = Naming(world, numbering)
        self.state, self.choice = cache(naming.state), cache(naming.choice)
        self.move = cache(self._move)
        self.terminal = world.terminal.tolist()

    def steps(self, rows: list[Row], reached: Progress) -> Iterator[_Step]:
        length = 0
        for row, after in _with_last(rows):
            if row.line % 20_000 == 0:
                reached(row.line)
            length += 1
            try:
                step = self._step(row, after, row is rows[-1], length)
            except BadInput as error:
                with self.mistakes.noted(), located(line=row.line):
                    raise error from None
                if error.problems[0].cause == "numbering":  # every other line would say the same
                    return
                length = 0
                continue
            if step[6] != GOES_ON:
                length = 0
            yield step

    def _step(self, row: Row, after: Row | None, is_final: bool, length: int) -> _Step:
        names = self.world.names
        state, choice, outcome, to = self.move(row.state, row.action, row.next_state, row.reward)
        if not self.modelled:
            ends = _ends_unaided(row, after is None)
        else:
            ends = self.terminal[to]
            if row.terminated is not None and row.terminated != ends:
                raise bad("ends_here" if ends else "no_ending_here", name=names[to])
        if ends:
            return row.line, state, choice, outcome, to, NONE, ENDED, row.reward
        cut = row.truncated or row.done or (after is None and not is_final)
        if after and row.truncated is None and length == self.world.max_steps:
            cut = after.state != row.next_state
        if after and not cut and after.state != row.next_state:
            with located(line=after.line):
                if (then := self.state(after.state)) != to:
                    raise bad("broken_chain", name=names[then], wanted=names[to])
        next_choice = self.choice(to, row.next_action) if row.next_action.strip() else NONE
        return (
            row.line,
            state,
            choice,
            outcome,
            to,
            next_choice,
            CUT if cut else GOES_ON,
            row.reward,
        )

    def _move(self, origin: str, action: str, to: str, reward: float) -> tuple[int, int, int, int]:
        """The state, choice, outcome and next state that a row describes."""
        world, state = self.world, self.state(origin)
        name = world.names[state]
        if world.terminal[state]:
            raise bad("terminal_acts", name=name)
        choices = [self.choice(state, action)] if action.strip() else world.choices(state)
        possible = [o for c in choices for o in world.outcomes(c) if world.probability[o] > 0]
        if to.strip():
            fitting = [o for o in possible if world.next_state[o] == self.state(to)]
        else:
            fitting = [o for o in possible if world.terminal[world.next_state[o]]]
        if not fitting:
            known = ", ".join(dict.fromkeys(world.names[world.next_state[o]] for o in possible))
            cause = "impossible_step" if to.strip() else "impossible_ending"
            how = f"{name}, {name_in(action)}" if action.strip() else name
            raise bad(cause, name=how, to=name_in(to), known=known)
        fitting = [o for o in fitting if world.reward[o] == reward] or fitting
        causes = {int(world.cause[o]) for o in fitting}
        outcome = fitting[0]
        choice = causes.pop() if len(causes) == 1 else NONE
        return state, choice, outcome, int(world.next_state[outcome])


def _script(steps: Records) -> Records:
    script = np.zeros(len(steps), MOVE)
    for field in _FIELDS:
        script[field] = steps[field]
    follows = (script["ending"] == GOES_ON)[:-1] & (script["next_choice"] == NONE)[:-1]
    script["next_choice"][:-1][follows] = script["choice"][1:][follows]
    return script
