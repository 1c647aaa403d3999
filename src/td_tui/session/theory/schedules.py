"""Step-size schedules against one another, on one trajectory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from td_tui.files.scenario import Scenario
from td_tui.learning.run import Run
from td_tui.learning.schedule import RUNNING_MEAN, Schedule
from td_tui.model.process import Process
from td_tui.model.world import Floats, Ints
from td_tui.progress import Progress
from td_tui.session.experiment import Comparison, Entrant, comparing
from td_tui.session.lab import slow
from td_tui.session.span import Span
from td_tui.session.theory.subjects import check_acts, sampling, td_of

DECAYING, CONSTANT = Schedule(1.0, 0.0, 0.7), Schedule(0.1)
RACERS = (DECAYING, CONSTANT, RUNNING_MEAN, Schedule(1.0, 0.0, 2.0))


@slow
def race(scenario: Scenario, steps: int, progress: Progress) -> Iterator[Comparison]:
    scenario, td = sampling(scenario), td_of(scenario)
    entrants = [Entrant(str(alpha), scenario, replace(td, alpha=alpha)) for alpha in RACERS]
    return comparing(entrants, 1, Span(steps, False), progress, logarithmic=True, by_state=False)


@dataclass(frozen=True)
class Drift:
    bonus: float  # added to the reward of every step from the state
    changes_at: int
    steps: Ints
    truth: Floats
    estimates: dict[Schedule, Floats]

    def lag(self, alpha: Schedule) -> float:
        """The mean distance from the new truth, once the reward has changed."""
        after = self.steps > self.changes_at
        return float(np.abs(self.estimates[alpha] - self.truth)[after].mean())


@slow
def drift(scenario: Scenario, state: int, steps: int, progress: Progress) -> Iterator[Drift]:
    """One state's estimate, when leaving it starts to pay more four fifths of the way through."""
    scenario.need_model()
    before, world = scenario.process, scenario.world
    check_acts(before, state)
    bonus = float(np.ptp(world.reward)) or 1.0
    richer = replace(world, reward=world.reward + bonus * (world.origin == state))
    after = Process(richer, before.policy, before.gamma)
    at, changes_at = np.linspace(0, steps, 201).astype(np.int64), steps * 4 // 5
    estimates = {}
    for index, alpha in enumerate((CONSTANT, DECAYING)):
        run = Run(before, replace(td_of(scenario), alpha=alpha), scenario.seed).start()
        run.expect(2 * steps)
        estimates[alpha] = np.empty(len(at))
        for point, step in enumerate(at.tolist()):
            progress((index + step / steps) / 2)
            run.move_to(after if step > changes_at else before)
            run.advance(step)
            estimates[alpha][point] = run.memory.table[state]
    truth = np.where(at > changes_at, after.values[state], before.values[state])
    yield Drift(bonus, changes_at, at, truth, estimates)
