"""The `td-tui` command."""

import codecs
import gc
import io
import locale
import os
import re
import sys
from importlib import import_module

import click

from td_tui.cli.framework import Command
from td_tui.cli.output import echo
from td_tui.explain.complaints import complaints
from td_tui.explain.text import Voice, language_of_locale, say
from td_tui.problems import BadInput, bad, nearest

# Each command's module, and its name there.
COMMANDS = {
    "list": "listing:list_all",
    "solve": "solve:solve",
    "run": "run:run",
    "compare": "compare:compare",
    "lesson": "app:lesson",
    "resume": "app:resume",
    "worksheet": "homework:worksheet",
    "grade": "homework:grade",
    "new": "new:new",
    "check": "check:check",
    "serve": "serve:serve",
}


def _command(where: str) -> click.Command:
    module, name = where.split(":")
    command: click.Command = getattr(import_module(f"td_tui.cli.{module}"), name)
    return command


class Main(Command):
    """The app's own command, whose help lists the others."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(
                [(name, say(f"cli.{name}_help").partition("\n")[0]) for name in COMMANDS]
            )


def _choose_voice(arguments: list[str]) -> None:
    """Before any command is built, since even its help is in the chosen language."""
    encoding = codecs.lookup(sys.stdout.encoding).name
    if encoding == "utf-8" and os.name == "posix" and "PYTHONIOENCODING" not in os.environ:
        encoding = locale.getencoding()  # under LC_ALL=C, Python writes UTF-8 that nothing can show
    Voice.can_be_chinese = "中".encode(encoding, "ignore") != b""
    Voice.ascii = "--ascii" in arguments or codecs.lookup(encoding).name != "utf-8"
    named = re.search(r"(?:^|\0)--lang[=\0](\w+)", "\0".join(arguments))
    asked = named and named[1].lower()
    Voice.language = (
        "zh" if (asked or language_of_locale()) == "zh" and Voice.can_be_chinese else "en"
    )

    from td_tui.files.config import read_config

    config = read_config()
    Voice.ascii |= config.ascii
    if config.language and not asked and Voice.can_be_chinese:
        Voice.language = config.language


def _split(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command, if one is named first or after --lang and --ascii, and the rest."""
    at = 0
    while arguments[at : at + 1] and arguments[at].partition("=")[0] in ("--lang", "--ascii"):
        at += 2 if arguments[at] == "--lang" else 1
    if arguments[at : at + 1] and arguments[at] in COMMANDS:
        return arguments[at], arguments[:at] + arguments[at + 1 :]
    return None, arguments


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    name, arguments = _split(sys.argv[1:])
    if name in (None, "lesson"):
        gc.disable()  # until the first frame: importing makes no garbage, yet sets off many scans
    try:
        _choose_voice(arguments)
        command = _command(COMMANDS[name] if name else "app:app")
        if name is None:
            command = Main(
                "td-tui", callback=command.callback, params=command.params, help=command.help
            )
        command.main(arguments, f"td-tui {name or ''}".strip(), help_option_names=["-h", "--help"])
    except BadInput as error:
        lines = complaints(error)
        is_mistyped = name is None and error.problems[0].cause in (
            "unknown_scenarios",
            "extra_argument",
            "unknown_option",
        )
        if is_mistyped and (near := nearest(arguments[0], COMMANDS, 0.7)):
            lines = complaints(bad("unknown_subcommand", arguments[0], near=near))
        echo((f"td-tui: {line}" for line in lines), err=True)
        sys.exit(2)
