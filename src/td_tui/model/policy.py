"""A policy is one probability for each of a world's choices."""

from collections.abc import Iterable

import numpy as np

from td_tui.model.world import Flags, Floats, World
from td_tui.problems import bad


def shared_among(world: World, chosen: Flags) -> Floats:
    """Each state's chosen actions, equally likely."""
    return chosen / world.per_state(np.add, chosen)[..., world.owner]


def uniform(world: World) -> Floats:
    return shared_among(world, np.ones(len(world.action), dtype=bool))


def softened(world: World, policy: Floats, epsilon: float) -> Floats:
    """The policy with ε spread evenly over each state's actions."""
    return (1 - epsilon) * policy + epsilon * uniform(world)


def greedy_value(world: World, q: Floats, epsilon: float | Floats = 0.0) -> Floats:
    """The mean of q under its own ε-greedy policy: (1 − ε)·max q + ε·mean q."""
    best = world.per_state(np.maximum, q)
    if not np.any(epsilon):
        return best
    return (1 - epsilon) * best + epsilon * world.per_state(np.add, q * uniform(world))


def check_total(probabilities: Iterable[float], key: str) -> None:
    total = sum(probabilities)
    if abs(total - 1) > 1e-6:
        raise bad("not_one", key, total=f"{total:.8g}")
