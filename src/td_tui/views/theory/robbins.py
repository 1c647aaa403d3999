"""Robbins-Monro, and the two switches that turn it into TD."""

import numpy as np

from td_tui.explain.arithmetic import difference
from td_tui.explain.numbers import bracketed, given, short
from td_tui.explain.story import move_line
from td_tui.explain.text import say
from td_tui.explain.transcript import columns
from td_tui.explain.working import Equation, worked
from td_tui.learning.records import GOES_ON, Move, Update
from td_tui.session.theory.robbins import Samples, enough, sampled
from td_tui.session.theory.subjects import td_of
from td_tui.views.axes import Axis, counting
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import Block, Line, Span, beside, table, tall, with_aside
from td_tui.views.plot import Series, level, plot
from td_tui.views.theory.page import prose, room, state_name, title

NOISY = "g̃"


def robbins_view(frame: Frame) -> Block:
    place, dials = frame.place, frame.place.theory
    switches = (dials.follows, dials.bootstraps)
    findings = frame.lab.fetch(
        sampled, place.scenario, place.state, *switches, enough(dials.samples)
    )
    top = [title(frame, alpha=td_of(place.scenario).alpha), *_switches(frame)]
    if not frame.narrated:
        verdict = "robbins_" + "".join("01"[switch] for switch in switches)
        top += tall(
            prose(frame, verdict, "good" if all(switches) else "dim", state=state_name(frame)), 3
        )
    if findings.result is None:
        return top + under_way(frame, findings)
    sample = (
        _sample(frame, findings.result)
        if dials.samples
        else prose(frame, "robbins_begin", key=frame.keys.label("next"))
    )
    top += tall(sample, 6)
    return top + _curves(frame.sized(height=room(frame, top)), findings.result)


def _switches(frame: Frame) -> Block:
    def row(key: str, name: str, is_on: bool) -> list[Span | str]:
        sides = (say(f"theory.{name}_{side}", state=state_name(frame)) for side in ("off", "on"))
        chosen = (not is_on, is_on)
        options = (
            Span(f"{'●' if on else '○'} {side}", "bold" if on else "dim")
            for side, on in zip(sides, chosen, strict=True)
        )
        return [Span(frame.keys.label(key), "accent bold"), say(f"theory.{name}"), *options]

    dials = frame.place.theory
    return table(
        [row("less", "samples", dials.follows), row("more", "reads", dials.bootstraps)], "llll"
    )


def _sample(frame: Frame, samples: Samples) -> Block:
    scenario, dials = frame.place.scenario, frame.place.theory
    at = dials.samples - 1
    move, update = Move._make(samples.moves[at].item()), Update._make(samples.updates[at].item())
    terms = worked(scenario, td_of(scenario), move, update, update.reward, False).digits
    expected = float(samples.expected[at])
    ahead = "w" if dials.bootstraps else "v"
    mean, g, g_adds_up = difference(update.old, expected, terms.decimals)
    _, noise, noise_adds_up = difference(update.error, update.old - expected, terms.decimals)
    rows = [
        (
            say("work.target"),
            "=",
            f"r + γ·{ahead}(s′)",
            f"{terms.reward} + {given(scenario.gamma)} × {bracketed(terms.ahead)}",
            terms.target,
            terms.adds_up[0],
        ),
        (
            NOISY,
            "=",
            f"w(s) − {say('work.target')}",
            f"{terms.old} − {bracketed(terms.target)}",
            terms.error,
            terms.adds_up[1],
        ),
        (
            "g",
            "=",
            f"w(s) − E[R + γ·{ahead}(S′)]",
            f"{terms.old} − {bracketed(mean)}",
            g,
            g_adds_up,
        ),
        ("η", "=", f"{NOISY} − g", f"{terms.error} − {bracketed(g)}", noise, noise_adds_up),
        (
            "w(s)",
            "←",
            f"w(s) − α·{NOISY}",
            f"{terms.old} − {terms.alpha} × {bracketed(terms.error)}",
            terms.new,
            terms.adds_up[2],
        ),
    ]
    asides = ("", say("theory.observed"), say("theory.hidden"), say("theory.noise"), "")
    step = move_line(scenario, move if dials.follows else move._replace(ending=GOES_ON))
    block: Block = [[Span(say("theory.sample", count=dials.samples, step=step), "bold")]]
    for one, aside in zip(columns([Equation(*row) for row in rows]), asides, strict=True):
        line: Line = [Span(f" {one.left} {one.signed} {one.symbols} = {one.numbers} {one.equals} ")]
        line.append(Span(one.result, "written bold" if one.sign == "←" else "bold"))
        block.append(with_aside(line, [Span(aside, "dim")], frame.width))
    return block


def _curves(frame: Frame, samples: Samples) -> Block:
    place, count = frame.place, frame.place.theory.samples
    scenario, x, each = place.scenario, counting(count), frame.width // 2 - 1
    steps, estimates = samples.estimates(
        place.state, count, td_of(scenario).initial_table(scenario.world)
    )
    noise = np.cumsum(samples.noise[:count]) / np.arange(1, count + 1)
    truth, widest = float(scenario.process.values[place.state]), float(np.abs(noise).max(initial=0))
    left = [level(truth, x, say("main.true")), Series(steps, estimates, "series0", "w")]
    right = [level(0, x), Series(np.arange(1, count + 1), noise, "series1")]
    titles = (
        say(
            "theory.robbins_estimate",
            state=state_name(frame),
            value=short(estimates[-1]),
            true=short(truth),
        ),
        say("theory.robbins_noise", value=short(noise[-1], 3) if count else "?"),
    )
    axes = (None, Axis.around(-widest, widest) if widest else Axis(-1, 1))
    blocks = [
        [
            [Span(text, "bold")],
            *plot(series, each, frame.height - 1, x, y, say("theory.samples_axis")),
        ]
        for text, series, y in zip(titles, (left, right), axes, strict=True)
    ]
    return beside(blocks, [each, each])
