"""Step sizes of the form c/(n+k)^p."""

import re
from dataclasses import dataclass

import numpy as np

from td_tui.learning.rules import step_size
from td_tui.problems import bad

_NUMBER = r"(\d+\.?\d*(?:e[-+]?\d+)?|\.\d+)"
_FORMULA = re.compile(rf"{_NUMBER}/(?:n|\(n\+{_NUMBER}\))(?:\^{_NUMBER})?", re.ASCII)
STEEPEST = 10.0


@dataclass(frozen=True)
class Schedule:
    c: float
    k: float = 0.0
    p: float = 0.0

    @classmethod
    def parse(cls, given: float | str, zero_allowed: bool = False) -> "Schedule":
        text = "".join(str(given).lower().split()).replace("**", "^").replace("²", "^2")
        if formula := _FORMULA.fullmatch(text):
            c, k, p = formula.groups()
            schedule = cls(float(c), float(k or 0), float(p or 1))
        elif re.fullmatch(rf"-?{_NUMBER}", text, re.ASCII):
            schedule = cls(float(text))
        else:
            raise bad("schedule", given=given)
        if schedule.p > STEEPEST or schedule.k > 1e15:
            raise bad("schedule_extreme", most=STEEPEST)
        first = schedule.at(1)
        if not (0 < first <= 1 or (zero_allowed and schedule.c == 0)):
            raise bad("chance_range" if zero_allowed else "alpha_range", first=f"{first:g}")
        return schedule

    def __str__(self) -> str:
        if self.constant:
            return f"{self.c:.12g}"
        base = f"(n+{self.k:.12g})" if self.k else "n"
        return f"{self.c:.12g}/{base}" + ("" if self.p == 1 else f"^{self.p:.12g}")

    def at(self, n: int) -> float:
        return step_size(self.c, self.k, self.p, n)

    @property
    def constant(self) -> bool:
        return self.p == 0

    @property
    def sum_diverges(self) -> bool:
        """Σα = ∞."""
        return self.p <= 1

    @property
    def squares_converge(self) -> bool:
        """Σα² < ∞."""
        return self.p > 0.5

    def total(self, n: int, power: int = 1) -> float:
        """Σα^power over the first n updates."""
        added = min(n, 2_000)
        p = self.p * power
        total = float(np.sum((np.arange(1, added + 1) + self.k) ** -p))
        if n > added:  # the terms are so level by now that the integral is right to nine digits
            low = added + self.k + 0.5
            span = np.log1p((n - added) / low)
            total += span if p == 1 else low ** (1 - p) * np.expm1((1 - p) * span) / (1 - p)
        return float(self.c**power * total)


RUNNING_MEAN = Schedule(1.0, 0.0, 1.0)  # 1/n
