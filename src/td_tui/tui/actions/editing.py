"""The editor's keys, and following a scenario's file."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from td_tui.explain.keys import plain_key
from td_tui.explain.text import say
from td_tui.learning.run import Progress
from td_tui.model.world import MOVES
from td_tui.session import editing
from td_tui.session.desk import Desk
from td_tui.tui import what_if
from td_tui.tui.asking import Typed, ask, ask_for_file, changes
from td_tui.tui.stage import Stage

PASSED_ON = ("help", "quit", "language", "cancel")  # actions that keep their keys in the editor


async def editor(stage: Stage) -> None:
    stage.pause()
    stage.order(lambda desk, _: editing.opened(desk))


async def press(stage: Stage, action: str | None, character: str | None) -> None:
    key = action if action in MOVES and action != "stay" else plain_key(character or "")
    if action in ("history", "main", "editor"):
        stage.order(lambda desk, _: editing.closed(desk))
    elif key == "r":
        await _settings(stage)
    elif key == "w":
        await _save(stage)
    elif key:
        stage.order(lambda desk, _: editing.edited(desk, partial(editing.keyed, key=key)))


def click(stage: Stage, cell: int) -> None:
    stage.order(lambda desk, _: editing.edited(desk, lambda draft: replace(draft, cursor=cell)))


async def _settings(stage: Stage) -> None:
    assert stage.desk.draft is not None
    fields = what_if.world_fields(stage.desk.draft)

    def answer(typed: Typed, desk: Desk, _: Progress) -> Desk:
        return editing.edited(desk, partial(editing.configured, settings=changes(fields, typed)))

    await ask(stage, say("editor.form"), say("editor.form_how"), fields, answer)


async def _save(stage: Stage) -> None:
    def write(path: Path, overwrite: bool, desk: Desk, _: Progress) -> Desk:
        return editing.saved(desk, path, overwrite)

    if stage.is_guest:
        stage.tell(say("main.guests_cannot"), "warn")
        return
    usual = str(stage.desk.origin.path) if stage.desk.origin else "my-world.toml"
    await ask_for_file(stage, say("editor.save"), say("editor.save_how"), usual, write)


class Watcher:
    """Reloads the scenario once its file has changed, and then stayed the same for one look."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._seen = self._loaded = self._stamp()

    def _stamp(self) -> object:
        if origin := self._stage.desk.origin:
            with suppress(OSError):  # editors often remove a file for a moment as they save it
                status = origin.path.stat()
                return status.st_mtime_ns, status.st_size
        return None

    def look(self) -> None:
        stage, stamp = self._stage, self._stamp()
        is_steady, self._seen = stamp == self._seen, stamp
        if stamp is None or stamp == self._loaded or not is_steady:
            return
        self._loaded, origin = stamp, stage.desk.origin

        def done() -> None:
            was_broken = stage.notice is not None and stage.notice[1] == "warn"
            if origin and (stage.desk.origin is not origin or was_broken):
                stage.tell(say("editor.reloaded", file=origin.path))

        stage.order(editing.reloaded, done)
