"""Dialogs, made of Textual's stock widgets."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Static

from td_tui.explain.text import harmless, say, spelt
from td_tui.tui.palette import depth_of, style_of
from td_tui.views.lines import Block, text_of, wrapped

WIDTH = 74  # inside the widest dialog's border


class Dialog(ModalScreen[None]):
    DEFAULT_CSS = """
    Dialog { align: center middle; background: transparent; }
    Dialog > Vertical {
        width: 78; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        background: $background; border: round $primary;
        border-title-style: bold; border-subtitle-color: $foreground;
    }
    Dialog .scrolls { height: auto; max-height: 85vh; scrollbar-size-vertical: 1; }
    Dialog OptionList, Dialog OptionList:focus {
        border: none; padding: 0; background: $background; background-tint: transparent;
    }
    Dialog Horizontal { height: 1; }
    Dialog Horizontal Label { width: 42; }
    Dialog Input { width: 1fr; background: $panel; }
    Dialog .error { color: $error; }
    Dialog .option-list--option-highlighted, Dialog .input--cursor, Dialog .input--selection {
        color: $primary; background: $background; text-style: reverse;
    }
    Dialog OptionList:focus > .option-list--option-highlighted {
        color: $primary; background: $background; text-style: reverse;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+g,q", "dismiss")]

    def __init__(self, title: str, keys: str) -> None:
        super().__init__()
        self.heading, self._keys = title, say(keys)

    async def submit(self) -> None:
        """Called for Enter, in step with the keys around it, however fast they came."""
        self.dismiss()

    async def caught_up(self) -> None:
        if self.focused:
            typed_in = asyncio.Event()
            self.focused.call_later(typed_in.set)
            await typed_in.wait()

    def box(self) -> Vertical:
        box = Vertical()
        box.border_title, box.border_subtitle = (
            Content(harmless(spelt(one))) for one in (self.heading, self._keys)
        )
        return box

    def prose(self, text: str, classes: str = "") -> Static:
        lines = (
            harmless(text_of(line)) for line in wrapped(text, min(WIDTH, self.app.size.width - 4))
        )
        return Static(Content("\n".join(lines)), classes=classes)


class Field(NamedTuple):
    key: str
    label: str
    value: str = ""


class Form(Dialog):
    """Hands what was typed, by key, to `submitted`."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(
        self,
        title: str,
        how: str,
        fields: Sequence[Field],
        typed: Mapping[str, str],
        error: str,
        submitted: Callable[[dict[str, str]], None],
    ) -> None:
        super().__init__(title, "dialog.form_keys" if len(fields) > 1 else "dialog.prompt_keys")
        self.how, self.fields, self.error, self.submitted = how, fields, error, submitted
        self.inputs = {
            field.key: Input(typed.get(field.key, field.value), compact=True) for field in fields
        }
        for one in self.inputs.values():
            one.cursor_blink = False  # blinking would send bytes while idle

    def compose(self) -> ComposeResult:
        with self.box():
            yield self.prose(self.how + "\n")
            if self.error:
                yield self.prose(self.error + "\n", "error")
            with VerticalScroll(classes="scrolls", can_focus=False):
                for field in self.fields:
                    with Horizontal():
                        if field.label:
                            yield Label(Content(harmless(field.label)))
                        yield self.inputs[field.key]

    async def submit(self) -> None:
        await self.caught_up()
        self.dismiss()
        self.submitted({key: one.value for key, one in self.inputs.items()})


class Question(Form):
    """One line at the foot of the screen, which leaves the numbers in sight."""

    DEFAULT_CSS = """
    Question { align: left bottom; }
    Question > Vertical { width: 100%; border: none; background: $panel; }
    Question Horizontal Label { width: auto; text-style: bold; }
    Question Horizontal .how { text-style: none; }
    """

    def compose(self) -> ComposeResult:
        (field,) = self.fields
        with Vertical():
            if self.error:
                yield self.prose(self.error, "error")
            with Horizontal():
                yield Label(Content(harmless(field.label)))
                yield self.inputs[field.key]
                yield Label(Content(self.how), classes="how")


class Picker(Dialog):
    """Hands the number of the chosen entry to `chosen`."""

    def __init__(
        self,
        title: str,
        entries: Sequence[Block],
        current: int,
        chosen: Callable[[int], Awaitable[None]],
    ) -> None:
        super().__init__(title, "dialog.picker_keys")
        self.options = OptionList(*(_plain(entry) for entry in entries), classes="scrolls")
        self.current, self.chosen = current, chosen

    def compose(self) -> ComposeResult:
        self.options.highlighted = self.current
        with self.box():
            yield self.options

    def move(self, by: int) -> None:
        self.options.highlighted = (
            (self.options.highlighted or 0) + by
        ) % self.options.option_count

    async def submit(self) -> None:
        self.dismiss()
        await self.chosen(self.options.highlighted or 0)

    def on_option_list_option_selected(self) -> None:
        self.app.call_next(self.submit)


class Page(Dialog):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "dismiss"),
        Binding("space", "turn"),
    ]

    def __init__(self, title: str, lines: Callable[[int], Block]) -> None:
        super().__init__(title, "dialog.page_keys")
        self.lines = lines

    def compose(self) -> ComposeResult:
        theme = self.app.theme
        lines = (
            Text.assemble(
                *(
                    (harmless(spelt(span.text)), style_of(span.style, theme, depth_of(self.app)))
                    for span in line
                )
            )
            for line in self.lines(min(WIDTH, self.app.size.width - 4) - 1)
        )
        with self.box(), VerticalScroll(classes="scrolls"):
            yield Static(Text("\n").join(lines))

    def action_turn(self) -> None:
        self.query_one(VerticalScroll).scroll_page_down(animate=False)


def _plain(block: Block) -> Content:
    """Weight alone, so that the highlight's own colours can be read."""
    return Content("\n").join(
        Content.assemble(
            *((harmless(spelt(text)), "bold" * ("bold" in style)) for text, style, _ in line)
        )
        for line in block
    )
