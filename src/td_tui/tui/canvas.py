"""A widget that shows full-width lines of styled text, and repaints only the spans that changed."""

import math
from dataclasses import dataclass
from functools import lru_cache

from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from td_tui.explain.text import VOICE, harmless
from td_tui.model.world import NONE
from td_tui.tui.colours import depth_of, style_of
from td_tui.views.drawing.lines import Block, Line, Span, cell_len, fit, placed

BYTES_A_CELL = 6  # about, with its share of the colours


class Canvas(Widget):
    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        state: int

    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.lines: Block = []
        self._strips: dict[int, Strip] = {}
        self._look: tuple[object, ...] = ()

    def show(self, lines: Block, allowance: float = math.inf) -> bool:
        """Paint about `allowance` bytes of what differs. Says whether that was all of it."""
        look = (self.app.theme, VOICE.language, self.size, len(lines))
        if look != self._look:
            self._look, self.lines = look, list(lines)
            self._strips.clear()
            self.refresh()
            return True
        regions: list[Region] = []
        for y in (len(lines) - 1, *range(len(lines) - 1)):  # the key line first
            if self.lines[y] != lines[y] and allowance > 0:
                changed = _changes(self.lines[y], lines[y])
                regions += (Region(first, y, stop - first, 1) for first, stop in changed)
                allowance -= sum(BYTES_A_CELL * (stop - first + 2) for first, stop in changed)
                self.lines[y] = lines[y]
                self._strips.pop(y, None)
        if regions:
            self.refresh(*regions)
        return allowance > 0 or self.lines == lines

    def render_lines(self, crop: Region) -> list[Strip]:
        """The lines are final as they stand, so Textual's borders and filters are passed by."""
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            line = fit(self.lines[y] if y < len(self.lines) else [], self.size.width)
            look = self.app.theme, depth_of(self.app), (VOICE.language, VOICE.ascii)
            self._strips[y] = Strip([_segment(span, *look) for span in line], self.size.width)
        return self._strips[y]

    def on_resize(self) -> None:
        self._strips.clear()
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        for x, span in placed(self.lines[event.y] if event.y < len(self.lines) else []):
            if x <= event.x < x + cell_len(span.text) and span.state != NONE:
                self.post_message(self.Clicked(span.state))


@lru_cache(maxsize=4096)
def _segment(span: Span, theme: str, depth: str | None, voice: object) -> Segment:
    return Segment(harmless(span.text), style_of(span.style, theme, depth))


def _changes(old: Line, new: Line) -> list[list[int]]:
    """Where each changed stretch begins and stops."""
    before, stretches = dict(placed(old)), list[list[int]]()
    for x, span in placed(new):
        if (was := before.get(x)) == span:
            continue
        first, stop = x, x + cell_len(span.text)
        if was and was.style == span.style:
            first += cell_len(span.text[: _shared(was.text, span.text)])
            if cell_len(was.text) == stop - x:
                stop -= cell_len(span.text[::-1][: _shared(was.text[::-1], span.text[::-1])])
        if stretches and first == stretches[-1][1]:
            stretches[-1][1] = max(stop, stretches[-1][1])
        elif first < stop:
            stretches.append([first, stop])
    return stretches


def _shared(first: str, second: str) -> int:
    """How many characters two texts begin with in common."""
    differing = (
        at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other
    )
    return next(differing, min(len(first), len(second)))
