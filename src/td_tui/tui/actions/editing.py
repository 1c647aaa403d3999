"""The editor's keys, and following a scenario's file."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from td_tui.explain.keys import plain_key
from td_tui.explain.text import say
from td_tui.files.merging import Side
from td_tui.model.world import MOVES
from td_tui.problems import BadInput, bad
from td_tui.progress import Progress
from td_tui.session import editing, world_file
from td_tui.session.desk import Desk
from td_tui.tui import what_if
from td_tui.tui.asking import Typed, ask, ask_for_file, changes, pick
from td_tui.tui.stage import Stage

PASSED_ON = ("help", "quit", "language", "cancel")  # actions that keep their keys in the editor


async def editor(stage: Stage) -> None:
    stage.pause()
    stage.order(lambda desk, _: editing.opened(desk))


async def press(stage: Stage, action: str | None, character: str | None) -> None:
    key = action if action in MOVES and action != "stay" else plain_key(character or "")

    def draw(desk: Desk, progress: Progress) -> Desk:
        return editing.edited(desk, partial(editing.keyed, key=key, progress=progress))

    if action in ("history", "main", "editor"):
        stage.order(lambda desk, _: editing.closed(desk))
    elif key == "r":
        await _settings(stage)
    elif key == "w":
        await _save(stage)
    elif key:
        stage.order(draw)


async def _settings(stage: Stage) -> None:
    fields = what_if.world_fields(editing.draft_of(stage.desk))

    def answer(typed: Typed, desk: Desk, progress: Progress) -> Desk:
        edit = partial(editing.configured, settings=changes(fields, typed), progress=progress)
        return editing.edited(desk, edit) if desk.draft else desk

    def done(_: Typed) -> None:
        if stage.desk.draft is None:  # its file stopped being a grid while the form was open
            stage.complain(bad("not_editable"))

    await ask(stage, say("editor.form"), say("editor.form_how"), fields, answer, done)


async def _save(stage: Stage) -> None:
    def write(path: Path, overwrite: bool, desk: Desk, progress: Progress) -> Desk:
        return world_file.saved(desk, path, overwrite, progress)

    if stage.is_guest:
        stage.tell(say("main.guests_cannot"), "warn")
        return
    usual = str(stage.desk.origin.path) if stage.desk.origin else "my-world.toml"
    title, how = say("editor.save"), say("editor.save_how")
    await ask_for_file(stage, title, how, usual, write, refused=partial(_ask_if_clash, stage))


def _reload(stage: Stage, winner: Side | None = None) -> None:
    origin = stage.desk.origin

    def done() -> None:
        was_broken = stage.notice is not None and stage.notice[1] == "warn"
        if origin and (stage.desk.origin is not origin or was_broken):
            stage.tell(say("editor.reloaded", file=origin.path))

    stage.order(partial(world_file.reloaded, winner=winner), done, partial(_ask_if_clash, stage))


def _ask_if_clash(stage: Stage, error: BadInput) -> None:
    problem = error.problems[0]
    if problem.cause != "clash":
        stage.complain(error)
        return
    choices = [
        (say("editor.clash_ours"), partial(_reload, stage, "ours")),
        (say("editor.clash_theirs"), partial(_reload, stage, "theirs")),
    ]
    title = say("editor.clash", file=Path(problem.file).name, key=problem.key)
    stage.app.call_next(pick, stage, title, choices)


class Watcher:
    """Reloads the scenario once its file has changed, and then stayed the same for one look."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._seen: tuple[int, int] | None = None
        self._loaded: tuple[int, int] | None = (
            None  # the file may have changed since a place was saved
        )

    def _stamp(self) -> tuple[int, int] | None:
        if origin := self._stage.desk.origin:
            with suppress(OSError):  # editors often remove a file for a moment as they save it
                status = origin.path.stat()
                return status.st_mtime_ns, status.st_size
        return None

    def look(self) -> None:
        stamp = self._stamp()
        is_steady, self._seen = stamp == self._seen, stamp
        if stamp is not None and stamp != self._loaded and is_steady:
            self._loaded = stamp
            _reload(self._stage)
