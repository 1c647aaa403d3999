"""What acting greedily on some action values is worth."""

import numpy as np

from td_tui.model.equations import evaluate
from td_tui.model.policy import shared_among
from td_tui.model.process import Process
from td_tui.model.reach import trapped, visited
from td_tui.model.world import Floats
from td_tui.problems import BadInput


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
