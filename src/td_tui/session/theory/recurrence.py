"""Which states keep being visited for ever, restarts counted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from td_tui.model.policy import uniform
from td_tui.model.process import Process
from td_tui.model.reach import closed_classes
from td_tui.model.world import NONE, Flags
from td_tui.progress import Progress


class Recurrence(NamedTuple):
    surely: Flags
    possibly: Flags  # depending on which trap the agent falls into


def recurrence(process: Process, explores: bool, _: Progress) -> Iterator[Recurrence]:
    """An agent that always explores can go wherever the uniform policy can."""
    if explores:
        process = Process(process.world, uniform(process.world), process.gamma)
    traps = process.trapped & process.visited
    if process.world.max_steps is not None or not traps.any():
        yield Recurrence(process.visited, process.visited)
        return
    classes = np.where(traps, closed_classes(process.world, process.policy), NONE)
    possibly = classes != NONE
    yield Recurrence(possibly & (len(np.unique(classes[possibly])) == 1), possibly)
