"""Bookmarks, saved walkthroughs and exports."""

import io
from functools import partial
from pathlib import Path

from td_tui.explain.documents import Heading, markdown
from td_tui.explain.exports import updates_csv, worked_updates
from td_tui.explain.text import in_language, say
from td_tui.files.disk import encoded, refuse_overwrite, write_text
from td_tui.problems import bad, located
from td_tui.progress import Progress
from td_tui.session import walkthrough
from td_tui.session.desk import Desk
from td_tui.session.headless import events_so_far
from td_tui.tui.asking import Then, Typed, ask, ask_for_file, pick, unless_edits_are_lost
from td_tui.tui.dialogs import Field
from td_tui.tui.stage import Stage
from td_tui.tui.svg import svg
from td_tui.views.screen import screen

EXPORTS = (".svg", ".md", ".csv")


async def leave(stage: Stage) -> None:
    await unless_edits_are_lost(stage, stage.app.exit)


async def bookmarks(stage: Stage) -> None:
    def recall(index: int) -> None:
        stage.order(lambda desk, progress: desk.recalled(index, progress))

    entries: list[tuple[str, Then]] = [(say("dialog.add_bookmark"), partial(_add_bookmark, stage))]
    for index, (name, _) in enumerate(stage.desk.bookmarks):
        entries.append((name, partial(unless_edits_are_lost, stage, partial(recall, index))))
    await pick(stage, say("dialog.bookmarks"), entries)


async def _add_bookmark(stage: Stage) -> None:
    def answer(typed: Typed, desk: Desk, _: Progress) -> Desk:
        return desk.bookmarked(name) if (name := typed["name"].strip()) else desk

    def done(typed: Typed) -> None:
        if typed["name"].strip():
            stage.tell(say("main.bookmarked"))

    step = say("main.at_step", step=stage.place.moment.step)
    usual = f"{in_language(stage.place.scenario.title)}, {step}"
    await ask(
        stage,
        say("dialog.add_bookmark"),
        say("dialog.bookmark_how"),
        [Field("name", "", usual)],
        answer,
        done,
    )


def deliver(stage: Stage, path: Path, text: str, overwrite: bool) -> None:
    """To this machine's disk or, for a visitor, to their browser."""
    if stage.is_guest:
        name = "td-tui" + path.suffix.lower()
        stage.app.call_later(
            stage.app.deliver_binary, io.BytesIO(encoded(text, path)), save_filename=name
        )
    else:
        write_text(path, text, overwrite)


async def save(stage: Stage) -> None:
    def write(path: Path, overwrite: bool, desk: Desk, _: Progress) -> Desk:
        deliver(
            stage,
            Path("walkthrough.json") if stage.is_guest else path,
            walkthrough.as_text(desk),
            overwrite,
        )
        return desk

    said = "main.downloaded" if stage.is_guest else "main.saved_walkthrough"
    await ask_for_file(
        stage, say("dialog.save"), say("dialog.save_how"), "walkthrough.json", write, said
    )


async def export(stage: Stage) -> None:
    stage.pause()
    frame = stage.frame()
    picture = partial(svg, [screen(frame)], frame.width, stage.app.theme)

    def write(path: Path, overwrite: bool, desk: Desk, progress: Progress) -> Desk:
        kind, place = path.suffix.lower(), desk.place
        if kind not in EXPORTS:
            with located(file=str(path)):
                raise bad("file_kind", kinds=", ".join(EXPORTS))
        if not (overwrite or stage.is_guest):
            refuse_overwrite(path)  # before the long work
        events = events_so_far(place, progress)
        if kind == ".md":
            text = markdown(
                [
                    Heading(in_language(place.scenario.title), 1),
                    *worked_updates(events, place.sutton_sign),
                ]
            )
        else:
            text = picture() if kind == ".svg" else updates_csv(events, place.sutton_sign)
        deliver(stage, path, text, overwrite)
        return desk

    said = "main.downloaded" if stage.is_guest else "main.saved"
    await ask_for_file(
        stage,
        say("dialog.export"),
        say("dialog.export_how"),
        f"step-{frame.place.moment.step}.svg",
        write,
        said,
    )
