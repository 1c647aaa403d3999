"""The app's wiring: keys become named actions, and the terminal's events reach the stage."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.filter import LineFilter

from td_tui.explain.keys import Keys
from td_tui.explain.text import Voice, say
from td_tui.session.desk import Desk
from td_tui.tui.actions import ACTIONS, editing, running
from td_tui.tui.canvas import Canvas
from td_tui.tui.commands import provider_for
from td_tui.tui.dialogs import Dialog, Picker
from td_tui.tui.link import Link
from td_tui.tui.palette import Plain, textual_theme
from td_tui.tui.private import FrugalApp
from td_tui.tui.stage import Stage

# A presentation remote has only these, so they work in lists too.
_LIST_MOVES = {"up": -1, "down": 1, "pageup": -1, "pagedown": 1}


class TdApp(FrugalApp):
    ENABLE_COMMAND_PALETTE = False  # it is opened as one of our own actions
    CSS = """
    CommandPalette SearchIcon { display: none; }
    CommandPalette CommandList > .option-list--option-highlighted { text-style: reverse; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "act('quit')", priority=True)]

    def __init__(
        self, desk: Desk, keys: Keys | None = None, theme: str = "dark", is_guest: bool = False
    ) -> None:
        link = Link()
        super().__init__(link)
        self.stage = Stage(desk, keys or Keys(), link, is_guest)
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
        stage, screen = self.stage, self.screen if self.screen_stack else None
        if isinstance(event, events.CursorPosition):
            stage.painter.carry_on()
        elif isinstance(event, events.Paste) and screen is stage and not stage.desk.editing:
            if not event.is_forwarded:
                running.paste(stage, event.text)
        elif not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
        elif event.key == "ctrl+c":
            await self._interrupt()
        elif screen is stage:
            await self._press(event)
        elif isinstance(screen, Picker) and event.key in _LIST_MOVES:
            screen.move(_LIST_MOVES[event.key])
        elif isinstance(screen, Dialog) and (
            event.key == "enter" or (event.key == "space" and isinstance(screen, Picker))
        ):
            await screen.submit()
        else:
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
            providers = [provider_for(stage.keys, self.action_act)]
            await self.push_screen(CommandPalette(providers, placeholder=say("dialog.search")))
        elif action in ACTIONS:
            await ACTIONS[action](stage)
        else:
            stage.command(action)

    def on_canvas_clicked(self, click: Canvas.Clicked) -> None:
        stage, world = self.stage, self.stage.place.scenario.world
        if stage.desk.editing:
            editing.click(stage, click.state)
        elif click.state < world.size and world.valued[click.state]:
            stage.command(f"select {world.names[click.state]}")
