"""`td-tui serve`."""

import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from td_tui.cli import options
from td_tui.cli.framework import Count
from td_tui.cli.options import option
from td_tui.cli.output import echo
from td_tui.explain.text import Voice, say
from td_tui.problems import bad


@options.command("serve")
@options.scenario_options("[SCENARIO]")
@option("--host", default="127.0.0.1", metavar="ADDRESS")
@option("--port", type=Count(1, 65_535), default=8000)
def serve(host: str, port: int, **given: Any) -> None:
    if not find_spec("textual_serve"):
        raise bad("needs_extra", "serve", extra="serve")
    from textual_serve.server import Server

    class Quiet(Server):
        async def on_startup(self, app: object) -> None:
            echo([say("cli.serving", url=self.public_url)])

    options.scenario_from(**given)  # a mistake is reported here, and not to every visitor
    words = [sys.executable, "-P", "-m", "td_tui", "--guest", f"--lang={Voice.language}"]
    words += [f"--set={setting}" for setting in given["settings"]]
    words += [f"--seed={given['seed']}"] * (given["seed"] is not None)
    words += ["--", given["source"]] * (given["source"] is not None)
    command = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    try:
        Quiet(command, host, port, "td-tui", templates_path=Path(__file__).with_name("web")).serve()
    except OSError as error:
        raise bad("cannot_serve", host=host, port=port, reason=error.strerror) from None
