"""Rows checked against a world, and turned into moves to replay."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from td_tui.files.cells import name_in
from td_tui.files.episodes.rows import FOLLOWS, Row, names_an_ending, with_next
from td_tui.files.naming import Naming
from td_tui.learning.engine.records import CUT, ENDED, GOES_ON, MOVE, Records
from td_tui.model.grid import END
from td_tui.model.world import NONE
from td_tui.problems import BadInput, Mistakes, ask, bad, located
from td_tui.progress import Progress

_FIELDS = ("state", "choice", "outcome", "next_state", "next_choice", "ending", "reward")
_STEP = np.dtype([("line", int), *((field, MOVE[field]) for field in _FIELDS)])
_Step = tuple[int, int, int, int, int, int, int, float]


class Matcher:
    """Besides the moves, it keeps the evidence for and against this way of reading the rows."""

    def __init__(self, naming: Naming, modelled: bool, samples: bool) -> None:
        self.naming, self.world = naming, naming.world
        self.modelled, self.samples = modelled, samples
        self.state, self.choice = cache(naming.state), cache(naming.choice)
        self.move = cache(self._move)
        self.terminal = self.world.terminal.tolist()
        self.first_without_action = 0  # a line
        self.joins = 0  # lines that begin where the one before stopped
        self.first_break: BadInput | None = None  # a line that doesn't, though nothing ended
        self.contradiction: BadInput | None = None

    def recorded(self, rows: Sequence[Row], mistakes: Mistakes, progress: Progress) -> Records:
        steps = np.fromiter(self._steps(rows, mistakes, progress), _STEP)
        for line in steps["line"][steps["choice"] == NONE][:1].tolist():
            self.first_without_action = min(self.first_without_action or line, line)
        recorded = np.zeros(len(steps), MOVE)
        for field in _FIELDS:
            recorded[field] = steps[field]
        follows = (recorded["ending"] == GOES_ON)[:-1] & (recorded["next_choice"] == NONE)[:-1]
        recorded["next_choice"][:-1][follows] = recorded["choice"][1:][follows]
        return recorded

    def _steps(
        self, rows: Sequence[Row], mistakes: Mistakes, progress: Progress
    ) -> Iterator[_Step]:
        length = 0
        for at, (row, after) in enumerate(with_next(rows), 1):
            if at % 20_000 == 0:
                progress(at / len(rows))
            length += 1
            try:
                step = self._step(row, after, at == len(rows), length)
            except BadInput as error:
                with mistakes.noted(), located(line=row.line):
                    raise error from None
                if error.problems[0].answers:  # many other lines would ask the same
                    return
                length = 0
                continue
            if step[6] != GOES_ON:
                length = 0
            yield step

    def _step(self, row: Row, after: Row | None, is_final: bool, length: int) -> _Step:
        names = self.world.names
        state, choice, outcome, to = self.move(
            row.state, row.action, row.next_state, row.reward, bool(row.ends)
        )
        ends = self.terminal[to]
        if not self.modelled:
            ends = ends if row.ends is None else row.ends
        elif row.terminated is not None and row.terminated != ends:
            raise bad("ends_here" if ends else "no_ending_here", name=names[to])
        elif ends and row.done is False and row.terminated is None:
            self.contradiction = self.contradiction or bad(
                "done_here", line=row.line, name=names[to]
            )
        if ends:
            return row.line, state, choice, outcome, to, NONE, ENDED, row.reward
        cut = self.samples or row.truncated or row.done or (after is None and not is_final)
        if after and not cut:
            cut = not self._chains(row, after, to, length)
        then = self.choice(to, row.next_action) if row.next_action.strip() else NONE
        return row.line, state, choice, outcome, to, then, CUT if cut else GOES_ON, row.reward

    def _chains(self, row: Row, after: Row, to: int, length: int) -> bool:
        if after.state != row.next_state:
            with located(line=after.line):
                then = self.state(after.state)
            if then != to:
                if row.truncated is None and length == self.world.max_steps:
                    return False
                names = {"name": self.world.names[then], "wanted": self.world.names[to]}
                broken = ask("broken_chain", "samples", [True], after.line, **names)
                if not after.loose:
                    raise broken
                self.first_break = self.first_break or broken
                return False
        self.joins += after.loose
        return True

    def _move(
        self, origin: str, action: str, to: str, reward: float, ends: bool
    ) -> tuple[int, int, int, int]:
        """The state, choice, outcome and next state that a row describes."""
        world, state = self.world, self.state(origin)
        name = world.names[state]
        if world.terminal[state]:
            raise bad("terminal_acts", name=name)
        choices = [self.choice(state, action)] if action.strip() else world.choices(state)
        possible = [o for c in choices for o in world.outcomes(c) if world.probability[o] > 0]
        if names_an_ending(to) and not self.naming.has(to):
            to = ""
        if to == FOLLOWS:
            if not self.modelled or len({world.next_state[o] for o in possible}) > 1:
                raise bad("no_next_state")
            fitting = possible
        elif to.strip() or not self.modelled:
            wanted = self.state(to.strip() or END)
            fitting = [o for o in possible if world.next_state[o] == wanted]
            if ends and not fitting:  # Gymnasium names a next state even where ours is `end`
                fitting = [o for o in possible if world.names[world.next_state[o]] == END]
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
