"""What the commands share: options, output, and turning mistakes into exit status 2."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

import click

from td_tui.explain.text import harmless, say

if TYPE_CHECKING:
    from td_tui.files.scenario import Scenario
    from td_tui.learning.run import Progress
    from td_tui.session.span import Span

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(path_type=Path, readable=False)


def option(name: str, *names: str, help_key: str = "", **settings: Any) -> Callable[[F], F]:
    """An option whose help is in the catalogue, under its name."""
    return click.option(name, *names, help=say(f"cli.{help_key or name.lstrip('-')}"), **settings)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def scenario_options(required: bool = True) -> Callable[[F], F]:
    return together(
        click.argument(
            "source", metavar="SCENARIO" if required else "[SCENARIO]", required=required
        ),
        option("--seed", type=int, metavar="N"),
        option("--set", "settings", multiple=True, metavar="KEY=VALUE"),
    )


def replay_options() -> Callable[[F], F]:
    return together(
        option("--replay", type=FILE, metavar="FILE"),
        option("--numbering", type=click.IntRange(0, 1), metavar="0|1"),
    )


def span_options(least: int) -> Callable[[F], F]:
    counts = click.IntRange(least, 10**10)
    return together(
        option("--episodes", type=counts, metavar="N"), option("--steps", type=counts, metavar="N")
    )


def json_option() -> Callable[[F], F]:
    return option("--json", "as_json", is_flag=True)


def force_option() -> Callable[[F], F]:
    return option("--force", is_flag=True)


def scenario_from(
    source: str | None,
    seed: int | None = None,
    settings: Iterable[str] = (),
    replay: Path | None = None,
    numbering: int | None = None,
) -> "Scenario":
    from td_tui.files.scenario import load
    from td_tui.files.settings import parse_settings
    from td_tui.problems import located

    with located(file="--set"):
        changes = parse_settings(settings)
    changes |= {
        key: value
        for key, value in {"seed": seed, "numbering": numbering}.items()
        if value is not None
    }
    with progress_bar() as progress:
        return load(source, changes, replay, progress)


def span_from(episodes: int | None, steps: int | None, needed: str | None) -> "Span | None":
    """`needed` is the message for when neither is given, if that is a mistake."""
    from td_tui.session.span import Span

    if episodes is not None and steps is not None:
        raise click.UsageError(say("cli.not_both"))
    if episodes is not None:
        return Span(episodes, True)
    if steps is None and needed:
        raise click.UsageError(say(needed))
    return None if steps is None else Span(steps, False)


def echo(lines: Iterable[str], err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    stream.writelines(harmless(line).rstrip() + "\n" for line in lines)
    stream.flush()


def echo_json(data: object) -> None:
    """Strict JSON, in which a number that is not finite is null."""
    echo([json.dumps(_finite(data), allow_nan=False)])


def _finite(data: object) -> object:
    if isinstance(data, float):
        return data if math.isfinite(data) else None
    if isinstance(data, dict):
        return {key: _finite(value) for key, value in data.items()}
    return [_finite(value) for value in data] if isinstance(data, list) else data


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """On a terminal's standard error, and only once the work has taken half a second."""
    began = monotonic()
    bars: list[Any] = []

    def report(fraction: float) -> None:
        if not bars and monotonic() - began > 0.5 and sys.stderr.isatty():
            bars.append(click.progressbar(length=200, file=sys.stderr))
        if bars and (done := int(200 * fraction) - bars[0].pos) > 0:
            bars[0].update(done)

    try:
        yield report
    finally:
        if bars:
            bars[0].render_finish()
