"""The `td-tui` command."""

import io
import sys
from importlib import import_module

import click

from td_tui.cli.options import echo
from td_tui.explain.complaints import complaints
from td_tui.explain.text import say
from td_tui.problems import BadInput, nearest

COMMANDS = {
    "list": "listing",
    "solve": "solve",
    "run": "run",
    "compare": "compare",
    "check": "check",
}


def _command(module: str) -> click.Command:
    command: click.Command = import_module(f"td_tui.cli.{module}").command
    return command


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None


def _chosen(arguments: list[str]) -> click.Command:
    """Whatever names no command is for the app itself."""
    app = _command("app")
    if (arguments[:1] and arguments[0] in COMMANDS) or {"--help", "-h"} & set(arguments):
        usage = "[SCENARIO] [OPTIONS]\n       td-tui"
        options = [one for one in app.params if isinstance(one, click.Option)]
        return Commands(
            help=app.help, params=list(options), options_metavar=usage, callback=lambda **_: None
        )
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    arguments = sys.argv[1:]
    try:
        _chosen(arguments).main(arguments, "td-tui", help_option_names=["-h", "--help"])
    except BadInput as error:
        lines = complaints(error)
        if error.problems[0].cause == "unknown_scenarios" and (
            near := nearest(arguments[0], COMMANDS, 0.7)
        ):
            lines += [say("problem.near", near=f"td-tui {near}")] * (near != arguments[0])
        echo((f"td-tui: {line}" for line in lines), err=True)
        sys.exit(2)
