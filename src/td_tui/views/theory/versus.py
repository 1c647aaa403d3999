"""The lecture's table of TD against MC, each row with evidence from this run."""

import numpy as np

from td_tui.explain.numbers import short
from td_tui.explain.text import say
from td_tui.session.span import has_episodes
from td_tui.session.theory.evidence import Witness, evidence
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import Block, Span, beside, wrapped
from td_tui.views.panels import learner_style
from td_tui.views.theory.page import comment, state_name, title

ROWS = ("online", "continuing", "bootstrap", "variance", "bias")
LABEL = 11


def versus_view(frame: Frame) -> Block:
    findings = frame.lab.fetch(evidence, frame.place)
    each = (frame.width - LABEL) // 2 - 2
    widths, kinds = [LABEL, each, each], ("td", "mc")
    names = [
        [[Span(say(f"work.{kind}"), f"{learner_style(index)} bold")]]
        for index, kind in enumerate(kinds)
    ]
    shown = dict(zip(kinds, findings.result or (), strict=False))
    facts = {kind: _facts(frame, kind, witness) for kind, witness in shown.items()}
    rows = []
    for row in ROWS:
        cells = [wrapped(say(f"theory.row_{row}", state=state_name(frame)), LABEL, "accent bold")]
        for kind in kinds:
            cell = wrapped(say(f"theory.{kind}_{row}"), each, "bold")
            cells.append(cell + (wrapped(facts[kind][row], each) if facts else [[], []]))
        rows.append(beside(cells, widths))
    foot = under_way(frame, findings) or comment(frame, "versus_targets")
    block = [title(frame), *beside([[], *names], widths)]
    roomy = len(block) + sum(map(len, rows)) + len(rows) + len(foot) <= frame.height
    for cells_of_row in rows:
        block += cells_of_row + [[]] * roomy
    return block + foot


def _facts(frame: Frame, kind: str, witness: Witness) -> dict[str, str]:
    standing, targets, state = witness.standing, witness.targets, frame.place.state
    scenario, steps, name = standing.scenario, standing.moment.step, state_name(frame)
    updates, pending = int(standing.counts.sum()), standing.pending
    latest = say("theory.no_target", state=name)
    if len(targets):
        latest = say("theory.latest_target", state=name, value=short(targets[0]))
    used = say("theory.steps_used", used=steps - pending, steps=steps)
    if kind == "mc" and not has_episodes(scenario):
        used += " " + say("theory.never_ends")
    facts = {
        "online": say("theory.updates_made", updates=updates, pending=pending),
        "continuing": used,
        "bootstrap": latest,
    }
    exact = {"variance": "?", "bias": "?"}
    sampled = dict(exact)
    if len(targets) > 1:
        sampled["variance"] = short(float(np.var(targets, ddof=1)), 3)
    if scenario.has_model:
        process, truth = scenario.process, scenario.process.values
        mean, variance = (
            process.target_moments(standing.table)
            if kind == "td"
            else (truth, process.return_variance)
        )
        exact = {
            "variance": short(variance[state], 3),
            "bias": short(round(mean[state] - truth[state], 12), 3),
        }
        if len(targets):
            sampled["bias"] = short(float(targets.mean() - truth[state]), 3)
    for row in exact:
        facts[row] = say(f"theory.{kind}_exactly", value=exact[row])
        facts[row] += "\n" + say("theory.in_latest", value=sampled[row], count=len(targets))
    if kind == "mc" and scenario.world.max_steps is not None:
        facts["bias"] += " " + say("theory.cuts_bias")
    return facts
