"""`td-tui [SCENARIO]`."""

from typing import Any

import click

from td_tui.cli.options import replay_options, scenario_from, scenario_options
from td_tui.explain.text import say


@click.command(help=say("cli.app_help"))
@scenario_options(required=False)
@replay_options()
@click.version_option(package_name="td-tui", help=say("cli.version"))
def command(**given: Any) -> None:
    from td_tui.session.place import Place
    from td_tui.tui.app import TdApp

    app = TdApp(Place.start(scenario_from(**given)))
    app.run()
    raise SystemExit(app.return_code)
