"""The usual slips in working out an update, and which of them explains a wrong number."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from td_tui.files.cells import plain
from td_tui.learning.records import ENDED, Update
from td_tui.learning.rules import error, updated
from td_tui.problems import bad
from td_tui.session.place import Place, Standing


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


def slips(standing: Standing, update: Update) -> Iterator[tuple[str, Lines]]:
    """Each slip that could be made here, with the lines that it leads to."""
    learner, move, gamma = standing.learner, standing.move, standing.scenario.gamma
    assert move is not None
    step = update.alpha * update.trace

    def towards(target: float, step: float = step) -> Lines:
        return (
            target,
            error(update.old, target),
            updated(update.old, step, error(update.old, target)),
        )

    yield "sign", (update.target, -update.error, updated(update.old, step, -update.error))
    if learner.n == 1:
        yield "gamma", towards(update.reward + update.ahead)
    if learner.is_mc:
        taken, own = standing.moment.taken[standing.index], range(update.entry, update.entry + 1)
        assert taken is not None
        for other in taken.latest(taken.count, own, 1_000)["target"].tolist():
            yield "visit", towards(other)
    elif move.ending == ENDED:
        guessed = update.old if isinstance(learner.initial, tuple) else learner.initial
        for worth in (guessed, update.old, move.reward):
            yield "terminal", towards(update.target + gamma * worth)
    if learner.n == 1:
        yield "discounted_reward", towards(gamma * (update.reward + update.ahead))
    yield "alpha", towards(update.target, 1.0)
    for n in {max(update.n - 1, 1), update.n + 1}:
        yield "count", towards(update.target, learner.alpha.at(n) * update.trace)


def likely_slip(standing: Standing, update: Update, line: int, figure: Figure) -> str:
    """The name of the slip that gives this figure on this line, or "unknown"."""
    right = right_lines(update)[line]
    explained = (
        name
        for name, lines in slips(standing, update)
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


def check_answer(place: Place, typed: str) -> None:
    standing, line, figure = place.featured, place.stage, Figure.parse(typed)
    assert standing.update is not None
    if line == 1 and place.sutton_sign:
        figure = figure._replace(value=-figure.value)
    if not is_right(standing.update, line, figure):
        raise bad("wrong_answer", slip=likely_slip(standing, standing.update, line, figure))
