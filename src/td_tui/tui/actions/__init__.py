"""Named actions that need more than a command: a dialog, a timer or the app itself."""

from collections.abc import Awaitable, Callable

from td_tui.tui.actions import editing, keeping, preferring, running, teaching
from td_tui.tui.stage import Stage

ACTIONS: dict[str, Callable[[Stage], Awaitable[None]]] = {
    "next": teaching.next_event,
    "back": running.back,
    "play": running.play,
    "faster": running.faster,
    "slower": running.slower,
    "cancel": running.cancel,
    "main": running.main,
    "forward": running.forward,
    "goto": running.go_to,
    "settings": running.settings,
    "scenarios": running.scenarios,
    "editor": editing.editor,
    "lessons": teaching.lessons,
    "outline": teaching.outline,
    "bookmarks": keeping.bookmarks,
    "save": keeping.save,
    "export": keeping.export,
    "quit": keeping.leave,
    "theme": preferring.theme,
    "language": preferring.language,
    "sign": preferring.sign,
    "help": preferring.show_help,
}
