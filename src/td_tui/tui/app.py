"""The app: keys become named actions, and actions become commands or dialogs."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.command import CommandPalette

from td_tui.explain.complaints import complaints
from td_tui.explain.keys import Keys
from td_tui.explain.text import in_language, say
from td_tui.files import builtin
from td_tui.files.scenario import load
from td_tui.files.settings import parse_value
from td_tui.learning.run import Progress
from td_tui.problems import BadInput
from td_tui.session import moving
from td_tui.session.commands import perform
from td_tui.session.dials import COUNTERS
from td_tui.session.place import Place
from td_tui.session.span import has_episodes
from td_tui.tui import what_if
from td_tui.tui.commands import provider_for
from td_tui.tui.dialogs import WIDTH, Field, Form, Page, Picker
from td_tui.tui.palette import textual_theme
from td_tui.tui.private import FrugalApp
from td_tui.tui.stage import Order, Stage
from td_tui.views.help import help_page
from td_tui.views.lines import Span, indented, wrapped

Answer = Callable[[dict[str, str], Place, Progress], Place]


class TdApp(FrugalApp):
    ENABLE_COMMAND_PALETTE = False  # it is opened as one of our own actions
    CSS = "CommandPalette SearchIcon { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, place: Place, keys: Keys | None = None, theme: str = "dark") -> None:
        super().__init__()
        self.keys = keys or Keys()
        self.stage = Stage(place, self.keys)
        self.animation_level = "none"
        for name in ("dark", "light"):
            self.register_theme(textual_theme(name))
        self.theme = theme

    def get_default_screen(self) -> Stage:
        return self.stage

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, in order, so that those typed ahead reach the right dialog."""
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
        elif self.screen is self.stage:
            typed = unicodedata.normalize("NFKC", event.character or "")
            if action := self.keys.actions.get(typed) or self.keys.actions.get(event.key):
                await self.act(action)
        elif isinstance(self.screen, Form) and event.key == "enter":
            await self.screen.submit()
        else:
            await super().on_event(event)

    async def act(self, action: str) -> None:
        stage = self.stage
        stage.notice = None
        if action == "main" and stage.working:
            action = "cancel"
        if hasattr(self, f"action_{action}") and action not in ("back", "focus"):
            await self.run_action(action)
            return
        if action in ("next", "back"):
            stage.pause()
        stage.command(action)

    def action_cancel(self) -> None:
        self.stage.cancel()

    def action_play(self) -> None:
        if self.stage.playing:
            self.stage.pause()
        else:
            self.stage.play()
        self.stage.draw()

    def action_faster(self) -> None:
        self._change_speed(+1)

    def action_slower(self) -> None:
        self._change_speed(-1)

    def _change_speed(self, by: int) -> None:
        stage = self.stage
        stage.player.shift(by)
        if stage.playing:
            stage.play()
            stage.draw()
        else:
            stage.tell(say("main.speed", speed=stage.player, key=self.keys.label("play")))

    def action_sign(self) -> None:
        def tell() -> None:
            self.stage.tell(
                say("main.sign_sutton" if self.stage.place.sutton_sign else "main.sign_zhao")
            )

        self.stage.command("sign", tell)

    def action_theme(self) -> None:
        self.theme = "light" if self.theme == "dark" else "dark"
        self.stage.draw()

    async def action_help(self) -> None:
        await self.push_screen(Page(say("dialog.help"), partial(help_page, self.keys)))

    async def action_palette(self) -> None:
        providers = [provider_for(self.keys, self.act)]
        await self.push_screen(CommandPalette(providers, placeholder=say("dialog.search")))

    async def action_forward(self) -> None:
        await self._ask_span("forward", say(f"dialog.usual_{self._counted()}"))

    def _counted(self) -> str:
        place = self.stage.place
        if place.view in COUNTERS:
            return COUNTERS[place.view][0]
        return "episodes" if has_episodes(place.scenario) else "steps"

    async def action_goto(self) -> None:
        await self._ask_span("goto", "")

    async def _ask_span(self, command: str, usual: str) -> None:
        def answer(typed: dict[str, str], place: Place, progress: Progress) -> Place:
            span = typed["span"].strip()
            return perform(place, f"{command} {span}", progress) if span else place

        how = self._counted()
        await self.ask(
            say(f"dialog.{command}"),
            say(f"dialog.{command}_{how}"),
            [Field("span", "", usual)],
            answer,
        )

    async def action_settings(self) -> None:
        fields = what_if.fields(self.stage.place.scenario)

        def answer(typed: dict[str, str], place: Place, progress: Progress) -> Place:
            changed = {
                one.key: typed[one.key].strip() for one in fields if typed[one.key] != one.value
            }
            settings = {key: parse_value(text) if text else None for key, text in changed.items()}
            return moving.what_if(place, settings, progress) if settings else place

        await self.ask(say("dialog.settings"), say("dialog.settings_how"), fields, answer)

    async def ask(
        self,
        title: str,
        how: str,
        fields: Sequence[Field],
        answer: Answer,
        typed: Mapping[str, str] | None = None,
        error: str = "",
    ) -> None:
        """If what is typed gets refused, the form comes back with it and the reason."""

        def submitted(typed: dict[str, str]) -> None:
            def refused(error: BadInput) -> None:
                reason = "\n".join(complaints(error, with_file=False)[:3])
                self.call_next(self.ask, title, how, fields, answer, typed, reason)

            self.stage.order(Order(partial(answer, typed), refused))

        await self.push_screen(Form(title, how, fields, typed or {}, error, submitted))
        self.screen.set_focus(self.screen.query("Input").first())

    async def action_scenarios(self) -> None:
        listed = builtin.catalogue("scenarios")
        entries = [
            [
                [Span(in_language(one.title), "bold"), Span(f"  {one.name}")],
                *indented(wrapped(in_language(one.about), WIDTH - 4), 2),
            ]
            for one in listed
        ]

        def chosen(index: int | None) -> None:
            if index is not None:
                self.stage.order(Order(partial(_opened, listed[index].name)))

        names, source = [one.name for one in listed], self.stage.place.scenario.source
        current = names.index(source) if source in names else 0
        await self.push_screen(Picker(say("dialog.scenarios"), entries, current), chosen)


def _opened(source: str, place: Place, progress: Progress) -> Place:
    start = Place.start(load(source, progress=progress))
    return replace(start, sutton_sign=place.sutton_sign, reveal=place.reveal, quiz=place.quiz)
