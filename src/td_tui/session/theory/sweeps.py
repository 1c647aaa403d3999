"""Iterative policy evaluation: v ← E[R + γ·v(S′)] in every state at once, from v = 0."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from td_tui.model.process import Process
from td_tui.model.world import Floats
from td_tui.progress import Progress


@lru_cache(maxsize=1)
def _latest(process: Process) -> list[tuple[int, Floats]]:
    return []


def swept(process: Process, sweeps: int, progress: Progress) -> Iterator[tuple[Floats, Floats]]:
    """The values before and after this sweep."""
    latest = _latest(process)
    earlier = (known for known in latest if known[0] < sweeps)
    first, values = max(
        earlier, key=lambda known: known[0], default=(0, np.zeros(process.world.size))
    )
    before = values
    for done in range(first, sweeps):
        progress((done - first) / (sweeps - first))
        before, values = values, process.mean(process.targets(values))
        latest[:] = [*latest[-15:], (done + 1, values)]
    yield before, values
