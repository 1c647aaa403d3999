"""`td-tui check`."""

from typing import Any

import click

from td_tui.cli import options
from td_tui.explain.complaints import complaints
from td_tui.explain.text import say
from td_tui.problems import BadInput


@click.command("check", help=say("cli.check_help"))
@click.argument("source", metavar="FILE")
@options.option("--seed", type=int, metavar="N")
@options.option("--set", "settings", multiple=True, metavar="KEY=VALUE")
@options.replay_options()
@options.json_option()
def command(source: str, as_json: bool, **given: Any) -> None:
    try:
        kind, facts = _checked(source, given)
    except BadInput as error:
        if as_json:
            options.echo_json({"ok": False, "problems": complaints(error)})
        raise
    if as_json:
        options.echo_json({"ok": True, "kind": kind, **facts})
    else:
        options.echo([say(f"cli.good_{kind}", file=given["replay"] or source, **facts)])


def _checked(source: str, given: dict[str, Any]) -> tuple[str, dict[str, int]]:
    from pathlib import Path

    if Path(source).suffix.lower() in (".csv", ".tsv", ".txt") and not given["replay"]:
        scenario = options.scenario_from(None, **{**given, "replay": Path(source)})
    else:
        scenario = options.scenario_from(source, **given)
    facts = {"states": int(scenario.world.valued.sum()), "learners": len(scenario.learners)}
    if scenario.episodes is None:
        return "scenario", facts
    steps = max(len(scenario.episodes.script(learner.name)) for learner in scenario.learners)
    return "episodes", {**facts, "steps": steps}
