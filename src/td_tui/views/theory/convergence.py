"""Whether this learner meets the convergence theorem's conditions, state by state."""

from collections.abc import Sequence

import numpy as np

from td_tui.explain.numbers import short
from td_tui.explain.text import say
from td_tui.explain.working import action_label
from td_tui.learning.records import MAX
from td_tui.learning.schedule import Schedule
from td_tui.model.world import Flags, Ints
from td_tui.problems import some
from td_tui.session.place import Standing
from td_tui.session.theory.recurrence import Recurrence, recurrence
from td_tui.views.frame import Frame, under_way
from td_tui.views.lines import (
    Block,
    Line,
    Span,
    beside,
    heads,
    indented,
    table,
    window_around,
    wrapped,
)
from td_tui.views.theory.page import comment, room, title

UNVISITED, STARVED = "○", "!"


def convergence_view(frame: Frame) -> Block:
    place = frame.place
    standing = place.standings[place.focus]
    learner, scenario = standing.learner, place.scenario
    top = [
        title(frame, name=learner.name, alpha=learner.alpha),
        *_verdict(frame, *schedule_verdict(learner.alpha)),
    ]
    sure, possible = np.zeros(len(standing.table), bool), np.ones(len(standing.table), bool)
    always_explores = (
        learner.explore is not None and learner.explore.constant and learner.explore.c > 0
    )
    if scenario.episodes is not None:
        top += _verdict(frame, False, say("theory.visits_recorded"))
    elif learner.explore and not always_explores:
        top += _verdict(frame, None, say("theory.visits_fading"))
    else:
        findings = frame.lab.fetch(recurrence, scenario.process, always_explores)
        if findings.result is None:
            return top + under_way(frame, findings)
        sure, possible = _by_entry(standing, findings.result)
        top += _verdict(frame, *_visits_verdict(standing, sure, possible))
    holds = (
        learner.alpha.sum_diverges
        and learner.alpha.squares_converge
        and sure[_entries(standing)].all()
    )
    top += wrapped(say(f"theory.{_conclusion(frame, standing, bool(holds))}"), frame.width, "bold")
    foot = comment(frame, "convergence_key", unvisited=UNVISITED, starved=STARVED)
    return top + _sums(frame.sized(height=room(frame, top, foot)), standing, possible) + foot


def schedule_verdict(alpha: Schedule) -> tuple[bool, str]:
    if alpha.constant:
        return False, say("theory.schedule_constant")
    key = "steep" if not alpha.sum_diverges else "good" if alpha.squares_converge else "shallow"
    return key == "good", say(f"theory.schedule_{key}", p=f"{alpha.p:g}")


def _verdict(frame: Frame, holds: bool | None, text: str) -> Block:
    sign = {True: Span("✓ ", "good bold"), False: Span("✗ ", "warn bold"), None: Span("? ", "bold")}
    first, *rest = wrapped(text, frame.width - 2)
    return [[sign[holds], *first], *indented(rest, 2)]


def _entries(standing: Standing) -> Ints:
    world = standing.scenario.world
    return np.arange(len(world.action)) if standing.learner.by_action else world.acting


def _by_entry(standing: Standing, recurs: Recurrence) -> tuple[Flags, Flags]:
    if not standing.learner.by_action:
        return recurs
    process = standing.scenario.process
    taken = (process.policy > 0) | (standing.learner.explore is not None)
    return recurs.surely[process.world.owner] & taken, recurs.possibly[process.world.owner] & taken


def _label(standing: Standing, entry: int) -> str:
    world, learner = standing.scenario.world, standing.learner
    name = world.names[learner.state_of(world, entry)]
    return f"{name} {action_label(world, entry)}" if learner.by_action else name


def _visits_verdict(standing: Standing, sure: Flags, possible: Flags) -> tuple[bool, str]:
    entries = _entries(standing)
    if sure[entries].all():
        return True, say(
            "theory.visits_all_pairs" if standing.learner.by_action else "theory.visits_all"
        )
    if not sure.any():
        return False, say("theory.visits_by_luck")
    kept, lost = entries[sure[entries]], entries[~possible[entries]]
    fewer = kept if len(kept) <= len(lost) else lost
    names = some([_label(standing, entry) for entry in fewer.tolist()], 5)
    return False, say("theory.visits_only" if fewer is kept else "theory.visits_not", names=names)


def _conclusion(frame: Frame, standing: Standing, holds: bool) -> str:
    learner = standing.learner
    one_step = not learner.waits and learner.n == 1 and learner.lam is None
    if (
        not one_step
        or (learner.explore and learner.reads != MAX)
        or (learner.reads == MAX and standing.scenario.gamma == 1)
    ):
        return "theorem_silent"
    return "theorem_holds" if holds else "theorem_fails"


def _sums(frame: Frame, standing: Standing, possible: Flags) -> Block:
    world, learner, entries = standing.scenario.world, standing.learner, _entries(standing)
    selected = learner.entries(world, frame.place.state)
    across, down = max((frame.width + 2) // 40, 1), frame.height - 1
    at = min(int(np.searchsorted(entries, selected.start)), len(entries) - 1)
    page = entries[window_around(at, len(entries), across * down)].tolist()
    down = -(-len(page) // across)
    counted = say("main.updated" if learner.is_mc else "main.visits")

    def row(entry: int) -> Line:
        n, alpha = int(standing.counts[entry]), learner.alpha
        marks = UNVISITED * (n == 0) + STARVED * (not possible[entry])
        cells = (
            _label(standing, entry)[:9],
            marks,
            f"{n:,}",
            short(alpha.at(n + 1), 2),
            short(alpha.total(n), 3),
            short(alpha.total(n, 2), 3),
        )
        style = (
            "selected_tag"
            if entry in selected
            else "warn"
            if STARVED in marks
            else ""
            if n
            else "dim"
        )
        return [Span(cell, style, learner.state_of(world, entry)) for cell in cells]

    blocks = []
    for first in range(0, len(page), down):
        rows: list[Sequence[Span]] = [
            heads("", "  ", counted, say("theory.next_alpha"), "    Σα", "   Σα²")
        ]
        blocks.append(
            table(rows + [row(entry) for entry in page[first : first + down]], "llrrrr", gap=1)
        )
    return beside(blocks, [(frame.width + 2) // across - 2] * len(blocks))
