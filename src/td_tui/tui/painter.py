"""Deciding when to paint, and how much, so that a slow link never falls behind."""

import math
from collections.abc import Callable

from td_tui.tui.canvas import Canvas
from td_tui.tui.link import Link
from td_tui.views.drawing.lines import Block


class Painter:
    def __init__(self, canvas: Canvas, link: Link, lines: Callable[[], Block]) -> None:
        self._canvas, self._link, self._lines = canvas, link, lines
        self._unfinished: Block | None = None  # a frame that is going out in pieces
        self._stale = self._for_a_key = self._in_pieces = self._waiting = False

    def paint(self, for_a_key: bool, in_pieces: bool) -> None:
        """A key's effect overtakes an unfinished frame; the next step of playing waits for it."""
        self._stale, self._in_pieces = True, in_pieces
        self._for_a_key |= for_a_key
        self.carry_on()

    def carry_on(self) -> None:
        if not self._canvas.size.area:
            return
        if (self._stale or self._unfinished) and self._link.is_clear(self._for_a_key):
            lines = self._unfinished
            if lines is None or self._for_a_key:
                lines, self._stale, self._for_a_key = self._lines(), False, False
            allowance = self._link.allowance if self._in_pieces else math.inf
            self._unfinished = None if self._canvas.show(lines, allowance) else lines
        if (self._stale or self._unfinished) and not self._waiting:  # in case no answer comes
            self._waiting = True
            self._canvas.set_timer(0.05, self._after_waiting)

    def _after_waiting(self) -> None:
        self._waiting = False
        self.carry_on()
