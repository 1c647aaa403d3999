"""The screen that shows a place, and runs the work that leads to the next one."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer

from td_tui.explain.complaints import complaints
from td_tui.explain.keys import Keys
from td_tui.explain.text import say
from td_tui.learning.run import Progress
from td_tui.problems import BadInput
from td_tui.session.commands import perform
from td_tui.session.lab import BackgroundLab
from td_tui.session.place import Place
from td_tui.tui.canvas import Canvas
from td_tui.tui.player import Player
from td_tui.tui.runner import Runner, Task
from td_tui.views.frame import Camera, Frame, progress_bar
from td_tui.views.lines import Block, wrapped
from td_tui.views.screen import screen


class Order(NamedTuple):
    work: Callable[[Place, Progress], Place]
    refused: Callable[[BadInput], object] | None = None
    done: Callable[[], object] | None = None


class Stage(Screen[None]):
    def __init__(self, place: Place, keys: Keys) -> None:
        super().__init__()
        self.place, self.keys = place, keys
        self.canvas, self.player = Canvas(), Player()
        self.lab, self.camera = BackgroundLab(), Camera()
        self.notice: tuple[str, str] | None = None  # its text and style
        self._runner = Runner()
        self._orders: deque[Order] = deque()  # keys typed ahead wait their turn
        self._job: Task[Place] | None = None
        self._beat: Timer | None = None
        self._looking_again = False

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_canvas_resized(self) -> None:
        self.draw()

    def on_canvas_clicked(self, click: Canvas.Clicked) -> None:
        world = self.place.scenario.world
        if world.valued[click.state]:
            self.command(f"select {world.names[click.state]}")

    @property
    def working(self) -> bool:
        return self._job is not None

    @property
    def settled(self) -> bool:
        """Whether the screen will stay as it is until a key is pressed."""
        return not self._looking_again and not self.playing

    @property
    def playing(self) -> bool:
        return self._beat is not None

    def command(self, text: str, done: Callable[[], object] | None = None) -> None:
        self.order(Order(lambda place, progress: perform(place, text, progress), done=done))

    def order(self, order: Order) -> None:
        self._orders.append(order)
        self._catch_up()

    def tell(self, text: str, style: str = "accent") -> None:
        self.notice = text, style
        self.draw()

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
            self.command(self.player.command)

    def _catch_up(self) -> None:
        """Take in finished work and start what waits, without waiting for anything slow."""
        while self._orders:
            if self._job is None:
                work, place = self._orders[0].work, self.place
                self._job = self._runner.start(lambda progress: work(place, progress))  # noqa: B023
            if not self._job.future.done():
                break
            future, order, self._job = self._job.future, self._orders.popleft(), None
            try:
                self.place = future.result()
                if order.done:
                    order.done()
            except BadInput as error:
                self.pause()
                if order.refused:
                    order.refused(error)
                else:
                    self.notice = " ".join(complaints(error)), "warn"
        self.draw()

    def draw(self) -> None:
        width, height = self.canvas.size
        if not width:
            return
        frame = Frame(self.place, width, height, self.lab, self.camera, self.keys)
        offered = ("pause", "speed") if self.playing else ()
        self.canvas.show(
            screen(frame, self._status(width - 2), offered=offered, speed=str(self.player))
        )
        if (self.lab.end_frame() or self.working) and not self._looking_again:
            self._looking_again = True
            self.set_timer(0.1, self._look_again)

    def _look_again(self) -> None:
        self._looking_again = False
        self._catch_up()

    def _status(self, width: int) -> Block:
        if self._job is not None:
            return [progress_bar(self._job.fraction, self.keys.label("cancel"))]
        return wrapped(self.notice[0], width, self.notice[1]) if self.notice else []
