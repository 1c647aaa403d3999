"""`td-tui run`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from td_tui.cli import options
from td_tui.cli.options import FILE, echo, echo_json, option
from td_tui.explain.text import say

if TYPE_CHECKING:
    from td_tui.files.scenario import Scenario
    from td_tui.session.span import Span


@click.command("run", help=say("cli.run_help"))
@options.scenario_options(required=False)
@options.span_options(least=0)
@options.replay_options()
@option("--save-episodes", type=FILE, metavar="FILE")
@options.force_option()
@option("--explain", is_flag=True)
@option("--sign", type=click.Choice(["zhao", "sutton"], case_sensitive=False), default="zhao")
@options.json_option()
def command(
    episodes: int | None,
    steps: int | None,
    save_episodes: Path | None,
    force: bool,
    explain: bool,
    sign: str,
    as_json: bool,
    **given: Any,
) -> None:
    from td_tui.cli.results import run_data, run_report
    from td_tui.files.disk import writing
    from td_tui.files.recording import Recording
    from td_tui.session.headless import run_all

    scenario = options.scenario_from(**given)
    span = options.span_from(
        episodes, steps, "cli.run_length" if scenario.episodes is None else None
    )
    with ExitStack() as stack:
        recording = None
        if save_episodes:
            recording = Recording(scenario, stack.enter_context(writing(save_episodes, force)))
        runs = run_all(scenario, span, stack.enter_context(options.progress_bar()), recording)
    if explain:
        _explain(scenario, span, sign == "sutton", as_json)
    if as_json:
        echo_json(run_data(scenario, runs))
    else:
        echo(run_report(scenario, runs))


def _explain(scenario: "Scenario", span: "Span | None", sutton_sign: bool, to_stderr: bool) -> None:
    from td_tui.explain.transcript import transcript
    from td_tui.session.headless import events
    from td_tui.session.timeline import Timeline

    echo(transcript(events(Timeline(scenario), span), sutton_sign), to_stderr)
    echo([""], to_stderr)
