"""`td-tui compare`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from td_tui.cli import options
from td_tui.cli.options import FILE, echo, echo_json, option
from td_tui.explain.text import say
from td_tui.problems import bad, located

PLOT_FORMATS = (".png", ".svg", ".pdf")


@click.command("compare", help=say("cli.compare_help"))
@options.scenario_options()
@option("--runs", type=click.IntRange(1, 10**7), required=True, metavar="N")
@options.span_options(least=1)
@option("--sweep", "sweeps", multiple=True, metavar="KEY=V1,V2,...")
@option("--log", "logarithmic", is_flag=True)
@option("--threads", type=click.IntRange(1, 256), metavar="N")
@option("--csv", "csv_file", type=FILE, metavar="FILE")
@option("--plot", "plot_file", type=FILE, metavar="FILE")
@options.force_option()
@options.json_option()
def command(
    runs: int,
    episodes: int | None,
    steps: int | None,
    sweeps: tuple[str, ...],
    logarithmic: bool,
    threads: int | None,
    csv_file: Path | None,
    plot_file: Path | None,
    force: bool,
    as_json: bool,
    **given: Any,
) -> None:
    from collections import deque
    from contextlib import ExitStack

    from td_tui.cli import comparison
    from td_tui.files.disk import writing
    from td_tui.session.experiment import compare
    from td_tui.session.sweep import entrants, parse_sweeps

    span = options.span_from(episodes, steps, "cli.compare_length")
    assert span is not None
    if plot_file:
        with located(file=str(plot_file)):
            if plot_file.suffix.lower() not in PLOT_FORMATS:
                raise bad("file_kind", kinds=", ".join(PLOT_FORMATS))
            if not find_spec("matplotlib"):
                raise bad("needs_extra", extra="plot")
    racing = entrants(options.scenario_from(**given), parse_sweeps(sweeps))
    with ExitStack() as stack:  # the files are opened first, so that no long run is wasted
        table = csv_file and stack.enter_context(writing(csv_file, force))
        picture = plot_file and stack.enter_context(writing(plot_file, force))
        with options.progress_bar() as progress:
            (result,) = deque(compare(racing, runs, span, progress, threads, logarithmic), maxlen=1)
        if table:
            table.write(comparison.as_csv(result).encode())
        if picture and plot_file:
            from td_tui.cli.figure import draw

            draw(result, logarithmic, picture, plot_file.suffix.lower().lstrip("."))
    if as_json:
        echo_json(comparison.as_data(result))
    else:
        echo(comparison.report(result, logarithmic))
