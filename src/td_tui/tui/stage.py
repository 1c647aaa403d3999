"""The screen that shows the desk, and runs the work that changes it."""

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
from td_tui.learning.run import Progress
from td_tui.problems import BadInput
from td_tui.session.desk import Desk
from td_tui.session.lab import BackgroundLab
from td_tui.session.place import Place
from td_tui.tui.canvas import Canvas
from td_tui.tui.link import Link
from td_tui.tui.painter import Painter
from td_tui.tui.player import Player
from td_tui.tui.runner import Runner, Task
from td_tui.views.frame import Camera, Frame, progress_bar
from td_tui.views.lines import Block, wrapped
from td_tui.views.screen import screen

Work = Callable[[Desk, Progress], Desk]


class Order(NamedTuple):
    work: Work
    done: Callable[[], object] | None = None
    refused: Callable[[BadInput], object] | None = None


class Stage(Screen[None]):
    def __init__(self, desk: Desk, keys: Keys, link: Link, is_guest: bool) -> None:
        super().__init__()
        self.desk, self.keys = desk, keys
        self.is_guest = is_guest  # a visitor in a browser, who may not touch this machine's files
        self.changed: Callable[[Desk], object] = lambda desk: None
        self.canvas, self.player = Canvas(), Player()
        self.painter = Painter(self.canvas, link, self._lines)
        self.lab, self.camera = BackgroundLab(), Camera()
        self.notice: tuple[str, str] | None = None  # its text and style
        self._runner = Runner()
        self._orders: deque[Order] = deque()  # keys typed ahead wait their turn
        self._job: Task[Desk] | None = None
        self._beat: Timer | None = None
        self._looking_again = False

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
    def playing(self) -> bool:
        return self._beat is not None

    @property
    def settled(self) -> bool:
        """Whether the screen will stay as it is until a key is pressed."""
        return not (self._looking_again or self.playing)

    def command(self, text: str, done: Callable[[], object] | None = None) -> None:
        self.order(lambda desk, progress: desk.obeying(text, progress), done)

    def order(
        self,
        work: Work,
        done: Callable[[], object] | None = None,
        refused: Callable[[BadInput], object] | None = None,
    ) -> None:
        self._orders.append(Order(work, done, refused))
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
            self.notice = say("main.cancelled"), "accent"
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
            self.changed(self.desk)
            if order.done:
                order.done()
            if self.desk.on_script:
                self._prepare_next_page()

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
        self.lab.is_hurried = frame.narrated
        if self._job is not None:
            status = [progress_bar(self._job.fraction, self.keys.label("cancel"))]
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
