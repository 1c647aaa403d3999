"""Batch TD(0): where TD settles if all the steps so far are shown to it again and again."""

from dataclasses import replace

import numpy as np

from td_tui.learning.methods import Target, write
from td_tui.learning.records import Memory, Tape
from td_tui.learning.rules import error
from td_tui.model.equations import accumulated
from td_tui.model.reach import steps_to
from td_tui.model.world import NONE, Floats, World


def refit(world: World, gamma: float, memory: Memory, tape: Tape) -> None:
    """At the limit, each value is its own mean target: v(s) = mean r + γ·mean v(s′).

    That is the Bellman equation of the world as the batch shows it, so the same solver finds it.
    """

    def by_state(by_outcome: Floats) -> Floats:
        return np.bincount(world.origin, by_outcome, world.size).astype(float)

    count, paid, went_on = memory.seen.T
    steps = by_state(count)
    shown = replace(world, probability=went_on / np.maximum(steps, 1)[world.origin])
    reward, every = by_state(paid) / np.maximum(steps, 1), np.ones(len(world.action))
    before = np.nan_to_num(memory.table)
    # Undiscounted, steps that only ever go round in circles settle nowhere in particular.
    anchored = (steps == 0) | (by_state(went_on) < steps) | (gamma < 1)
    adrift = steps_to(shown, every, steps_to(shown, every, anchored) == NONE) != NONE
    values = accumulated(
        shown, every * ~adrift[world.owner], gamma, np.where(steps, reward, before)
    )
    values[adrift] = np.nan
    ahead = by_state(np.where(went_on, shown.probability * values[world.next_state], 0))

    moved = (steps > memory.counts) | ~np.isclose(values, memory.table, 1e-12, 0, equal_nan=True)
    memory.counts[:] = steps
    memory.table[np.isnan(memory.table)] = 0
    for state in np.flatnonzero(moved).tolist():
        target = Target(memory.agent[0]["step"], reward[state], NONE, ahead[state], values[state])
        write(memory, tape, state, target, error(memory.table[state], target.value), 1.0, 1.0)
    memory.table[adrift] = np.nan
    memory.agent["refit_due"] = False
