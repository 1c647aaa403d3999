"""Deciding when to paint, so that a slow link never falls behind. A frame always goes whole."""

from collections.abc import Callable

from td_tui.tui.canvas import Canvas
from td_tui.tui.link import Link
from td_tui.views.drawing.lines import Block


class Painter:
    def __init__(self, canvas: Canvas, link: Link, lines: Callable[[], Block]) -> None:
        self._canvas, self._link, self._lines = canvas, link, lines
        self.is_stale = self._for_a_key = self._waiting = False

    def paint(self, for_a_key: bool) -> None:
        self.is_stale = True
        self._for_a_key |= for_a_key
        self.carry_on()

    def carry_on(self) -> None:
        if not self._canvas.size.area:
            return
        if self.is_stale and self._link.is_clear(self._for_a_key):
            self.is_stale = self._for_a_key = False
            self._canvas.show(self._lines())
        if self.is_stale and not self._waiting:  # in case no answer comes
            self._waiting = True
            self._canvas.set_timer(0.05, self._after_waiting)

    def _after_waiting(self) -> None:
        self._waiting = False
        self.carry_on()
