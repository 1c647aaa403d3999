"""The TD target and the return from one state: where they fall, and how widely."""

import math
from collections.abc import Sequence

import numpy as np

from td_tui.explain.numbers import brief, given, raised, short
from td_tui.explain.text import say
from td_tui.session.theory.subjects import td_of
from td_tui.session.theory.targets import Targets, guessed_table, guesses, targets
from td_tui.views.axes import Axis
from td_tui.views.frame import Frame, under_way
from td_tui.views.histogram import histogram, marked_axis
from td_tui.views.lines import Block, Span, heads, table, with_aside
from td_tui.views.theory.page import comment, prose, room, title


def targets_view(frame: Frame) -> Block:
    place, scenario = frame.place, frame.place.scenario
    findings = frame.lab.fetch(targets, scenario, place.state)
    top = [title(frame)]
    if (found := findings.result) is None:
        return top + under_way(frame, findings)
    guess, initial = place.theory.guess, td_of(scenario).initial
    guess = initial if guess is None and not isinstance(initial, tuple) else guess
    reading = (
        say("theory.reads_initial")
        if guess is None
        else say("theory.reads_guess", guess=given(guess))
    )
    foot = _moments(frame, found, reading) + (under_way(frame, findings) or _counts(frame, found))
    if found.cut_after:
        foot += comment(frame, "returns_cut", steps=found.cut_after)

    td = found.td(scenario.gamma, guessed_table(scenario, place.theory.guess))
    # The axis holds every guess on offer, so that only TD's histogram moves.
    offered = guesses(scenario)
    extremes = [
        found.td(scenario.gamma, guessed_table(scenario, one))
        for one in (None, offered[0], offered[-1])
    ]
    truth = float(scenario.process.values[place.state])
    x = Axis.around(truth, np.quantile(found.returns, [0.002, 0.998]), *extremes)
    rows = (room(frame, top, foot) - 3) // 2
    for name, values, style in (
        (say("theory.td_target", reading=reading), td, "series0"),
        (say("theory.mc_return"), found.returns, "series1"),
    ):
        top.append(
            with_aside(
                [Span(name, f"{style} bold")],
                [Span(say("theory.sample_count", count=len(values)), "dim")],
                frame.width,
            )
        )
        top += histogram(values, x, frame.width, max(rows, 1), style, truth)
    ends = (
        "≤" * bool(found.returns.min() < x.low) + brief(x.low),
        "≥" * bool(found.returns.max() > x.high) + brief(x.high),
    )
    return [
        *top,
        marked_axis(x, frame.width, truth, say("main.true_value", value=short(truth)), ends),
        *foot,
    ]


def _moments(frame: Frame, found: Targets, reading: str) -> Block:
    place, process = frame.place, frame.place.scenario.process
    guessed, truth = guessed_table(place.scenario, place.theory.guess), process.values
    kinds = (
        (
            say("theory.td_brief", reading=reading),
            found.td(process.gamma, guessed),
            *process.target_moments(guessed),
        ),
        (
            say("theory.td_brief", reading=say("theory.reads_truth")),
            found.td(process.gamma, truth),
            truth,
            process.td_target_variance,
        ),
        (say("theory.mc_return"), found.returns, truth, process.return_variance),
    )
    titles = ("exact_mean", "sampled", "bias", "exact_variance", "sampled")
    rows: list[Sequence[Span | str]] = [heads("", *(say(f"theory.{one}") for one in titles))]
    tiny = 1e-12 * float(np.abs(truth).max())  # rounding error, where the figure is truly 0
    for name, values, mean, variance in kinds:
        figures = (
            mean[place.state],
            values.mean(),
            mean[place.state] - truth[place.state],
            variance[place.state],
            values.var(ddof=1),
        )
        cells = (
            short(figure if abs(figure) > tiny**power else 0)
            for figure, power in zip(figures, (1, 1, 1, 2, 2), strict=True)
        )
        rows.append(
            [
                name,
                *(
                    Span(cell, style)
                    for cell, style in zip(cells, ("bold", "", "bold", "bold", ""), strict=True)
                ),
            ]
        )
    return table(rows, "lrrrrr")


def _counts(frame: Frame, found: Targets) -> Block:
    one, ten, hundred = (count_text(found.episodes[length], length) for length in (1, 10, 100))
    return prose(frame, "episode_counts", one=one, ten=ten, hundred=hundred)


def count_text(log_count: float, length: int) -> str:
    """In full if it is short; as a power, such as 5¹⁰⁰, if it is one."""
    if log_count < 9:
        return f"{round(10**log_count):,}"
    base = 10 ** (log_count / length)
    rough = f"{10 ** (log_count % 1):.1f} × {raised('10', math.floor(log_count))}"
    return (
        f"{raised(str(round(base)), length)} ≈ {rough}"
        if math.isclose(base, round(base), rel_tol=1e-13)
        else f"≈ {rough}"
    )
