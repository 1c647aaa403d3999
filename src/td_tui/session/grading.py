"""Finding where a student's numbers first depart from the right ones."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from td_tui.files.answers import Answer
from td_tui.files.scenario import Scenario
from td_tui.learning.learner import Learner
from td_tui.learning.records import APPLIED, CUT, ENDED, REPEAT_VISIT, UPDATE, Update
from td_tui.learning.run import Run
from td_tui.learning.schedule import Schedule
from td_tui.model.process import Process
from td_tui.problems import bad, located
from td_tui.session.headless import MOST_EXPORTED, events
from td_tui.session.place import WHOLE, Position, Standing
from td_tui.session.slips import Figure, likely_slip, right_lines
from td_tui.session.span import Span
from td_tui.session.timeline import Timeline

NEW = 2  # the line of an update that gives its new value


class Spot(NamedTuple):
    """Where an update was made. A Standing holds whole tables, so it is replayed only on need."""

    timeline: Timeline
    position: Position

    def standing(self) -> Standing:
        moment = self.timeline.at(self.position.step)
        return Standing(self.timeline.scenario, moment, 0, self.position.shown, WHOLE)


Event = tuple[Spot, Update]


@dataclass(frozen=True)
class Departure:
    kind: str  # "departs", "extra" or "missed"
    entry: int
    line: int = 0  # in the student's file
    part: int = NEW
    given: str = ""
    right: float = 0.0
    event: Standing | None = None  # the update to show
    is_first: bool = True  # whether the working is known to go wrong at that very update
    slip: str = "unknown"
    others: int = 0


@dataclass(frozen=True)
class Verdict:
    checked: int
    departure: Departure | None = None
    unchecked: int = 0


def _happened(scenario: Scenario, learner: Learner, span: Span | None) -> list[Event]:
    found, timeline = [], Timeline(replace(scenario, learners=(learner,)))
    for standing in events(timeline, span):
        if standing.moment.step > MOST_EXPORTED:
            raise bad("too_much_to_grade", most=MOST_EXPORTED)
        spot = Spot(timeline, Position(standing.moment.step, standing.shown))
        found += [(spot, update) for update in map(Update._make, standing.updates.tolist())]
    return found


def _figure(answer: Answer, part: int) -> Figure:
    with located(line=answer.line):
        return Figure.parse(answer.figures[part])


def _agrees(figure: Figure, right: float) -> bool:
    """Working by hand rounds at every step, so one more unit in the last place is allowed."""
    return figure.fits(right, slack=figure.rounding)


def grade_updates(
    scenario: Scenario,
    learner: Learner,
    span: Span | None,
    answers: Sequence[Answer],
    sutton_sign: bool,
) -> Verdict:
    """Each entry's updates are matched in order, so MC's may be listed in either direction."""
    happened, waiting = _happened(scenario, learner, span), defaultdict[int, deque[Answer]](deque)
    for answer in answers:
        waiting[answer.entry].append(answer)
    applied = [event for event in happened if event[1].fate == APPLIED]
    left, checked = len(answers), 0
    for done, (spot, update) in enumerate(applied):
        if not waiting[update.entry]:
            if left:
                return Verdict(checked, Departure("missed", update.entry, event=spot.standing()))
            return Verdict(checked, unchecked=len(applied) - done)
        answer, left = waiting[update.entry].popleft(), left - 1
        for part in (part for part, figure in enumerate(answer.figures) if figure):
            figure, flip = _figure(answer, part), -1 if part == 1 and sutton_sign else 1
            figure, right = figure._replace(value=flip * figure.value), right_lines(update)[part]
            if not _agrees(figure, right):
                standing = spot.standing()
                slip = likely_slip(standing, update, part, figure)
                wrong = (answer.line, part, answer.figures[part], flip * right)
                return Verdict(
                    checked, Departure("departs", update.entry, *wrong, standing, slip=slip)
                )
            checked += 1
    if extra := min((queue[0] for queue in waiting.values() if queue), default=None):
        repeats = (
            spot.standing()
            for spot, update in happened
            if (update.entry, update.fate) == (extra.entry, REPEAT_VISIT)
        )
        repeat = next(repeats, None)
        return Verdict(
            checked,
            Departure(
                "extra",
                extra.entry,
                extra.line,
                event=repeat,
                slip="visit" if repeat else "unknown",
            ),
        )
    return Verdict(checked)


def grade_values(
    scenario: Scenario, learner: Learner, span: Span | None, answers: Sequence[Answer]
) -> Verdict:
    """If one slip, made throughout, gives the whole table, the place is where it first bites."""
    happened, figures = _happened(scenario, learner, span), [_figure(one, NEW) for one in answers]
    table, last = learner.initial_table(scenario.world), {}
    for index, (_, update) in enumerate(happened):
        if update.fate == APPLIED:
            table[update.entry], last[update.entry] = update.new, index
    pairs = list(zip(answers, figures, strict=True))
    wrong = [(one, figure) for one, figure in pairs if not _agrees(figure, table[one.entry])]
    if not wrong:
        return Verdict(len(answers))
    answer, figure = min(wrong, key=lambda pair: last.get(pair[0].entry, -1))
    found = Departure(
        "departs",
        answer.entry,
        answer.line,
        NEW,
        answer.figures[NEW],
        table[answer.entry],
        others=len(wrong) - 1,
    )
    for slip, run in _slipped_runs(scenario, learner, span):
        departs_at, final = _first_difference(run, happened)
        if departs_at and all(_agrees(figure, final[one.entry]) for one, figure in pairs):
            return Verdict(len(answers), replace(found, event=departs_at.standing(), slip=slip))
    if answer.entry in last:
        spot, update = happened[last[answer.entry]]
        standing = spot.standing()
        slip = likely_slip(standing, update, NEW, figure)
        found = replace(found, event=standing, slip=slip, is_first=slip != "unknown")
    return Verdict(len(answers), found)


def _slipped_runs(
    scenario: Scenario, learner: Learner, span: Span | None
) -> Iterator[tuple[str, Run]]:
    """The same moves, learned from with one slip made at every update."""
    script = scenario.new_run(learner).start().all_moves(*(span.limits if span else ()))
    if not len(script) or learner.batch:
        return
    process, alpha = scenario.process, learner.alpha
    undiscounted = Process(process.world, process.policy, 1.0)
    yield "gamma", Run(undiscounted, learner, 0, script)
    yield "sign", Run(process, replace(learner, alpha=replace(alpha, c=-alpha.c)), 0, script)
    yield "visit", Run(process, replace(learner, first_visit=not learner.first_visit), 0, script)
    yield "alpha", Run(process, replace(learner, alpha=Schedule(1.0)), 0, script)
    yield "count", Run(process, replace(learner, alpha=replace(alpha, k=alpha.k + 1)), 0, script)
    discounted = script.copy()
    discounted["reward"] *= process.gamma
    yield "discounted_reward", Run(process, learner, 0, discounted)
    if not learner.by_action and not isinstance(learner.initial, tuple):
        unended = script.copy()
        unended["ending"][script["ending"] == ENDED] = CUT
        run = Run(process, learner, 0, unended)
        run.memory.table[process.world.terminal] = learner.initial
        yield "terminal", run


def _first_difference(run: Run, happened: list[Event]) -> tuple[Spot | None, np.ndarray]:
    """The first of the right updates that this run makes differently, and its final table."""
    updates = run.start().advance(updates=np.zeros(len(happened) + len(run.script), UPDATE))
    pairs = zip(happened, updates["new"].tolist(), strict=False)
    differing = (spot for (spot, update), new in pairs if not np.isclose(new, update.new))
    return next(differing, None), np.where(_is_terminal(run), 0.0, run.memory.table)


def _is_terminal(run: Run) -> np.ndarray | bool:
    return not run.learner.by_action and run.process.world.terminal
