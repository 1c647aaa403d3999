"""Whether this learner meets the convergence theorem's conditions, entry by entry."""

import numpy as np

from td_tui.explain.numbers import short
from td_tui.explain.text import say
from td_tui.explain.working import tables_of
from td_tui.learning.learner import Learner
from td_tui.learning.method import Theorem
from td_tui.learning.schedule import Schedule
from td_tui.theory.convergence.outlook import Outlook, brief_label, outlook, visits_in_words
from td_tui.theory.topic import Page, comment, prose, room
from td_tui.views.drawing.lines import (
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
from td_tui.views.frame import Frame

UNVISITED, STARVED = "○", "!"
_SIGNS = {True: Span("✓ ", "good bold"), False: Span("✗ ", "warn bold"), None: Span("? ", "bold")}


def _title(frame: Frame) -> dict[str, object]:
    learner = frame.cursor.focused.learner
    key = "convergence" if learner.has_alpha else "convergence_batch"
    return {"key": key, "name": learner.name, "alpha": learner.alpha}


def _draw(frame: Frame) -> Block:
    scenario, learner = frame.cursor.scenario, frame.cursor.focused.learner
    found, explore, top = None, learner.explore, []
    endless: bool | None = False  # whether every entry is updated for ever
    if scenario.episodes is not None:
        visits = say("theory.visits_recorded")
    elif explore and not (explore.constant and explore.c):
        endless, visits = None, say("theory.visits_fading")
    else:
        found = frame.result(outlook, scenario.process, learner)
        endless, visits = found.covers_all, visits_in_words(scenario.world, learner, found)
    alpha = learner.alpha
    is_good = alpha.sum_diverges and alpha.squares_converge
    if not learner.has_alpha:
        top += prose(frame, "no_step_size")
    elif found is None or found.can_update:
        # A good schedule meets the conditions only with the visits to go with it.
        top += _verdict(
            frame, is_good and (endless or None), _schedule(alpha, bool(endless), found)
        )
    top += _verdict(frame, endless, visits)
    top += prose(frame, _conclusion(learner, scenario.gamma, is_good and bool(endless)), "bold")
    foot = comment(frame, "convergence_key", unvisited=UNVISITED, starved=STARVED)
    return top + _sums(frame.sized(height=room(frame, top, foot)), found) + foot


def _schedule(alpha: Schedule, endless: bool, found: Outlook | None) -> str:
    kind = "steep" if not alpha.sum_diverges else "good" if alpha.squares_converge else "shallow"
    why = say(
        f"theory.since_{'constant' if alpha.constant else kind if alpha.p else 'geometric'}",
        p=f"{alpha.p:g}",
    )
    text = say(f"theory.schedule_{kind}" + "_if" * (kind != "steep" and not endless), why=why)
    if alpha.constant and found and found.possibly.any():
        text += " " + say("theory.noise_stays" if found.is_noisy else "theory.no_noise")
    return text


def _verdict(frame: Frame, holds: bool | None, text: str) -> Block:
    first, *rest = wrapped(text, frame.width - 2)
    return [[_SIGNS[holds], *first], *indented(rest, 2)]


def _conclusion(learner: Learner, gamma: float, holds: bool) -> str:
    is_covered = {
        Theorem.UNDER_A_FIXED_POLICY: learner.explore is None,
        Theorem.WHEN_DISCOUNTED: gamma < 1,
    }
    if not is_covered.get(learner.method.theorem):
        return "theorem_silent"
    return "theorem_holds" if holds else "theorem_fails"


def _sums(frame: Frame, found: Outlook | None) -> Block:
    learner_state, world = frame.cursor.focused, frame.cursor.scenario.world
    learner, size = learner_state.learner, len(learner_state.table)
    entries = np.arange(size) if learner.by_action else world.acting
    selected, tables = learner.entries(world, frame.cursor.state), learner.method.tables
    across, down = max((frame.width + 2) // 40, 1), frame.height - 1
    at = min(int(np.searchsorted(entries, selected.start)), len(entries) - 1) * tables
    page = window_around(at, len(entries) * tables, across * down)
    down, shown = -(-len(page) // across), 6 if learner.has_alpha else 3

    def row(index: int) -> Line:
        entry, weight = int(entries[index // tables]), index % tables * size
        n, alpha = int(learner_state.counts_by_weight[weight + entry]), learner.alpha
        marks = UNVISITED * (n == 0) + STARVED * bool(found and not found.possibly[entry])
        label = brief_label(world, learner, entry)[:9] + tables_of(world, learner, weight)[0]
        sums = (short(alpha.at(n + 1), 2), short(alpha.total(n), 3), short(alpha.total(n, 2), 3))
        style = (
            "selected_tag" if entry in selected else "warn" if STARVED in marks else "dim" * (not n)
        )
        state = learner.state_of(world, entry)
        return [Span(cell, style, state) for cell in (label, marks, f"{n:,}", *sums)[:shown]]

    head = heads("", "  ", "    n", say("theory.next_alpha"), "    Σα", "   Σα²")[:shown]
    blocks = [
        table([head, *map(row, page[first : first + down])], "llrrrr", gap=1)
        for first in range(0, len(page), down)
    ]
    return beside(blocks, [(frame.width + 2) // across - 2] * len(blocks))


PAGE = Page(
    "convergence", _draw, "next forward main focus settings", needs_model=False, title=_title
)
