"""Step sizes raced against one another, and against a reward that changes."""

from collections.abc import Sequence

from td_tui.explain.numbers import given, short
from td_tui.explain.text import say
from td_tui.session.theory.schedules import CONSTANT, DECAYING, drift, race
from td_tui.views.axes import Axis
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import Block, Span, heads, table
from td_tui.views.panels import learner_style
from td_tui.views.plot import Series, plot
from td_tui.views.theory.page import comment, prose, room, state_name, title


def race_view(frame: Frame) -> Block:
    steps = frame.place.theory.steps
    findings = frame.lab.fetch(race, frame.place.scenario, steps)
    top = [title(frame, steps=steps)]
    if (result := findings.result) is None:
        return top + under_way(frame, findings)
    rows: list[Sequence[Span | str]] = [
        heads(
            "α",
            "Σα = ∞",
            "Σα² < ∞",
            say("theory.rmse_from", first=short(result.tallies[0].rmse[0], 3)),
            "",
        )
    ]
    series = []
    for index, (entrant, tally) in enumerate(zip(result.entrants, result.tallies, strict=True)):
        alpha, style = entrant.learner.alpha, learner_style(index)
        met = (alpha.sum_diverges, alpha.squares_converge)
        signs = (Span("✓", "good") if holds else Span("✗", "warn") for holds in met)
        note = (
            "race_jitters"
            if alpha.constant
            else "race_stalls"
            if not all(met)
            else "race_slow"
            if alpha.p == 1
            else "race_good"
        )
        rows.append(
            [
                Span(entrant.label, f"{style} bold"),
                *signs,
                Span(short(tally.rmse[-1], 3), "bold"),
                Span(say(f"theory.{note}"), "dim"),
            ]
        )
        series.append(Series(result.at[1:], tally.rmse[1:], style, entrant.label))
    foot = table(rows, "lrrrl")
    y = Axis.around(*(one.ys for one in series), log=True)
    x = Axis(max(steps / 10**4, 1), steps, log=True)
    return (
        top
        + plot(series, frame.width, room(frame, top, foot), x, y, say("theory.log_steps"))
        + foot
    )


def drift_view(frame: Frame) -> Block:
    place, steps = frame.place, frame.place.theory.steps
    findings = frame.lab.fetch(drift, place.scenario, place.state, steps)
    top = [title(frame)]
    if (result := findings.result) is None:
        return top + under_way(frame, findings)
    top += prose(
        frame,
        "drift_change",
        step=result.changes_at,
        state=state_name(frame),
        bonus=given(result.bonus),
        before=short(result.truth[0]),
        after=short(result.truth[-1]),
    )
    series = [Series(result.steps, result.truth, "dim", say("main.true"), dashed=True)]
    for alpha, style in ((DECAYING, "series0"), (CONSTANT, "series1")):
        series.append(Series(result.steps, result.estimates[alpha], style, str(alpha)))
    lags = {"constant": short(result.lag(CONSTANT), 3), "decaying": short(result.lag(DECAYING), 3)}
    foot = prose(frame, "drift_lag", "bold", fixed=CONSTANT, fading=DECAYING, **lags) + comment(
        frame, "drift_why"
    )
    return (
        top
        + plot(
            series, frame.width, room(frame, top, foot), Axis(0, steps), x_label=say("main.steps")
        )
        + foot
    )
