"""Running commands off the screen's thread, one at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from td_tui.progress import Cancelled, Progress
from td_tui.session.lab import within_limits

T = TypeVar("T")

PATIENCE = 0.1  # seconds; anything quicker is never shown as work in progress


@dataclass
class Task(Generic[T]):
    work: Callable[[Progress], T]
    future: Future[T] = field(default_factory=Future)
    fraction: float = 0.0
    cancelled: bool = False

    def progress(self, fraction: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = fraction


class Runner:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._queue: SimpleQueue[Task[Any]] | None = None

    def queue(self, work: Callable[[Progress], T]) -> Task[T]:
        if self._queue is None:
            self._queue = SimpleQueue()
            # A daemon, so that quitting never waits for a solve or a compile.
            threading.Thread(target=_serve, args=(self._queue,), daemon=True).start()
        task = Task(partial(within_limits, self._seconds, work))
        self._queue.put(task)
        return task

    def start(self, work: Callable[[Progress], T]) -> Task[T]:
        """Begin the work, and wait just long enough for a quick one to finish."""
        task = self.queue(work)
        wait([task.future], PATIENCE)
        return task

    def abandon(self, task: Task[Any]) -> None:
        """Solves and compiles cannot be stopped midway, so later work gets a new thread."""
        task.cancelled = True
        self._queue = None


def _serve(queue: SimpleQueue[Task[Any]]) -> None:
    while True:
        task = queue.get()
        try:
            with suppress(Cancelled):
                task.future.set_result(task.work(task.progress))
        except Exception as error:
            task.future.set_exception(error)
        if task.cancelled:
            return
