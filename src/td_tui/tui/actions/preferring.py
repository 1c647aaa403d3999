"""The theme, the language and the sign, which are remembered; and the help page."""

from functools import partial

from td_tui.explain.complaints import complaints
from td_tui.explain.text import Voice, say
from td_tui.files import config
from td_tui.problems import BadInput
from td_tui.progress import Progress
from td_tui.session.desk import Desk
from td_tui.tui.dialogs import Page
from td_tui.tui.stage import Stage
from td_tui.views.help import help_page


def _remember(stage: Stage, key: str, value: str) -> None:
    def work(desk: Desk, _: Progress) -> Desk:
        if not stage.is_guest:
            config.remember({key: value})
        return desk

    def refused(error: BadInput) -> None:
        stage.tell(say("main.not_remembered", reason=complaints(error)[0]), "warn")

    stage.draw()
    stage.call_after_refresh(stage.order, work, refused=refused)


async def theme(stage: Stage) -> None:
    stage.app.theme = "light" if stage.app.theme == "dark" else "dark"
    _remember(stage, "theme", stage.app.theme)


async def language(stage: Stage) -> None:
    if not Voice.can_be_chinese:
        stage.tell(say("main.no_chinese"), "warn")
        return
    Voice.language = "zh" if Voice.language == "en" else "en"
    _remember(stage, "language", Voice.language)


async def sign(stage: Stage) -> None:
    def done() -> None:
        whose = "sutton" if stage.place.sutton_sign else "zhao"
        stage.notice = say(f"main.sign_{whose}"), "accent"
        _remember(stage, "sign", whose)

    stage.command("sign", done)


async def show_help(stage: Stage) -> None:
    await stage.app.push_screen(Page(say("dialog.help"), partial(help_page, stage.keys)))
