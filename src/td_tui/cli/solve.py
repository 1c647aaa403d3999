"""`td-tui solve`."""

from typing import Any

import click

from td_tui.cli.options import echo, echo_json, json_option, scenario_from, scenario_options
from td_tui.explain.text import say


@click.command("solve", help=say("cli.solve_help"))
@scenario_options()
@json_option()
def command(as_json: bool, **given: Any) -> None:
    from td_tui.cli import tables

    scenario = scenario_from(**given)
    scenario.need_model()
    world, process = scenario.world, scenario.process
    columns = {
        "values": process.values,
        "return_variance": process.return_variance,
        "td_target_variance": process.td_target_variance,
    }
    if as_json:
        by_state = {name: tables.by_state(world, values) for name, values in columns.items()}
        echo_json({**by_state, "q": tables.by_choice(world, process.q)})
        return
    echo([tables.title(scenario), "", *tables.on_the_map(world, process.values)])
    echo(
        tables.state_table(world, {say(f"cli.{name}"): values for name, values in columns.items()})
    )
    echo(["", say("cli.action_values"), *tables.action_table(world, process.q)])
