"""The Bellman equation as a linear system, v = r + γ·P·v."""

from collections.abc import Callable

import numpy as np

from td_tui.model.world import Floats, World

MOST_DENSE = 400  # past this, sparse factors repay the time that importing scipy takes


def expected(world: World, by_outcome: Floats) -> Floats:
    """The mean over each choice's outcomes."""
    if len(world.probability) == len(world.action):
        return world.probability * by_outcome
    return np.bincount(world.cause, world.probability * by_outcome).astype(float, copy=False)


def action_values(world: World, gamma: float, values: Floats) -> Floats:
    """q(s, a) = E[R + γ·v(S′) | s, a]."""
    return expected(world, world.reward + (gamma * values)[world.next_state])


def solver(world: World, policy: Floats, discount: float) -> Callable[[Floats], Floats]:
    """The function from a pay-off in each state to x = pay-off + discount·P·x.

    Neither way of solving swaps rows, which keeps a true 0 exactly 0 and tiny values accurate.
    """
    weight = discount * policy[world.cause] * world.probability
    used = weight > 0
    rows, columns, weight = world.origin[used], world.next_state[used], weight[used]
    if world.size <= MOST_DENSE:
        matrix = np.eye(world.size)
        np.subtract.at(matrix, (rows, columns), weight)
        inverse = np.linalg.inv(matrix.T).T
        return lambda payoff: inverse @ payoff

    from scipy import sparse
    from scipy.sparse.linalg import splu

    moves = sparse.csc_array((weight, (rows, columns)), shape=(world.size, world.size))
    factors = splu(
        sparse.eye_array(world.size, format="csc") - moves,
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0,
        options={"SymmetricMode": True},
    )
    return lambda payoff: np.asarray(factors.solve(payoff), dtype=np.float64)


def accumulated(world: World, policy: Floats, discount: float, payoff: Floats) -> Floats:
    """The expected discounted sum of a pay-off that each state gives."""
    try:
        return solver(world, policy, discount)(payoff) + 0.0  # adding 0 turns −0 into 0
    except (np.linalg.LinAlgError, RuntimeError):  # singular to within rounding
        return np.full(world.size, np.nan)


def exactly(values: Floats, scale: Floats | float) -> Floats:
    """With 0 wherever all that is left of terms this large is their rounding."""
    return np.where(np.abs(values) <= 1e-13 * np.abs(scale), 0.0, values)


def evaluate(world: World, policy: Floats, gamma: float) -> Floats:
    reward = world.per_state(np.add, policy * expected(world, world.reward))
    return accumulated(world, policy, gamma, reward)
