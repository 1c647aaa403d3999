"""A world, a policy and a discount: all that decides the true values."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from td_tui.model import reach
from td_tui.model.equations import accumulated, action_values, evaluate, exactly, expected
from td_tui.model.optimal import optimal_policy
from td_tui.model.policy import uniform
from td_tui.model.world import Flags, Floats, World
from td_tui.problems import bad
from td_tui.progress import Progress, quietly

LONGEST_HORIZON = 10**10  # steps; it leaves the values six true digits


@dataclass(frozen=True, eq=False)
class Process:
    world: World
    policy: Floats
    gamma: float
    _optima: dict[float, "Process"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def values(self) -> Floats:
        values = evaluate(self.world, self.policy, self.gamma)
        return exactly(values, self.mean(self._sizes(values)))

    @cached_property
    def q(self) -> Floats:
        q = action_values(self.world, self.gamma, self.values)
        return exactly(q, expected(self.world, self._sizes(self.values)))

    @cached_property
    def td_target_variance(self) -> Floats:
        """d(s) = E[(R + γ·v(S′) − v(s))²]."""
        return self.target_moments(self.values)[1]

    @cached_property
    def return_variance(self) -> Floats:
        """The solution of σ² = d + γ²·P·σ²."""
        return accumulated(self.world, self.policy, self.gamma**2, self.td_target_variance)

    @cached_property
    def trapped(self) -> Flags:
        return reach.trapped(self.world, self.policy)

    @cached_property
    def hopeless(self) -> Flags:
        """The states from which no action at all leads to an ending."""
        return reach.trapped(self.world, uniform(self.world))

    @cached_property
    def visited(self) -> Flags:
        return reach.visited(self.world, self.policy)

    @cached_property
    def episode_length(self) -> float:
        """The mean number of steps in an episode, at most; infinite if one may never end."""
        world = self.world
        if world.max_steps is not None:
            return world.max_steps
        if (self.trapped & self.visited).any():
            return np.inf
        followed = self.policy * self.visited[world.owner]
        length = accumulated(world, followed, 1.0, self.visited.astype(float))[world.starts].mean()
        return float(length) if length > 0 else np.finfo(float).max

    def check_solvable(self) -> None:
        """Refuse a γ so near 1, or an ending so rare, that rounding would falsify the values."""
        if self.gamma > 1 - 1 / LONGEST_HORIZON:
            horizon = accumulated(self.world, self.policy, self.gamma, np.ones(self.world.size))
            if not ((horizon > 0) & (horizon < LONGEST_HORIZON)).all():
                raise bad("horizon", "gamma", most=LONGEST_HORIZON)

    def mean(self, by_outcome: Floats) -> Floats:
        """The mean over one step from each state."""
        return self.world.per_state(np.add, self.policy * expected(self.world, by_outcome))

    def targets(self, values: Floats) -> Floats:
        """R + γ·v(S′) for each outcome."""
        return self.world.reward + self.gamma * values[self.world.next_state]

    def target_moments(self, values: Floats) -> tuple[Floats, Floats]:
        """The mean and variance, in each state, of a TD target that reads these values."""
        targets = self.targets(values)
        mean = self.mean(targets)
        sizes = self.mean(self._sizes(values))
        apart = exactly(targets - mean[self.world.origin], sizes[self.world.origin])
        return exactly(mean, sizes), self.mean(apart**2)

    def _sizes(self, values: Floats) -> Floats:
        return np.abs(self.world.reward) + self.gamma * np.abs(values)[self.world.next_state]

    def best(self, epsilon: float = 0.0, progress: Progress = quietly) -> "Process":
        """The same world under its best ε-greedy policy."""
        if epsilon not in self._optima:
            policy = optimal_policy(self.world, self.gamma, epsilon, progress)
            self._optima[epsilon] = Process(self.world, policy, self.gamma)
        return self._optima[epsilon]
