"""Work that a view asks for and does not wait for."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from td_tui.problems import BadInput, bad
from td_tui.progress import Cancelled, Progress, quietly

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Job = Callable[..., Iterator[T]]  # takes a Progress last, and yields ever better results

KEPT = 12


_SLOW: set[Job[Any]] = set()


def slow(job: F) -> F:
    """Marks a job that is never worth waiting for: the screen is painted before it begins."""
    _SLOW.add(job)
    return job


def within_limits(seconds: float, work: Callable[[Progress], T], progress: Progress) -> T:
    """Work that runs out of time or of memory is refused in words, and the app goes on."""
    deadline = time.monotonic() + seconds

    def report(fraction: float) -> None:
        if time.monotonic() > deadline:
            raise bad("out_of_time", seconds=seconds)
        progress(fraction)

    try:
        return work(report)
    except MemoryError:
        raise bad("out_of_memory") from None


@dataclass
class Findings(Generic[T]):
    result: T | None = None
    fraction: float = 0.0
    running: bool = True
    cancelled: bool = False
    error: Exception | None = None


class Lab:
    """Does each job at once, to its end, and keeps the latest results."""

    def __init__(self) -> None:
        self._findings: dict[Hashable, Findings[Any]] = {}

    def fetch(self, job: Job[T], *arguments: Hashable) -> Findings[T]:
        key = (job, arguments)
        known = self._findings.pop(key, None)
        findings = self._findings[key] = known or Findings()
        if len(self._findings) > KEPT:
            self._findings.pop(next(iter(self._findings))).cancelled = True
        if known is None:
            self._start(findings, job, arguments)
        if findings.error and not isinstance(findings.error, BadInput):
            raise findings.error
        return findings

    def _start(self, findings: Findings[T], job: Job[T], arguments: tuple[Hashable, ...]) -> None:
        try:
            *_, findings.result = job(*arguments, quietly)
        except BadInput as error:
            findings.error = error
        findings.running = False


class BackgroundLab(Lab):
    """Does each job on a thread, and drops those that the screen no longer asks for."""

    PATIENCE = 0.02  # seconds; a quick job is waited for, so that the screen doesn't flicker

    def __init__(self, seconds: float = math.inf) -> None:
        super().__init__()
        self._seconds = seconds
        self._asked: set[Hashable] = set()
        self._drawn_unfinished = False
        self.is_hurried = False  # as when a page is turned: it shows at once, and fills in

    def fetch(self, job: Job[T], *arguments: Hashable) -> Findings[T]:
        self._asked.add((job, arguments))
        findings = replace(super().fetch(job, *arguments))  # as it stands now, for the whole frame
        self._drawn_unfinished |= findings.running and not findings.cancelled
        return findings

    def end_frame(self) -> bool:
        """Whether the frame showed unfinished work, and so must be drawn again."""
        for key, findings in list(self._findings.items()):
            if key not in self._asked and (findings.running or findings.cancelled):
                findings.cancelled = True
                del self._findings[key]
        self._asked.clear()
        unfinished, self._drawn_unfinished = self._drawn_unfinished, False
        return unfinished

    def cancel(self) -> None:
        for findings in self._findings.values():
            findings.cancelled |= findings.running

    def _start(self, findings: Findings[T], job: Job[T], arguments: tuple[Hashable, ...]) -> None:
        later = self.is_hurried or job in _SLOW

        def progress(fraction: float) -> None:
            if findings.cancelled:
                raise Cancelled
            findings.fraction = fraction

        def gather(progress: Progress) -> None:
            for result in job(*arguments, progress):
                findings.result = result

        def work() -> None:
            time.sleep(self.PATIENCE * later)
            try:
                within_limits(self._seconds, gather, progress)
            except Cancelled:
                pass
            except Exception as error:  # `fetch` raises it again, on the screen's own thread
                findings.error = error
            findings.running = False

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        thread.join(self.PATIENCE * (not later))
