"""The screen that shows the desk, and runs the work that changes it."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer

from td_tui.explain.complaints import complaints
from td_tui.explain.keys import Keys
from td_tui.explain.text import say
from td_tui.learning import engine
from td_tui.problems import BadInput
from td_tui.progress import Progress
from td_tui.session.desk import Desk
from td_tui.session.lab import BackgroundLab
from td_tui.session.place import Place
from td_tui.tui.canvas import Canvas
from td_tui.tui.guest import Guest
from td_tui.tui.link import Link
from td_tui.tui.painter import Painter
from td_tui.tui.player import Player
from td_tui.tui.runner import Runner, Task
from td_tui.tui.typed_ahead import TypedAhead
from td_tui.views.frame import Camera, Frame, progress_bar
from td_tui.views.lines import Block, wrapped
from td_tui.views.screen import opening_screen, screen

Work = Callable[[Desk, Progress], Desk]


class Order(NamedTuple):
    work: Work
    done: Callable[[], object] | None = None
    refused: Callable[[BadInput], object] | None = None
    saves: bool = False  # so that quitting must wait for it


class Stage(Screen[None]):
    def __init__(self, desk: Desk, keys: Keys, link: Link, guest: Guest | None) -> None:
        super().__init__()
        self.desk, self.keys = desk, keys
        self.is_guest = guest is not None
        self.opening = ""  # the name of what is still being opened, while the desk is a stand-in
        self.typed_ahead = TypedAhead(self)
        self.changed: Callable[[Desk], object] = lambda desk: None
        seconds = guest.seconds if guest else math.inf
        self.canvas, self.player = Canvas(), Player()
        self.painter = Painter(self.canvas, link, self._lines)
        self.lab, self.camera = BackgroundLab(seconds), Camera()
        self.notice: tuple[str, str] | None = None  # its text and style
        self._runner = Runner(seconds)
        self._orders: deque[Order] = deque()
        self._job: Task[Desk] | None = None
        self._beat: Timer | None = None
        self._looking_again = self._told_of_trouble = False

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_canvas_resized(self) -> None:
        self.draw()

    @property
    def place(self) -> Place:
        return self.desk.place

    @property
    def working(self) -> bool:
        return self._job is not None

    @property
    def saving(self) -> bool:
        return any(order.saves for order in self._orders)

    @property
    def playing(self) -> bool:
        return self._beat is not None

    @property
    def settled(self) -> bool:
        """Whether the screen will stay as it is until a key is pressed."""
        return not (self._looking_again or self.playing or self.opening or self.typed_ahead)

    def command(self, text: str, done: Callable[[], object] | None = None) -> None:
        self.order(lambda desk, progress: desk.obeying(text, progress), done)

    def order(
        self,
        work: Work,
        done: Callable[[], object] | None = None,
        refused: Callable[[BadInput], object] | None = None,
        saves: bool = False,
    ) -> None:
        self._orders.append(Order(work, done, refused, saves))
        self._catch_up()
        self.draw()

    def tell(self, text: str, style: str = "accent") -> None:
        self.notice = text, style
        self.draw()

    def complain(self, error: BadInput) -> None:
        self.tell(" ".join(complaints(error)), "warn")

    def cancel(self) -> None:
        self.pause()
        if self._job is not None:
            self._runner.abandon(self._job)
            self._job = None
            self._orders.clear()
            self.typed_ahead.clear()
            said = "main.not_opened" if self.opening else "main.cancelled"
            self.notice, self.opening = (say(said, name=self.opening), "accent"), ""
        else:
            self.lab.cancel()
        self.draw()

    def play(self) -> None:
        self.pause()
        self._beat = self.set_interval(self.player.interval, self._on_beat)

    def pause(self) -> None:
        if self._beat is not None:
            self._beat.stop()
        self._beat = None

    def _on_beat(self) -> None:
        if self._job is None and self.is_active:
            command = self.player.command
            self._orders.append(Order(lambda desk, progress: desk.obeying(command, progress)))
            self._catch_up()
            self.painter.paint(for_a_key=not self.playing, in_pieces=self.playing)

    def _catch_up(self) -> None:
        """Take in finished work and start what waits, without waiting for anything slow."""
        while self._orders:
            self._job = self._job or self._runner.start(partial(self._orders[0].work, self.desk))
            if not self._job.future.done():
                self._look_again_soon()
                return
            future, order, self._job = self._job.future, self._orders.popleft(), None
            try:
                self.desk = future.result()
            except BadInput as error:
                self.pause()
                (order.refused or self.complain)(error)
                continue
            if order.done:
                order.done()
            self.changed(self.desk)
            if self.desk.on_script:
                self._prepare_next_page()
        self.typed_ahead.release()

    def _prepare_next_page(self) -> None:
        """While this page is being read. Its script keeps the result, and a fault can wait."""
        self.set_timer(
            0.02,
            lambda: self.desk.on_script and self._runner.queue(partial(self.desk.obeying, "next")),
        )

    def draw(self) -> None:
        self.painter.paint(for_a_key=True, in_pieces=self.playing)

    def frame(self) -> Frame:
        width, height = self.canvas.size
        return Frame(self.desk, width, height, self.lab, self.camera, self.keys)

    def _lines(self) -> Block:
        frame, status = self.frame(), []
        if engine.trouble() and not self._told_of_trouble:
            self.notice = say("main.uncompiled", reason=engine.trouble()), "warn"
            self._told_of_trouble = self._job is None
        self.lab.is_hurried = frame.narrated
        if self._job is not None or self.opening:
            done = self._job.fraction if self._job else 0.0
            status = [progress_bar(done, self.typed_ahead.cancel_key)]
            if self.opening:
                return opening_screen(frame, self.opening, status[0])
        elif self.notice:
            status = wrapped(self.notice[0], frame.width - 2, self.notice[1])
        lines = screen(frame, status, str(self.player) if self.playing else "")
        if self.lab.end_frame():
            self._look_again_soon()
        return lines

    def _look_again_soon(self) -> None:
        def look_again() -> None:
            self._looking_again = False
            self._catch_up()
            self.draw()

        if not self._looking_again:
            self._looking_again = True
            self.set_timer(0.04 if self.desk.on_script else 0.1, look_again)
