"""Playing a run by itself, at a chosen speed."""

from dataclasses import dataclass

from td_tui.explain.text import say

SPEEDS = (1, 2, 4, 8, 16, 30, 100, 1_000, 10_000)
FRAME_RATE = 30  # above this, speeds count steps and skip the events between frames


@dataclass
class Player:
    level: int = 1

    @property
    def speed(self) -> int:
        return SPEEDS[self.level]

    def shift(self, by: int) -> None:
        self.level = min(max(self.level + by, 0), len(SPEEDS) - 1)

    @property
    def interval(self) -> float:
        return 1 / self.speed if self.speed <= FRAME_RATE else 1 / 20

    @property
    def command(self) -> str:
        return "next" if self.speed <= FRAME_RATE else f"forward {self.speed // 20} steps"

    def __str__(self) -> str:
        key = "main.events_a_second" if self.speed <= FRAME_RATE else "main.steps_a_second"
        return say(key, count=self.speed)
