"""Worked updates as plain lines, for a pipe."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from td_tui.explain.story import heading, remark, status, when
from td_tui.explain.text import spelt
from td_tui.explain.working import Equation, working
from td_tui.session.place import Standing


def padded(text: str, width: int) -> str:
    return spelt(text) + " " * (width - cell_len(spelt(text)))


def columns(equations: Sequence[Equation]) -> list[Equation]:
    """The same equations, padded so that their signs stand one above another."""
    left, symbols, numbers = (
        max((cell_len(spelt(getattr(one, part))) for one in equations), default=0)
        for part in ("left", "symbols", "numbers")
    )
    return [
        one._replace(
            left=padded(one.left, left),
            symbols=padded(one.symbols, symbols),
            numbers=padded(one.numbers, numbers),
        )
        for one in equations
    ]


def written_out(one: Equation) -> str:
    return f"{one.left} {one.signed} {one.symbols} = {one.numbers} {one.equals} {one.result}"


def transcript(events: Iterable[Standing], sutton_sign: bool = False) -> Iterator[str]:
    said = None
    for standing in events:
        move, name = standing.move, standing.learner.name
        assert move is not None
        owner = "" if standing.scenario.shares_experience else f"{name}, "
        if not standing.shown and said != (said := (move.step, owner)):
            yield ""
            yield owner + when(standing.scenario, move, heading(standing))
        if standing.update is None:
            yield f"  {name}: {status(standing, 72)[0]}"
            continue
        yield f"  {name}: {heading(standing)}" if standing.shown else f"  {name}:"
        for equation in columns(working(standing, sutton_sign).equations):
            yield f"    {written_out(equation)}"
        if note := remark(standing):
            yield f"    {note}"
