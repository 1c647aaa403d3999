"""Every use of Textual's private API. tests/test_private.py fails if an upgrade breaks one."""

import os
import select
import sys
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import IO

from rich.console import Console, RenderableType
from rich.control import Control
from textual import constants, events
from textual._compositor import ChopsUpdate
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from td_tui.tui.link import Link


class HungUp(events.Event):
    """The terminal has gone."""


class _TightUpdate(ChopsUpdate):
    """Textual repaints from a widget's left edge to the change; this, just the change."""

    def render_segments(self, console: Console) -> str:
        parts = []
        last_row = len(self.chops) - 1  # it says whether we are playing, so it goes first
        for y, first, stop in sorted(self.spans, key=lambda span: span[0] != last_row):
            for end, (x, strip) in zip(self.chop_ends[y], self.chops[y].items(), strict=False):
                begin = max(x, first)
                if strip is not None and begin < min(end, stop):
                    parts.append(Control.move_to(begin, y).segment.text)
                    parts.append(strip.crop(begin - x, min(end, stop) - x).render(console))
        return "".join(parts)


class _Forgiving:
    """An output that can go away without stopping the thread that writes to it."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self.fileno = file, file.fileno

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


def _posix_driver(link: Link) -> type[Driver]:
    from textual.drivers.linux_driver import LinuxDriver

    class PosixDriver(LinuxDriver):
        """Asks the terminal to acknowledge frames, and survives bad bytes and a hang-up."""

        _written, _asks = 0, True

        def start_application_mode(self) -> None:
            self._file, self._asks = _Forgiving(sys.__stderr__), True  # type: ignore[arg-type, assignment]
            super().start_application_mode()  # type: ignore[no-untyped-call]

        def write(self, data: str) -> None:
            self._written += len(data.encode(errors="replace"))
            super().write(data)

        def flush(self) -> None:
            if self._written and self._asks and self._key_thread is not None:
                link.sent(self._written)
                super().write("\x1b[6n")
                self._written = 0

        def stop_application_mode(self) -> None:
            self._asks, deadline = False, time.monotonic() + 0.5
            while link.is_awaited and time.monotonic() < deadline:  # or the shell would get it
                time.sleep(0.005)
            super().stop_application_mode()

        def run_input_thread(self) -> None:
            parser = XTermParser()
            decode = getincrementaldecoder(sys.stdin.encoding)(errors="replace").decode
            while not self.exit_event.is_set():
                messages = []
                if select.select([self.fileno], [], [], 0.1)[0]:
                    data = b""
                    with suppress(OSError):
                        data = os.read(self.fileno, 4096)
                    if not data:
                        link.answers = False
                        self.process_message(HungUp())
                        return
                    messages = list(parser.feed(text)) if (text := decode(data)) else []
                for message in (*messages, *parser.tick()):
                    if isinstance(message, events.CursorPosition):
                        link.answered()
                    self.process_message(message)

    return PosixDriver


class FrugalApp(App[None]):
    def __init__(self, link: Link) -> None:
        is_ours = os.name == "posix" and not constants.DRIVER
        super().__init__(driver_class=_posix_driver(link) if is_ours else None)

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        if isinstance(renderable, ChopsUpdate):
            renderable = _TightUpdate(renderable.chops, renderable.spans, renderable.chop_ends)
        super()._display(screen, renderable)
