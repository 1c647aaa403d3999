"""The commands that open the app."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from td_tui.cli import options
from td_tui.cli.output import progress_bar
from td_tui.explain.text import say
from td_tui.problems import bad, located

if TYPE_CHECKING:
    from td_tui.session.desk import Desk


@options.command("app")
@options.scenario_options("[SCENARIO]")
@options.replay_options()
@click.option("--guest", is_flag=True, hidden=True)  # how `serve` starts the app for a visitor
@click.version_option(
    package_name="td-tui",
    prog_name="td-tui",
    message="%(prog)s %(version)s",
    help=say("cli.version"),
)
def app(guest: bool, **given: Any) -> None:
    from td_tui.files import builtin
    from td_tui.files.config import read_config
    from td_tui.files.disk import read_toml
    from td_tui.session.desk import Desk, Origin
    from td_tui.session.place import Place

    place = replace(
        Place.start(options.scenario_from(**given)), sutton_sign=read_config().sign == "sutton"
    )
    source, origin = given["source"], None
    if (
        source
        and source.lower() not in builtin.names("scenarios")
        and not guest
        and Path(source).is_file()
    ):
        origin = Origin(Path(source), read_toml(Path(source)))
    _open(Desk(place, origin=origin), guest)


@options.command("lesson")
@click.argument("source", metavar="[NAME | FILE]", required=False)
def lesson(source: str | None) -> None:
    from td_tui.files import builtin
    from td_tui.files.lessons import load_lesson
    from td_tui.session.desk import open_lesson

    _open(open_lesson(load_lesson(source or builtin.names("lessons")[0])))


@options.command("resume")
@click.argument("file", metavar="[FILE]", type=options.FILE, required=False)
def resume(file: Path | None) -> None:
    from td_tui.session import walkthrough
    from td_tui.session.autosave import last_place

    with progress_bar() as progress:
        desk = walkthrough.resume(file or last_place(), progress)
    _open(desk)


def _open(desk: "Desk", is_guest: bool = False) -> None:
    from td_tui.explain.keys import Keys, check_bindings
    from td_tui.files.config import config_file, read_config

    config = read_config()
    with located(file=str(config_file())):
        check_bindings(config.keys)
    has_terminal = (
        sys.stdin
        and sys.stdin.isatty()
        and sys.stderr.isatty()
        and os.environ.get("TERM") != "dumb"
    )
    if not (has_terminal or (is_guest and "TEXTUAL_DRIVER" in os.environ)):
        raise bad("not_a_terminal")

    from td_tui.tui.launch import launch

    launch(desk, Keys(config.keys), config.theme, is_guest)
