"""All that a view may draw from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from td_tui.explain.complaints import complaints
from td_tui.explain.keys import Keys
from td_tui.explain.text import say
from td_tui.learning import engine
from td_tui.problems import BadInput
from td_tui.session.desk import Desk
from td_tui.session.lab import Findings, Lab
from td_tui.session.place import Place
from td_tui.views.lines import Block, Line, Span, wrapped

T = TypeVar("T")


class Camera:
    """Remembers where each panel is scrolled to, so that it moves only when it must."""

    def __init__(self) -> None:
        self._firsts: dict[Hashable, int] = {}

    def window(self, panel: Hashable, sights: Sequence[int], count: int, room: int) -> range:
        """Holds the first of `sights`, and the others if it can."""
        room = max(min(room, count), 1)
        first, margin = self._firsts.get(panel, 0), int(room > 3)
        for at in reversed(sights):
            if not first + margin <= at < first + room - margin:
                first = at - room // 2 if room > 2 else min(max(first, at - room + 1), at)
        first = self._firsts[panel] = max(min(first, count - room), 0)
        return range(first, first + room)


@dataclass(frozen=True)
class Frame:
    desk: Desk
    width: int
    height: int
    lab: Lab = field(default_factory=Lab)
    camera: Camera = field(default_factory=Camera)
    keys: Keys = field(default_factory=Keys)

    @property
    def place(self) -> Place:
        return self.desk.place

    @property
    def narrated(self) -> bool:
        return self.desk.on_script

    @property
    def highlight(self) -> list[str]:
        """Names of states, and of lines of the working."""
        return self.desk.narrated.highlight if self.desk.narrated else []

    def sized(self, width: int | None = None, height: int | None = None) -> "Frame":
        width = self.width if width is None else width
        return replace(self, width=width, height=self.height if height is None else height)


View = Callable[[Frame], Block]


def progress_bar(fraction: float, cancel_key: str) -> Line:
    done = round(20 * min(max(fraction, 0), 1))
    doing = say("main.compiling" if engine.is_loading() else "main.working", part=fraction)
    return [
        Span("█" * done, "accent"),
        Span("░" * (20 - done), "rule"),
        Span(f" {doing} "),
        Span(say("main.cancel", key=cancel_key), "dim"),
    ]


def under_way(frame: Frame, findings: Findings[T]) -> Block:
    """Why a job's result is not whole yet; nothing, once it is."""
    if isinstance(findings.error, BadInput):
        return wrapped(" ".join(complaints(findings.error)), frame.width, "warn")
    if findings.cancelled:
        return [[Span(say("main.cancelled_job"), "warn")]]
    return [progress_bar(findings.fraction, frame.keys.label("cancel"))] if findings.running else []
