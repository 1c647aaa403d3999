"""`td-tui solve`."""

from typing import Any

from td_tui import api
from td_tui.cli import options, tables
from td_tui.cli.output import echo, echo_json
from td_tui.explain.describing import policy_name
from td_tui.explain.text import say


@options.command("solve")
@options.scenario_options()
@options.json_option()
def solve(as_json: bool, **given: Any) -> None:
    scenario = options.scenario_from(**given)
    world, solution = scenario.world, api.solve(scenario)
    columns = {
        name: getattr(solution, name)
        for name in ("values", "return_variance", "td_target_variance")
    }
    if as_json:
        by_state = {name: tables.by_state(world, values) for name, values in columns.items()}
        echo_json({**by_state, "q": tables.by_action(world, solution.q)})
        return
    echo([tables.title(scenario, policy_name), "", *tables.on_the_map(world, solution.values)])
    echo(
        tables.state_table(world, {say(f"cli.{name}"): values for name, values in columns.items()})
    )
    echo(["", say("cli.action_values"), *tables.action_table(world, solution.q)])
