"""Keys that come during slow work wait for it, and so mean what they would once it is done."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from textual import events

if TYPE_CHECKING:
    from td_tui.tui.main_screen import MainScreen

Input = events.Key | events.Paste

ALWAYS_CANCELS = "ctrl+g"
# After one of these, a letter may be meant for a dialog or for the editor.
_LEAD_ELSEWHERE = [
    "forward",
    "goto",
    "settings",
    "scenarios",
    "editor",
    "lessons",
    "outline",
    "bookmarks",
    "save",
    "export",
    "palette",
    "help",
    "quit",
    "restart",
    "quiz",
]


class TypedAhead:
    def __init__(self, main_screen: "MainScreen") -> None:
        self._screen = main_screen
        self._held: deque[tuple[Input, Callable[[Input], Awaitable[None]]]] = deque()
        self._is_releasing = False

    def __bool__(self) -> bool:
        return bool(self._held)

    def clear(self) -> None:
        self._held.clear()

    async def offer(self, event: Input, take: Callable[[Input], Awaitable[None]]) -> None:
        main_screen = self._screen
        if (
            main_screen.working
            and getattr(event, "key", "") == ALWAYS_CANCELS
            and main_screen.is_active
        ):
            main_screen.cancel()
        elif (self._held or self._must_wait) and not self._may_overtake(event):
            self._held.append((event, take))
            main_screen.draw()
        else:
            await take(event)

    def release(self) -> None:
        """One at a time, so that a dialog which one key opens is there for the next."""
        if self._held and not self._is_releasing:
            self._is_releasing = self._screen.app.call_later(self._take_next)

    async def _take_next(self) -> None:
        self._is_releasing = False
        if self._held and not self._must_wait:
            event, take = self._held.popleft()
            await take(event)
            self.release()

    @property
    def cancel_key(self) -> str:
        return ALWAYS_CANCELS if self._leads_elsewhere else self._screen.keys.label("cancel")

    @property
    def _must_wait(self) -> bool:
        main_screen = self._screen
        return bool(
            main_screen.opening
            or (main_screen.working and main_screen.is_active and not main_screen.playing)
        )

    def _action(self, event: Input) -> str | None:
        if isinstance(event, events.Paste):
            return "scenarios"  # as it opens another, and may ask first
        return self._screen.keys.action_for(event.key, event.character)

    @property
    def _leads_elsewhere(self) -> bool:
        leading = (*_LEAD_ELSEWHERE, *["next"] * self._screen.cursor.quiz)
        return any(self._action(event) in leading for event, _ in self._held)

    def _may_overtake(self, event: Input) -> bool:
        """Cancelling and quitting need not wait, where no earlier key can change what they mean."""
        main_screen, action = self._screen, self._action(event)
        if (
            action not in ("cancel", "main", "quit")
            or not main_screen.working
            or self._leads_elsewhere
        ):
            return False
        return action == "cancel" or not (main_screen.workspace.editing or main_screen.saving)
