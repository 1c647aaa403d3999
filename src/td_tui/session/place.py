"""Where the user is in a run, and how they are looking at it. Commands make new places."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from td_tui.files.checking import Table
from td_tui.files.scenario import Scenario
from td_tui.files.schema import Reward
from td_tui.learning.learner import Learner
from td_tui.learning.records import APPLIED, BATCH, GOES_ON, Memory, Move, Records, Update
from td_tui.learning.run import NO_UPDATES, Run
from td_tui.model.world import Floats, Ints
from td_tui.session.timeline import Moment, Timeline

# How far an update has been opened.
SAMPLE, TARGET, ERROR, WHOLE = range(4)

MOST_COUNTED = 100_000  # sweeps or samples
STEPS, EPISODES = (10**3, 10**7), (10, 10**4)  # the shortest and longest experiments


class Position(NamedTuple):
    step: int
    shown: int = 0  # of the updates that follow the step's move


class Theory(Table):
    """The dials of the theory views."""

    sweeps: Annotated[int, Field(ge=0, le=MOST_COUNTED)] = 0
    samples: Annotated[int, Field(ge=0, le=MOST_COUNTED)] = 0
    follows: bool = False
    bootstraps: bool = False
    guess: Reward | None = None  # None: the TD learner's own initial values
    steps: Annotated[int, Field(ge=STEPS[0], le=STEPS[1])] = 100_000
    episodes: Annotated[int, Field(ge=EPISODES[0], le=EPISODES[1])] = 100
    scroll: int = 0


@dataclass(frozen=True, eq=False)
class Place:
    timeline: Timeline
    moment: Moment
    shown: int = 0
    stage: int = WHOLE
    selected: int | None = None
    follows_selection: bool = False
    focus: int = 0  # the learner whose working is shown in full
    view: str = "main"
    table: str = "estimates"
    sutton_sign: bool = False
    steering: bool = False
    reveal: bool = False
    quiz: bool = False
    theory: Theory = field(default_factory=Theory)

    @classmethod
    def start(cls, scenario: Scenario) -> "Place":
        timeline = Timeline(scenario)
        return cls(timeline, timeline.start)

    @property
    def scenario(self) -> Scenario:
        return self.timeline.scenario

    @property
    def position(self) -> Position:
        return Position(self.moment.step, self.shown)

    @cached_property
    def standings(self) -> tuple["Standing", ...]:
        return tuple(
            Standing(self.scenario, self.moment, index, self.shown, self.stage)
            for index in range(len(self.moment.runs))
        )

    @property
    def lead(self) -> "Standing":
        """The learner whose episodes are counted."""
        return self.standings[0 if self.scenario.shares_experience else self.focus]

    @cached_property
    def featured(self) -> "Standing":
        """The learner whose update this event is: the one in focus, if it has one."""
        in_turn = self.standings[self.focus :] + self.standings[: self.focus]
        return next((one for one in in_turn if one.update), in_turn[0])

    @property
    def state(self) -> int:
        """The selected state, or else the first that an episode can start in."""
        return int(self.scenario.world.starts[0]) if self.selected is None else self.selected


@dataclass(frozen=True, eq=False)
class Standing:
    """One learner as it stands at an event."""

    scenario: Scenario
    moment: Moment
    index: int
    shown: int
    stage: int

    @property
    def run(self) -> Run:
        return self.moment.runs[self.index]

    @property
    def learner(self) -> Learner:
        return self.run.learner

    @property
    def move(self) -> Move | None:
        return self.moment.move(self.index)

    @property
    def stopped(self) -> bool:
        """Whether this step ended or cut its episode."""
        return self.move is not None and self.move.ending != GOES_ON

    @cached_property
    def updates(self) -> Records:
        """This event's updates: one, or with traces several."""
        taken, at_once = self.moment.taken[self.index], self.moment.counts(self.index)[0]
        stop = at_once + self.shown
        return taken.between(stop - 1 if self.shown else 0, stop) if taken and stop else NO_UPDATES

    @cached_property
    def update(self) -> Update | None:
        """The one to work through: with traces, that of the entry just left."""
        updates, move = self.updates, self.move
        if move is None or not len(updates):
            return None
        left = move.choice if self.learner.by_action else move.state
        return Update._make(updates[np.argmax(updates["entry"] == left)].item())

    @property
    def seen(self) -> int:
        """How many of this step's updates are to be seen so far."""
        at_once, later = self.moment.counts(self.index)
        return at_once + min(self.shown, later) - (self.stage < WHOLE) * len(self.updates)

    @cached_property
    def _ahead(self) -> tuple[Memory, Records]:
        """Its memory at this event or a later one, and the updates that lie between."""
        if (taken := self.moment.taken[self.index]) is None:
            return self.run.memory, NO_UPDATES
        page = taken.page(self.seen - 1)
        return page.memory or self.run.memory, page.updates[self.seen - page.first :]

    @cached_property
    def table(self) -> Floats:
        memory, hidden = self._ahead
        return undone(memory.table, hidden)

    @cached_property
    def counts(self) -> Ints:
        """Updates so far, by entry."""
        counts, hidden = self._ahead[0].counts, self._ahead[1]
        if not len(hidden):
            return counts
        entries = hidden["entry"][hidden["fate"] == APPLIED]
        if self.learner.reads == BATCH:  # it counts the steps in its batch
            return counts
        if self.learner.lam is not None and self.update:  # only the entry just left was counted
            entries = np.array([self.update.entry])
        return counts - np.bincount(entries, minlength=len(counts))

    @cached_property
    def values(self) -> Floats:
        return self.run.values(self.table)

    @property
    def truth(self) -> Floats | None:
        return self.scenario.truth(self.learner)

    @cached_property
    def rmse(self) -> float | None:
        return self.scenario.rmse(self.learner, self.values)

    @property
    def pending(self) -> int:
        """Steps that it has seen and not yet learned from."""
        if self.move is None or not (self.learner.waits or self.learner.n > 1):
            return 0
        if self.stopped:
            return sum(self.moment.counts(self.index)) - self.seen
        return self.move.length if self.learner.waits else min(self.move.length, self.learner.n - 1)


def undone(table: Floats, updates: Records) -> Floats:
    """The table before these updates, from their stored old values: subtracting is not exact."""
    if not len(updates):
        return table
    entries, first = np.unique(updates["entry"], return_index=True)
    before = table.copy()
    before[entries] = updates["old"][first]
    return before
