"""How well a learner's agent does, and how good its greedy policy is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from td_tui.learning.records import NEVER
from td_tui.model.equations import evaluate
from td_tui.model.policy import shared_among
from td_tui.model.process import Process
from td_tui.model.reach import trapped, visited
from td_tui.model.world import Floats, Ints
from td_tui.problems import BadInput
from td_tui.progress import Progress
from td_tui.session.span import has_episodes
from td_tui.session.timeline import Moment, Timeline

POINTS = 50


def greedy_worth(process: Process, q: Floats) -> float | None:
    """The exact value at the start of acting greedily on q, with ties shared.

    None if γ is 1 and the policy may never arrive, since its return then has no value.
    """
    world, q = process.world, np.nan_to_num(q, nan=-np.inf)
    policy = shared_among(world, q == world.per_state(np.maximum, q)[world.owner])
    if process.gamma == 1:
        reached = visited(world, policy, cut=False)
        if (trapped(world, policy) & reached).any():
            return None
        policy = policy * reached[world.owner]
    return float(evaluate(world, policy, process.gamma)[world.starts].mean())


def best_worth(process: Process) -> float | None:
    try:
        return float(process.best().values[process.world.starts].mean())
    except BadInput:  # with γ = 1, never ending may pay best
        return None


@dataclass(frozen=True)
class Course:
    """One learner at some points of its run: the ends of episodes, or steps if it has none."""

    at: Ints
    reward: Floats  # the mean for each episode (or step) since the point before
    length: Floats
    worth: Floats  # NaN where the greedy policy never arrives, or there is none
    best: float | None

    @property
    def lately(self) -> float:
        """The mean reward over the later half of the run."""
        half = len(self.reward) // 2
        return (
            float(np.average(self.reward[half:], weights=np.diff(self.at)[half:]))
            if len(self.reward)
            else np.nan
        )


def counts_of(moment: Moment, by_episode: bool) -> tuple[int, ...]:
    return tuple(run.agent.episodes if by_episode else run.agent.step for run in moment.runs)


def courses(
    timeline: Timeline, counts: tuple[int, ...], progress: Progress
) -> Iterator[list[Course]]:
    scenario, found = timeline.scenario, []
    by_episode = has_episodes(scenario)
    has_greedy = [scenario.has_model and one.by_action for one in scenario.learners]
    best = best_worth(scenario.process) if any(has_greedy) else None
    for index, (start, count) in enumerate(zip(timeline.start.runs, counts, strict=True)):
        run, rows = start.copy(), []
        run.expect(timeline.last_mark * len(counts))
        at = np.unique(np.linspace(0, count, POINTS + 1).round()).astype(np.int64)
        for point in at.tolist():
            progress((index + point / max(count, 1)) / len(counts))
            timeline.carry(run, *((NEVER, point) if by_episode else (point, NEVER)))
            worth = greedy_worth(scenario.process, run.memory.table) if has_greedy[index] else None
            rows.append((run.agent.earned, run.agent.step, np.nan if worth is None else worth))
        earned, steps, worths = np.array(rows).T
        found.append(
            Course(at, np.diff(earned) / np.diff(at), np.diff(steps) / np.diff(at), worths, best)
        )
    yield found
