"""Finding where a student's numbers first depart from the right ones."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from td_tui.files.scenario import Scenario
from td_tui.homework.answers.reading import Answer
from td_tui.homework.slips import Figure, likely_slip, right_lines, slipped_run, usual_slips
from td_tui.learning.engine.records import APPLIED, NEVER, REPEAT_VISIT, UPDATE, Records, Update
from td_tui.learning.engine.run import Run
from td_tui.learning.learner import Learner
from td_tui.model.world import NONE, Ints
from td_tui.problems import bad, located
from td_tui.session.headless import MOST_EXPORTED
from td_tui.session.learner_state import WHOLE, LearnerState
from td_tui.session.length import Length
from td_tui.session.timeline import Timeline

NEW = 2  # the line of an update that gives its new value


@dataclass(frozen=True)
class Departure:
    kind: str  # "departs", "extra" or "missed"
    entry: int
    line: int = 0  # in the student's file
    part: int = NEW
    given: str = ""
    right: float = 0.0
    event: LearnerState | None = None  # the update to show
    is_first: bool = True  # whether the working is known to go wrong at that very update
    slip: str = "unknown"
    others: int = 0


@dataclass(frozen=True)
class Verdict:
    checked: int
    departure: Departure | None = None
    unchecked: int = 0


class _Course:
    """One learner's run, with its moves recorded. Its updates are made again on need."""

    def __init__(self, scenario: Scenario, learner: Learner, span: Length | None) -> None:
        self.scenario, self.learner = replace(scenario, learners=(learner,)), learner
        self.start = scenario.new_run(learner).start()
        steps, episodes = span.limits if span else (NEVER, NEVER)
        if episodes == NEVER and min(steps, self.start.last_step) > MOST_EXPORTED:
            raise bad("too_much_to_grade", most=MOST_EXPORTED)
        if span and scenario.episodes is None:
            span.steps(scenario, learner)  # refuses what would never finish
        self.end = self.start.copy()
        self.moves = self.end.all_moves(min(steps, MOST_EXPORTED + 1), episodes)
        if len(self.moves) > MOST_EXPORTED:
            raise bad("too_much_to_grade", most=MOST_EXPORTED)

    def updates(self, run: Run | None = None) -> Iterator[Records]:
        """A stretch at a time, since with traces there may be many millions."""
        return (run or self.start).copy().updates(len(self.moves))

    def applied(self) -> Iterator[Update]:
        for stretch in self.updates():
            yield from map(Update._make, stretch[stretch["fate"] == APPLIED].tolist())

    def learner_state(self, update: Update) -> LearnerState:
        moment = Timeline(self.scenario).at(update.step)
        return LearnerState(self.scenario, moment, 0, moment.shown_at(0, update), WHOLE)


def _figure(answer: Answer, part: int) -> Figure:
    with located(line=answer.line):
        return Figure.parse(answer.figures[part])


def _agrees(figure: Figure, right: float) -> bool:
    """Working by hand rounds at every step, so one more unit in the last place is allowed."""
    return figure.fits(right, slack=figure.rounding)


def grade_updates(
    scenario: Scenario,
    learner: Learner,
    span: Length | None,
    answers: Sequence[Answer],
    sutton_sign: bool,
) -> Verdict:
    """Each entry's updates are matched in order, so MC's may be listed in either direction."""
    course, waiting = _Course(scenario, learner, span), defaultdict[int, deque[Answer]](deque)
    for answer in answers:
        waiting[answer.entry].append(answer)
    left, checked = len(answers), 0
    for update in course.applied():
        if not left:
            made = sum(int((one["fate"] == APPLIED).sum()) for one in course.updates())
            return Verdict(checked, unchecked=made - len(answers))
        if not waiting[update.entry]:
            return Verdict(
                checked, Departure("missed", update.entry, event=course.learner_state(update))
            )
        answer, left = waiting[update.entry].popleft(), left - 1
        for part in (part for part, figure in enumerate(answer.figures) if figure):
            figure, flip = _figure(answer, part), -1 if part == 1 and sutton_sign else 1
            figure, right = figure._replace(value=flip * figure.value), right_lines(update)[part]
            if not _agrees(figure, right):
                learner_state = course.learner_state(update)
                slip = likely_slip(learner_state, update, part, figure)
                wrong = (answer.line, part, answer.figures[part], flip * right)
                return Verdict(
                    checked, Departure("departs", update.entry, *wrong, learner_state, slip=slip)
                )
            checked += 1
    if extra := min((queue[0] for queue in waiting.values() if queue), default=None):
        found = Departure("extra", extra.entry, extra.line)
        for one in course.updates():
            for row in one[(one["entry"] == extra.entry) & (one["fate"] == REPEAT_VISIT)][
                :1
            ].tolist():
                event = course.learner_state(Update._make(row))
                return Verdict(checked, replace(found, event=event, slip="visit"))
        return Verdict(checked, found)
    return Verdict(checked)


def grade_values(
    scenario: Scenario, learner: Learner, span: Length | None, answers: Sequence[Answer]
) -> Verdict:
    """If one slip, made throughout, gives the whole table, the place is where it first bites."""
    course = _Course(scenario, learner, span)
    table, pairs = course.end.memory.estimates, [(one, _figure(one, NEW)) for one in answers]
    wrong = [(one, figure) for one, figure in pairs if not _agrees(figure, table[one.entry])]
    if not wrong:
        return Verdict(len(answers))
    last, order = _last_updates(course)
    answer, figure = min(wrong, key=lambda pair: order[pair[0].entry])
    given, right = answer.figures[NEW], table[answer.entry]
    found = Departure(
        "departs", answer.entry, answer.line, NEW, given, right, others=len(wrong) - 1
    )
    for slip in (
        usual_slips(learner, scenario.gamma) if learner.has_alpha and len(course.moves) else ()
    ):
        run = slipped_run(slip, scenario, learner, course.moves)
        (slipped := run.copy()).advance()
        final = slipped.memory.estimates
        if all(_agrees(figure, final[one.entry]) for one, figure in pairs) and (
            first := _first_difference(course, run)
        ):
            return Verdict(
                len(answers), replace(found, event=course.learner_state(first), slip=slip.name)
            )
    if order[answer.entry] != NONE:
        update = Update._make(last[answer.entry].item())
        learner_state = course.learner_state(update)
        name = likely_slip(learner_state, update, NEW, figure)
        found = replace(found, event=learner_state, slip=name, is_first=name != "unknown")
    return Verdict(len(answers), found)


def _last_updates(course: _Course) -> tuple[Records, Ints]:
    """Each entry's last update, and where that comes among all of them; NONE if it had none."""
    size, done = len(course.end.memory.estimates), 0
    last, order = np.zeros(size, UPDATE), np.full(size, NONE)
    for stretch in course.updates():
        at = np.flatnonzero(stretch["fate"] == APPLIED)
        np.maximum.at(order, stretch["entry"][at], done + at)
        last[order >= done] = stretch[order[order >= done] - done]
        done += len(stretch)
    return last, order


def _first_difference(course: _Course, run: Run) -> Update | None:
    """The first of the right updates that this run makes differently."""
    for right, theirs in zip(course.updates(), course.updates(run), strict=False):
        count = min(len(right), len(theirs))
        for at in np.flatnonzero(~np.isclose(theirs["new"][:count], right["new"][:count]))[:1]:
            return Update._make(right[at].item())
    return None
