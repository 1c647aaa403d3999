"""The usual slips in working out an update, and which of them explains a wrong number."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from td_tui.files.cells import plain
from td_tui.files.scenario import Scenario
from td_tui.learning.engine.records import ENDED, Records, Update
from td_tui.learning.engine.run import Run
from td_tui.learning.learner import Learner
from td_tui.learning.schedule import Schedule
from td_tui.learning.update import backed_up, error, updated
from td_tui.model.process import Process
from td_tui.problems import bad
from td_tui.session.cursor import Cursor
from td_tui.session.learner_state import LearnerState


class Figure(NamedTuple):
    """A number as someone wrote it."""

    value: float
    rounding: float  # how far off its last digit lets it be

    @classmethod
    def parse(cls, typed: str) -> "Figure":
        text = plain(typed).replace("。", ".").replace(",", ".").replace(" ", "")
        match = re.fullmatch(
            r"[-+]?(?=\.?\d)\d*\.?(\d*)(?:e([-+]?\d{1,2})|(/0*[1-9]\d*))?", text, re.A | re.I
        )
        if not match or len(text) > 60 or (match[3] and "." in text):
            raise bad("needs_number", given=repr(typed))
        decimals = len(match[1]) - int(match[2] or 0)
        # 3 or 0.5 is more likely meant exactly than as a rounding of 2.6 or 0.46.
        return cls(float(Fraction(text)), 0.5 * 10.0 ** -max(decimals, 2))

    def fits(self, value: float, slack: float = 0.0) -> bool:
        return abs(self.value - value) <= self.rounding + slack + 1e-9 * abs(value)


Lines = tuple[float, float, float]  # the target, the error in Zhao's sign, and the new value


def right_lines(update: Update) -> Lines:
    return update.target, update.error, update.new


class Slip(NamedTuple):
    """A mistake in the rule, which can be made in one update or all through a run."""

    name: str
    gamma: float | None = None  # in place of the scenario's
    reward_scale: float = 1.0
    alpha: Schedule | None = None
    flips_sign: bool = False
    ending_worth: float = 0.0
    swaps_visits: bool = False


def usual_slips(learner: Learner, gamma: float) -> Iterator[Slip]:
    alpha = learner.alpha
    yield Slip("sign", flips_sign=True)
    yield Slip("gamma", gamma=1.0)
    if "visits" in learner.method.settings:
        yield Slip("visit", swaps_visits=True)
    elif not isinstance(learner.initial, tuple):
        yield Slip("terminal", ending_worth=learner.initial)
    yield Slip("discounted_reward", reward_scale=gamma)
    yield Slip("alpha", alpha=Schedule(1.0))
    for off in (1, -1) if alpha.p else ():
        if alpha.k + off > -1:
            yield Slip("count", alpha=replace(alpha, k=alpha.k + off))


def slipped_run(slip: Slip, scenario: Scenario, learner: Learner, moves: Records) -> Run:
    """The same moves, learned from with this slip at every update."""
    world, moves, alpha = scenario.world, moves.copy(), slip.alpha or learner.alpha
    alpha = replace(alpha, c=-alpha.c) if slip.flips_sign else alpha
    learner = replace(learner, alpha=alpha, first_visit=learner.first_visit != slip.swaps_visits)
    moves["reward"] *= slip.reward_scale
    moves["reward"][moves["ending"] == ENDED] += scenario.gamma * slip.ending_worth
    process = Process(world, scenario.process.policy, slip.gamma or scenario.gamma)
    return Run(process, learner, scenario.seed, moves).start()


def _slipped_lines(learner_state: LearnerState, update: Update) -> Iterator[tuple[str, Lines]]:
    """The lines that each slip leads to, if it is made in this update alone."""
    learner, gamma = learner_state.learner, learner_state.scenario.gamma
    taken, own = (
        learner_state.moment.taken[learner_state.index],
        range(update.entry, update.entry + 1),
    )
    assert taken is not None
    has_ended = learner.method.bootstraps and taken.move.ending == ENDED
    slips = [*usual_slips(learner, gamma)]
    slips += [Slip("terminal", ending_worth=one) for one in (update.old, taken.move.reward)]
    if learner.alpha.p and update.n > 1:
        slips.append(Slip("count", alpha=Schedule(learner.alpha.at(update.n - 1))))
    for slip in slips:
        targets = [update.target + gamma * slip.ending_worth * has_ended]
        if slip.swaps_visits:
            targets = taken.latest(taken.count, own, 1_000)["target"].tolist()
        elif learner.n == 1 and (slip.gamma or slip.reward_scale != 1):
            targets = [
                backed_up(slip.reward_scale * update.reward, slip.gamma or gamma, update.ahead)
            ]
        step = (slip.alpha.at(max(update.n, 1)) if slip.alpha else update.alpha) * update.trace
        for target in targets:
            delta = error(update.old, target) * (-1 if slip.flips_sign else 1)
            yield slip.name, (target, delta, updated(update.old, step, delta))


def likely_slip(learner_state: LearnerState, update: Update, line: int, figure: Figure) -> str:
    """The name of the slip that gives this figure on this line, or "unknown"."""
    right = right_lines(update)[line]
    explained = (
        name
        for name, lines in _slipped_lines(learner_state, update)
        if figure.fits(lines[line], _slack(update, line)) and not math.isclose(lines[line], right)
    )
    return next(explained, "unknown")


def _slack(update: Update, line: int) -> float:
    """What working from the screen's rounded numbers can add to an answer's own rounding."""
    return min(0.01, abs(update.new - update.old) / 10 if line == 2 else abs(update.error) / 10)


def is_right(update: Update, line: int, figure: Figure) -> bool:
    right = right_lines(update)[line]
    if line == 2 and abs(figure.value - update.old) < abs(figure.value - right):
        return math.isclose(update.old, right)  # so few digits that they show no update at all
    return figure.fits(right, _slack(update, line))


def check_answer(cursor: Cursor, typed: str) -> None:
    learner_state, line, figure = cursor.featured, cursor.lines_open, Figure.parse(typed)
    assert learner_state.update is not None
    if line == 1 and cursor.sutton_sign:
        figure = figure._replace(value=-figure.value)
    if not is_right(learner_state.update, line, figure):
        raise bad(
            "wrong_answer", slip=likely_slip(learner_state, learner_state.update, line, figure)
        )
