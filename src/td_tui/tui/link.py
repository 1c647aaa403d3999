"""How far behind the terminal is, so that frames are dropped rather than queued.

Each frame ends with a query for the cursor's position. The answer says that it has been drawn.
"""

import math
from collections import deque
from time import monotonic

FRAME_TIME = 0.12  # seconds of the link that one frame may take while playing
SMALLEST_FRAME = 700  # bytes
SILENT_RATE = 6_000  # bytes a second that are sent, while playing, to a terminal that never answers
LOST_AFTER = 4.0  # seconds


class Link:
    def __init__(self) -> None:
        self.answers = False
        self._unanswered: deque[tuple[float, int]] = deque(maxlen=64)  # when, and how many bytes
        self._quickest, self._rate, self._last_answer, self._drained_at = (
            math.inf,
            math.inf,
            0.0,
            0.0,
        )

    def sent(self, size: int) -> None:
        now = monotonic()
        self._unanswered.append((now, size))
        self._drained_at = min(max(self._drained_at, now) + size / SILENT_RATE, now + 1)

    def answered(self) -> None:
        now, self.answers = monotonic(), True
        if self._unanswered:
            when, size = self._unanswered.popleft()
            self._quickest = min(self._quickest, now - when)
            if size >= SMALLEST_FRAME / 2:  # a smaller one tells only of the round trip
                self._rate = size / max(now - max(when + self._quickest, self._last_answer), 1e-4)
        self._last_answer = now

    @property
    def is_awaited(self) -> bool:
        """Whether an answer is on its way."""
        waiting = list(self._unanswered)
        if (
            self.answers
            and waiting
            and monotonic() - max(waiting[-1][0], self._last_answer) > LOST_AFTER
        ):
            self._unanswered.clear()
        return self.answers and bool(self._unanswered)

    def is_clear(self, for_a_key: bool) -> bool:
        if self.answers:
            return not self.is_awaited
        return for_a_key or monotonic() >= self._drained_at

    @property
    def allowance(self) -> float:
        """The bytes that one frame may take while playing."""
        return max((self._rate if self.answers else SILENT_RATE) * FRAME_TIME, SMALLEST_FRAME)
