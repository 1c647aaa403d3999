"""How far behind the terminal is, so that frames are dropped rather than queued.

Each frame ends with a query for the cursor's position. The answer says that it has been drawn.
"""

from collections import deque
from time import monotonic

SILENT_RATE = 6_000  # bytes a second that are sent, while playing, to a terminal that never answers
LOST_AFTER = 4.0  # seconds


class Link:
    def __init__(self) -> None:
        self.answers = False
        self._unanswered: deque[float] = deque(maxlen=64)  # when each frame was sent
        self._last_answer = self._drained_at = 0.0

    def sent(self, size: int) -> None:
        now = monotonic()
        self._unanswered.append(now)
        self._drained_at = min(max(self._drained_at, now) + size / SILENT_RATE, now + 1)

    def answered(self) -> None:
        self._last_answer, self.answers = monotonic(), True
        if self._unanswered:
            self._unanswered.popleft()

    @property
    def is_awaited(self) -> bool:
        """Whether an answer is on its way."""
        waiting = list(self._unanswered)
        if (
            self.answers
            and waiting
            and monotonic() - max(waiting[-1], self._last_answer) > LOST_AFTER
        ):
            self._unanswered.clear()
        return self.answers and bool(self._unanswered)

    def is_clear(self, for_a_key: bool) -> bool:
        if self.answers:
            return not self.is_awaited
        return for_a_key or monotonic() >= self._drained_at
