"""A comparison as data, as CSV and as a report."""

import csv
import io
import math
from collections.abc import Iterator
from typing import IO

import numpy as np

from td_tui.cli import tables
from td_tui.explain.describing import bias_claim, settings_in_words, truth_name
from td_tui.explain.text import say
from td_tui.files.cells import as_cell, as_csv_bytes
from td_tui.model.world import Floats
from td_tui.session.experiments.comparison import Comparison
from td_tui.session.experiments.sweep import mean_rmse, u_curves
from td_tui.session.experiments.tally import Tally
from td_tui.views.comparison import u_plot, unit_of
from td_tui.views.drawing.axes import Axis
from td_tui.views.drawing.lines import text_of
from td_tui.views.drawing.plot import Series, plot


def curves(tally: Tally, by_episode: bool) -> dict[str, Floats]:
    """One figure for each point. Bias², variance and MSE are means over the non-terminal states."""
    bias_squared, variance = tally.over_states
    found = {
        "rmse": tally.rmse,
        "rmse_sd": tally.rmse_spread,
        "mean_bias_squared": bias_squared,
        "mean_variance": variance,
        "mse": bias_squared + variance,
    }
    if by_episode:
        found["reward_per_episode"] = np.append(np.nan, tally.per_episode(tally.earned))
        found["steps_per_episode"] = np.append(np.nan, tally.per_episode(tally.steps))
    return found


def as_data(result: Comparison) -> dict[str, object]:
    return {"runs": result.runs, "at": result.at.tolist(), "learners": _learners(result)}


def _learners(result: Comparison) -> Iterator[tuple[str, object]]:
    for entrant, tally, overall in zip(
        result.entrants, result.tallies, mean_rmse(result), strict=True
    ):
        final = {
            "mean": tally.truth + tally.bias[-1],
            "bias": tally.bias[-1],
            "variance": tally.squares[-1] / tally.runs,
            "bias_if_visited": tally.bias_if_visited[-1],
            "runs_that_visited": tally.visitors[-1].astype(int),
        }
        data = {"settings": dict(entrant.settings), "mean_rmse": overall}
        data |= {name: ys.tolist() for name, ys in curves(tally, result.span.by_episode).items()}
        data |= {name: tables.by_state(entrant.scenario.world, xs) for name, xs in final.items()}
        yield entrant.label, data


def write_csv(result: Comparison, file: IO[bytes]) -> None:
    by_episode = result.span.by_episode
    heads = [
        "learner",
        "episodes" if by_episode else "steps",
        *curves(result.tallies[0], by_episode),
    ]
    file.write(as_csv_bytes(",".join(heads) + "\n", "".join(result.labels)))
    for label, tally in zip(result.labels, result.tallies, strict=True):
        text, columns = io.StringIO(), (ys.tolist() for ys in curves(tally, by_episode).values())
        csv.writer(text, lineterminator="\n").writerows(
            [as_cell(label), at, *(x if math.isfinite(x) else "" for x in figures)]
            for at, *figures in zip(result.at.tolist(), *columns, strict=True)
        )
        file.write(text.getvalue().encode())


def report(result: Comparison, logarithmic: bool) -> Iterator[str]:
    unit = unit_of(result)
    yield tables.title(result.entrants[0].scenario)
    yield say("cli.compared", count=result.runs, length=result.span.count, unit=unit)
    yield ""
    yield from _plot(result, logarithmic)
    yield ""
    earns = result.span.by_episode and any(one.learner.explore for one in result.entrants)
    titles = [
        "cli.learner",
        "cli.settings",
        "cli.final_rmse",
        "cli.spread",
        "cli.mean_rmse",
        "theory.bias_squared",
        "theory.variance",
    ]
    rows = [[say(title) for title in titles + ["theory.reward_per_episode"] * earns]]
    for entrant, tally, overall in zip(
        result.entrants, result.tallies, mean_rmse(result), strict=True
    ):
        last = {name: float(ys[-1]) for name, ys in curves(tally, False).items()}
        figures = [
            last["rmse"],
            last["rmse_sd"],
            overall,
            last["mean_bias_squared"],
            last["mean_variance"],
        ]
        figures += [tally.earned[-1] / result.span.count] * earns
        rows.append(
            [entrant.label, settings_in_words(entrant.learner), *map(tables.number, figures)]
        )
    yield from tables.aligned(list(zip(*rows, strict=True)), names=2)
    yield ""
    notes = {}
    for one in result.entrants:
        if one.learner.by_action:
            notes[
                say("theory.measured_against", name=one.learner.name, truth=truth_name(one.learner))
            ] = True
        elif not one.learner.method.bootstraps:
            notes[f"{one.label}: {bias_claim(one.scenario, one.learner, result.span)}"] = True
    yield from notes
    unswept = [one.learner for one in result.entrants if not one.settings and one.learner.has_alpha]
    if len({one.alpha for one in unswept}) > 1:
        yield say("cli.unlike", alpha=unswept[0].alpha)


def _plot(result: Comparison, logarithmic: bool) -> Iterator[str]:
    if u_curves(result):
        yield say("cli.mean_rmse")
        along = next(one.settings[1][0] for one in result.entrants if len(one.settings) == 2)
        block = u_plot(result, 78, 16, along)
    else:
        yield say("main.rmse")
        first = int(logarithmic)
        series = [
            Series(result.at[first:], tally.rmse[first:], label=one.label)
            for one, tally in zip(result.entrants, result.tallies, strict=True)
        ]
        x = Axis(first, max(result.span.count, 2 * first), logarithmic)
        y = Axis.around(*([] if logarithmic else [0]), *(one.ys for one in series), log=logarithmic)
        block = plot(series, 78, 16, x, y, unit_of(result))
    yield from map(text_of, block)
