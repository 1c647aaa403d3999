"""The app's wiring: keys become named actions, and the terminal's events reach the stage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.geometry import Size

from td_tui.explain.keys import Keys
from td_tui.explain.text import Voice, say
from td_tui.progress import Progress
from td_tui.session.desk import Desk
from td_tui.tui.actions import ACTIONS, editing, running
from td_tui.tui.asking import pick, unless_edits_are_lost
from td_tui.tui.canvas import Canvas
from td_tui.tui.dialogs import Dialog, Palette, Picker
from td_tui.tui.guest import LARGEST_WINDOW, Guest
from td_tui.tui.link import Link
from td_tui.tui.palette import Plain, textual_theme
from td_tui.tui.private import FrugalApp
from td_tui.tui.stage import Stage
from td_tui.tui.typed_ahead import Input
from td_tui.views.lines import left


class TdApp(FrugalApp):
    ENABLE_COMMAND_PALETTE = False  # Textual's own crashes on keys that come quickly
    CSS = """
    /* Reversed rather than coloured, so that it shows with any number of colours, or none. */
    .input--cursor, .input--selection {
        color: $primary; background: $background; text-style: reverse;
    }
    .option-list--option-highlighted { color: $background; background: $primary; text-style: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "act('quit')", priority=True)]

    def __init__(
        self, desk: Desk, keys: Keys | None = None, theme: str = "dark", guest: Guest | None = None
    ) -> None:
        link = Link()
        super().__init__(link)
        self.stage = Stage(desk, keys or Keys(), link, guest)
        self.animation_level = "none"
        for name in ("dark", "light"):
            self.register_theme(textual_theme(name))
        self.theme = theme

    def get_default_screen(self) -> Stage:
        return self.stage

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [Plain(self.no_color)] if Voice.ascii or self.no_color else []

    def on_mount(self) -> None:
        self.set_interval(0.25, editing.Watcher(self.stage).look)

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, in order, so that those typed ahead reach the right dialog."""
        if isinstance(event, events.CursorPosition):
            self.stage.painter.carry_on()
        elif isinstance(event, events.Resize) and self.stage.is_guest:
            size = Size(*map(min, event.size, LARGEST_WINDOW))
            await super().on_event(events.Resize(size, size))
        elif not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c":
            await self._interrupt()
        else:
            await self.stage.typed_ahead.offer(event, self._take)

    async def _take(self, event: Input) -> None:
        stage, screen = self.stage, self.screen if self.screen_stack else None
        if isinstance(event, events.Paste):
            if screen is stage and not stage.desk.editing:
                stage.notice = None
                await unless_edits_are_lost(stage, partial(running.paste, stage, event.text))
            else:
                await super().on_event(event)
        elif screen is stage:
            await self._press(event)
        elif not (isinstance(screen, Dialog) and await screen.take(event.key, event.character)):
            await super().on_event(event)

    async def _interrupt(self) -> None:
        """Quits from anywhere. Over unsaved edits it asks first, and a second one insists."""
        if isinstance(self.screen, Picker) and self.screen.heading == say("editor.lose"):
            self.exit()
        else:
            await self.action_act("quit")

    async def _press(self, event: events.Key) -> None:
        stage = self.stage
        action = stage.keys.action_for(event.key, event.character)
        if stage.desk.editing and action not in editing.PASSED_ON:
            stage.notice = None
            await editing.press(stage, action, event.character)
        elif action:
            await self.action_act(action)

    async def action_act(self, action: str) -> None:
        stage = self.stage
        stage.notice = None
        if action == "palette":
            entries = [
                (
                    f"{left(stage.keys.label(name), 7)}{say(f'keys.does_{name}')}",
                    partial(self.action_act, name),
                )
                for name in stage.keys.of
                if name != action
            ]
            await pick(stage, say("keys.does_palette"), entries, picker=Palette)
        elif action in ACTIONS:
            await ACTIONS[action](stage)
        else:
            stage.command(action)

    def on_canvas_clicked(self, click: Canvas.Clicked) -> None:
        self.stage.order(partial(_clicked, click.state))


def _clicked(state: int, desk: Desk, progress: Progress) -> Desk:
    world = desk.place.scenario.world
    if desk.draft and desk.editing:
        return replace(desk, draft=desk.draft.at(*divmod(state, desk.draft.grid.width)))
    if state < world.size and world.valued[state]:
        return desk.obeying(f"select {world.names[state]}", progress)
    return desk
