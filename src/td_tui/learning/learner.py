"""A learner's settings, and what follows from them."""

from dataclasses import dataclass

import numpy as np

from td_tui.learning.records import BATCH, MAX, MEAN, NEVER, NOTHING, SAMPLED, STATE, Records, Rule
from td_tui.learning.schedule import Schedule
from td_tui.model.policy import greedy_value
from td_tui.model.process import Process
from td_tui.model.world import Floats, World
from td_tui.progress import Progress, quietly

# For each method: what its target reads, and whether it learns action values.
METHODS = {
    "td": (STATE, False),
    "mc": (NOTHING, False),
    "sarsa": (SAMPLED, True),
    "expected-sarsa": (MEAN, True),
    "q-learning": (MAX, True),
    "mc-q": (NOTHING, True),
}


@dataclass(frozen=True)
class Learner:
    name: str
    method: str
    alpha: Schedule
    initial: float | tuple[tuple[int, float], ...] = 0.0  # for every state, or (state, value) pairs
    first_visit: bool = True
    n: int = 1
    lam: float | None = None
    replacing: bool = False
    explore: Schedule | None = None
    batch: bool = False
    initial_q: tuple[tuple[int, float], ...] = ()  # (choice, value) pairs, laid over `initial`

    @property
    def reads(self) -> int:
        return BATCH if self.batch and self.method == "td" else METHODS[self.method][0]

    @property
    def by_action(self) -> bool:
        return METHODS[self.method][1]

    @property
    def waits(self) -> bool:
        """Whether it learns only once an episode stops."""
        return self.reads in (NOTHING, BATCH)

    @property
    def is_one_step(self) -> bool:
        """Whether a single step, with nothing before or after it, gives a whole target."""
        return not self.is_mc and self.n == 1 and not self.lam

    @property
    def is_mc(self) -> bool:
        return self.reads == NOTHING

    @property
    def is_td0(self) -> bool:
        return self.reads == STATE and self.n == 1 and self.lam is None

    @property
    def effort(self) -> int:
        """Roughly how many TD(0) steps one of its steps costs."""
        return 10 if self.lam else 1 + self.n // 8

    def rule(self, process: Process) -> Rule:
        return Rule(
            reads=self.reads,
            by_action=self.by_action,
            alpha=self.alpha.terms,
            explores=self.explore is not None,
            epsilon=(self.explore or Schedule(0.0)).terms,
            first_visit=self.first_visit,
            n=self.n,
            traced=self.lam is not None,
            decay=process.gamma * (self.lam or 0.0),
            replacing=self.replacing,
            episodic=process.world.has_episodes,
            window=NEVER if self.is_mc else self.n,
        )

    def initial_table(self, world: World) -> Floats:
        values = np.zeros(world.size)
        if isinstance(self.initial, tuple):
            for state, value in self.initial:
                values[state] = value
        else:
            values[world.acting] = self.initial
        values[world.terminal] = 0.0
        table = values[world.owner] if self.by_action else values
        for choice, value in self.initial_q:
            table[choice] = value
        return table

    def entries(self, world: World, state: int) -> range:
        return world.choices(state) if self.by_action else range(state, state + 1)

    def state_of(self, world: World, entry: int) -> int:
        return int(world.owner[entry]) if self.by_action else entry

    def aim(self, process: Process, progress: Progress = quietly) -> Process:
        """The process whose values this learner is measured against."""
        epsilon = self.aims_at_epsilon
        return process if epsilon is None else process.best(epsilon, progress)

    @property
    def aims_at_epsilon(self) -> float | None:
        """The ε of the best ε-greedy policy that it seeks; None if it evaluates a given one."""
        if self.reads == MAX:
            return 0.0
        if self.explore is None:
            return None
        return self.explore.c if self.explore.constant else 0.0

    def epsilon(self, world: World, agents: Records) -> Floats:
        """The ε that each agent explores with now."""
        schedule = self.explore or Schedule(0.0)
        n = agents["episodes" if world.has_episodes else "step"] + 1
        return np.asarray(schedule.c * schedule.r**n / (n + schedule.k) ** schedule.p)

    def state_values(self, process: Process, tables: Floats, agents: Records) -> Floats:
        """v for each of some tables: max q for Q-learning, else q's mean under its policy."""
        world = process.world
        if not self.by_action:
            return tables
        with np.errstate(all="ignore"):
            if self.reads == MAX:
                return greedy_value(world, tables)
            if self.explore is not None:
                return greedy_value(world, tables, self.epsilon(world, agents)[..., None])
            return world.per_state(np.add, tables * process.policy)


def root_mean_square(world: World, errors: Floats) -> Floats:
    """Over the non-terminal states, along the last axis. Every other state's error is 0."""
    with np.errstate(all="ignore"):
        return np.asarray(np.sqrt(np.einsum("...s,...s", errors, errors) / len(world.acting)))
