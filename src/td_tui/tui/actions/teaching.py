"""Lessons and the quiz."""

from dataclasses import replace
from functools import partial

from td_tui.explain.text import in_language, say
from td_tui.explain.working import working
from td_tui.files import builtin
from td_tui.files.lessons import load_lesson
from td_tui.progress import Progress
from td_tui.session.desk import Desk
from td_tui.session.place import WHOLE
from td_tui.tui.actions.running import described
from td_tui.tui.asking import Then, Typed, ask, pick, unless_edits_are_lost
from td_tui.tui.dialogs import Field, Question
from td_tui.tui.stage import Stage


async def next_event(stage: Stage) -> None:
    stage.pause()
    place = stage.place
    if not place.quiz or place.stage == WHOLE or place.view != "main" or stage.desk.on_script:
        stage.command("next")
        return

    def answer(typed: Typed, desk: Desk, progress: Progress) -> Desk:
        return desk.obeying(f"answer {typed['number']}", progress)

    def done(typed: Typed) -> None:
        if typed["number"].strip():
            stage.tell(say("main.right"), "good")

    line = working(place.featured, place.sutton_sign).equations[place.stage].left
    question = Field("number", say("dialog.quiz", line=line))
    await ask(stage, "", say("dialog.quiz_keys"), [question], answer, done, Question)


async def lessons(stage: Stage) -> None:
    """Choose a lesson or, with one open, leave its script or return to it."""
    stage.pause()
    if stage.desk.script is None:
        await _choose(stage)
    elif stage.desk.on_script:
        stage.order(lambda desk, _: replace(desk, on_script=False))
    else:
        await unless_edits_are_lost(stage, partial(_turn, stage, stage.desk.page))


def _turn(stage: Stage, page: int) -> None:
    stage.order(lambda desk, progress: desk.turned_to(page, progress))


async def _choose(stage: Stage) -> None:
    def begin(name: str) -> None:
        stage.order(lambda desk, progress: desk.teaching(load_lesson(name), progress))

    entries = [(described(one), partial(begin, one.name)) for one in builtin.catalogue("lessons")]
    await unless_edits_are_lost(stage, partial(pick, stage, say("dialog.lessons"), entries))


async def outline(stage: Stage) -> None:
    stage.pause()
    if stage.desk.script is None:
        await _choose(stage)
        return
    lesson = stage.desk.script.lesson
    entries: list[tuple[str, Then]] = [
        (
            f"{page + 1:2} {' '.join(in_language(one.title).split())}",
            partial(unless_edits_are_lost, stage, partial(_turn, stage, page)),
        )
        for page, one in enumerate(lesson.pages)
    ]
    close = partial(stage.order, lambda desk, _: replace(desk, script=None, on_script=False))
    entries += [
        (say("dialog.other_lessons"), partial(_choose, stage)),
        (say("dialog.close_lesson"), close),
    ]
    await pick(stage, in_language(lesson.table.title), entries, stage.desk.page)
