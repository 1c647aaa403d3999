"""What the learners do over many runs."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.describing import bias_claim
from td_tui.explain.numbers import short
from td_tui.explain.text import say
from td_tui.session.experiment import Comparison
from td_tui.session.sweep import u_curves
from td_tui.session.theory.many_runs import RUNS, family, repeated
from td_tui.session.theory.subjects import check_acts
from td_tui.views.axes import Axis
from td_tui.views.board import visible
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import Block, Span, beside, heads, table, wrapped
from td_tui.views.panels import learner_style, name_of
from td_tui.views.plot import Series, level, plot, side_by_side
from td_tui.views.theory.page import comment, room, state_name, title


def unit_of(result: Comparison) -> str:
    return say("main.episodes" if result.span.by_episode else "main.steps")


def _repeated(frame: Frame) -> tuple[Block, Comparison | None, Block]:
    """The title, the result so far, and word of what is still to come."""
    place = frame.place
    check_acts(place.scenario.process, place.state)
    findings = frame.lab.fetch(repeated, place.scenario, place.theory.episodes)
    runs = findings.result.runs if findings.result else RUNS
    return [title(frame, count=runs)], findings.result, under_way(frame, findings)


def _names(frame: Frame, about: str) -> Block:
    shown = visible(frame.place, frame.width)
    each = (frame.width + 2) // len(shown) - 2
    return beside(
        [[[name_of(one), Span(f" {about}", "dim")]] for one in shown], [each] * len(shown)
    )


def mse_view(frame: Frame) -> Block:
    top, result, waiting = _repeated(frame)
    if result is None:
        return top + waiting
    state, plots, claims = frame.place.state, [], []
    titles = ("bias_squared", "variance", "mse", "bias", "bias_visited")
    rows: list[Sequence[Span | str]] = [
        heads(say("theory.at_end"), *(say(f"theory.{one}") for one in titles))
    ]
    for one in visible(frame.place, frame.width):
        tally = result.tallies[one.index]
        with np.errstate(all="ignore"):
            bias, variance = tally.bias[:, state], tally.variance[:, state]
            parts = {"bias_squared": bias**2, "variance": variance, "mse": bias**2 + variance}
        styles = ("series4", "series3", "")
        plots.append(
            [
                Series(result.at, ys, style, say(f"theory.{name}"))
                for (name, ys), style in zip(parts.items(), styles, strict=True)
            ]
        )
        doubt = short(2 * float(np.sqrt(variance[-1] / max(tally.runs - 1, 1))), 1)
        visitors = int(tally.visitors[-1, state])
        among = short(tally.bias_if_visited[-1, state], 3) if visitors else "?"
        figures = (short(ys[-1], 3) for ys in parts.values())
        rows.append(
            [
                name_of(one),
                *figures,
                f"{short(bias[-1], 3)} ± {doubt}",
                say("theory.among", bias=among, count=visitors),
            ]
        )
        if not frame.narrated and (
            claim := bias_claim(frame.place.scenario, one.learner, result.span)
        ):
            claims += wrapped(f"{one.learner.name}: {claim}", frame.width, "dim")
    top += _names(frame, say("theory.log_scale"))
    foot = table(rows, "lrrrrr") + (waiting or claims + comment(frame, "two_errors"))
    x = Axis(0, result.span.count)
    return (
        top
        + side_by_side(plots, frame.width, room(frame, top, foot), x, unit_of(result), log=True)
        + foot
    )


def spread_view(frame: Frame) -> Block:
    top, result, waiting = _repeated(frame)
    if result is None:
        return top + waiting
    state, x = frame.place.state, Axis(0, result.span.count)
    estimates, errors, finals = [], [], []
    for one in visible(frame.place, frame.width):
        tally, style = result.tallies[one.index], learner_style(one.index)

        def band(mean: np.ndarray, spread: np.ndarray, style: str = style) -> list[Series]:
            with np.errstate(all="ignore"):
                edges = [Series(result.at, mean + sign * spread, "dim") for sign in (-1, 1)]
            return [*edges, Series(result.at, mean, style, say("theory.mean"))]

        truth = level(float(tally.truth[state]), x, say("main.true"))
        estimates.append([truth, *band(tally.mean[:, state], np.sqrt(tally.variance[:, state]))])
        errors.append(band(tally.rmse, tally.rmse_spread))
        finals.append(
            f"{one.learner.name} {short(tally.rmse[-1], 3)} ± {short(tally.rmse_spread[-1], 2)}"
        )
    foot = waiting or wrapped(
        say("theory.spread_final", finals=", ".join(finals)), frame.width, "bold"
    )
    foot += comment(frame, "spread_key")
    rows = room(frame, top, foot) - 2
    top += _names(frame, say("theory.estimate_of", state=state_name(frame)))
    top += side_by_side(estimates, frame.width, rows - rows // 2, x, unit_of(result))
    top += _names(frame, say("theory.rmse_all"))
    return top + side_by_side(errors, frame.width, rows // 2, x, unit_of(result)) + foot


def family_view(key: str, frame: Frame) -> Block:
    findings = frame.lab.fetch(family, frame.place.scenario, key)
    if (result := findings.result) is None:
        return [title(frame), *under_way(frame, findings)]
    top = [title(frame)]
    top += wrapped(
        say("theory.family_how", count=result.span.count, unit=unit_of(result), runs=result.runs),
        frame.width,
        "dim",
    )
    curves = u_curves(result)
    best = {
        name: int(np.nanargmin(np.append(ys, np.inf))) % len(ys) for name, (_, ys) in curves.items()
    }
    rows = [
        [
            Span("", "dim"),
            *(Span(name, f"{learner_style(index)} bold") for index, name in enumerate(curves)),
        ],
        [
            Span(say("theory.best_alpha"), "dim"),
            *(Span(short(xs[best[name]])) for name, (xs, _) in curves.items()),
        ],
        [
            Span(say("main.rmse"), "dim"),
            *(Span(short(ys[best[name]], 3)) for name, (_, ys) in curves.items()),
        ],
    ]
    foot = table(rows, "l" + "r" * len(curves), gap=4) + under_way(frame, findings)
    return top + u_plot(result, frame.width, room(frame, top, foot), "α") + foot


def u_plot(result: Comparison, width: int, height: int, x_label: str) -> Block:
    """A curve leaves the top where learning does more harm than good."""
    curves = u_curves(result)
    y = Axis.around(result.tallies[0].rmse[0], *(np.fmin.reduce(ys) for _, ys in curves.values()))
    series = [
        Series(xs, ys, learner_style(index), name, named_at_lowest=True)
        for index, (name, (xs, ys)) in enumerate(curves.items())
    ]
    return plot(series, width, height, Axis.around(*(xs for xs, _ in curves.values())), y, x_label)
