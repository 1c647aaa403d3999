"""What the board shows of a run: tables of values, and the agent's path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from td_tui.explain.numbers import given
from td_tui.explain.text import say
from td_tui.files.scenario import Scenario
from td_tui.learning.records import APPLIED, ENDED, NO_NEXT_ACTION
from td_tui.model.world import NONE, Floats, Ints
from td_tui.session.place import Place, Standing
from td_tui.views.heat import Scale
from td_tui.views.lines import Line, Span

WRITTEN, READ, SELECTED, TRACED, AGENT, TRODDEN = "■", "◇", "▸", "~", "●", "•"


@dataclass(frozen=True)
class Values:
    """A table to draw."""

    title: Line
    values: Floats
    q: Floats | None = None  # what its greedy arrows follow
    by_direction: bool = False  # whether cells show q rather than the state's value
    counts: Ints | None = None  # by entry; an entry never updated is drawn faint
    written: int = NONE  # states
    read: int = NONE
    written_choice: int = NONE
    read_choices: range = range(0)
    traces: Mapping[int, float] = field(default_factory=dict)  # by state

    def marks(self, state: int, selected: bool) -> tuple[str, str]:
        """The signs beside a state's name, and the style that goes with them."""
        signs = WRITTEN * (state == self.written) + READ * (state == self.read)
        if signs:
            return signs, "written_tag" if state == self.written else "read_tag"
        return (SELECTED, "selected_tag") if selected else ("", "")


@dataclass(frozen=True)
class Walk:
    """An agent and its episode so far."""

    title: Line
    agent: int
    path: frozenset[int]
    preference: Floats | None  # by choice: arrows point where it is highest


def learner_style(index: int) -> str:
    return f"series{index % 6}"


def name_of(standing: Standing) -> Span:
    return Span(standing.learner.name, f"{learner_style(standing.index)} bold")


def settings_of(standing: Standing) -> str:
    """What the learner's name leaves unsaid."""
    learner, method = standing.learner, say(f"work.{standing.learner.method}")
    parts = {
        method: method not in learner.name,
        f"α {learner.alpha}": not learner.batch,
        say("work.batch", method="").strip(): learner.batch,
        say(
            "work.first_visit" if learner.first_visit else "work.every_visit", method=""
        ).strip(): learner.is_mc,
        f"n {learner.n}": learner.n > 1,
        f"λ {given(learner.lam or 0)}": learner.lam is not None,
        f"ε {learner.explore}": learner.explore is not None,
    }
    return " · ".join(part for part, applies in parts.items() if applies)


def estimates(place: Place, standing: Standing) -> Values:
    world, learner = place.scenario.world, standing.learner
    values, about = standing.values, settings_of(standing)
    if place.table == "errors" and standing.truth is not None:
        with np.errstate(all="ignore"):
            values, about = values - standing.truth, say("main.errors")
    title = [name_of(standing), Span(f" {about}", "dim")]
    q = standing.table if learner.by_action else None
    by_direction = learner.by_action and place.table == "estimates"
    written = read = written_choice = NONE
    read_choices, update, move = range(0), standing.update, standing.move
    if update and move and update.fate == APPLIED:
        written, written_choice = learner.state_of(world, update.entry), update.entry
    if update and move and not learner.waits and update.fate != NO_NEXT_ACTION:
        if move.ending != ENDED or world.terminal[move.next_state]:
            read = move.next_state
            read_choices = world.choices(read)
        if update.read != NONE:
            read_choices = range(update.read, update.read + 1)
    traces: dict[int, float] = {}
    if learner.lam is not None:
        live = standing.updates[standing.updates["trace"] >= 0.005]
        for entry, trace in live[["entry", "trace"]].tolist():
            state = learner.state_of(world, entry)
            traces[state] = max(trace, traces.get(state, 0.0))
    marks = (written, read, written_choice, read_choices, traces)
    return Values(title, values, q, by_direction, standing.counts, *marks)


def truths(place: Place, standing: Standing) -> Values:
    aim = standing.learner.aim(place.scenario.process)
    is_policy = aim is place.scenario.process
    epsilon = standing.learner.aims_at_epsilon
    about = (
        "main.true_of_policy" if is_policy else "main.true_soft" if epsilon else "main.true_optimal"
    )
    title = [Span(say("main.true"), "bold"), Span(f" {say(about, epsilon=epsilon)}", "dim")]
    return Values(title, aim.values, aim.q if standing.learner.by_action else None)


def walk(place: Place, standing: Standing) -> Walk:
    scenario, learner, move = place.scenario, standing.learner, standing.move
    agent, path = standing.run.agent.state, frozenset[int]()
    about_to_start = place.steering and standing.stopped and place.shown == place.moment.presses
    if move and not about_to_start:
        entries = standing.run.recent(
            move.step - min(move.length, 200 if scenario.world.has_episodes else 8) + 1, move.step
        )[0]
        states = scenario.world.owner[entries] if learner.by_action else entries
        agent, path = move.next_state, frozenset(states.tolist())
    if learner.explore:
        return Walk([Span(say("main.greedy"), "bold")], agent, path, standing.table)
    policy = scenario.process.policy if scenario.has_model else None
    return Walk([Span(say("main.world"), "bold")], agent, path, policy)


def looked_at(place: Place, standing: Standing) -> list[int]:
    """The states that scrolling keeps in sight, the most important first."""
    if place.follows_selection and place.selected is not None:
        return [place.selected]
    world, update, move = place.scenario.world, standing.update, standing.move
    written = [standing.learner.state_of(world, update.entry)] if update else []
    if place.shown and written:
        return written
    return [walk(place, standing).agent, *(written or ([move.state] if move else []))]


def scale_of(place: Place) -> Scale:
    if not place.scenario.has_model:
        return Scale.over(standing.table for standing in place.standings)
    return _steady_scale(place.scenario, place.table == "errors")


@lru_cache(maxsize=4)
def _steady_scale(scenario: Scenario, of_errors: bool) -> Scale:
    """Wide enough for the truth and the first guesses, so a colour means one thing all run."""
    tables = []
    for learner in scenario.learners:
        truth, first = learner.aim(scenario.process).values, scenario.new_run(learner).values()
        tables += [first - truth, truth - first] if of_errors else [first, truth]
    return Scale.over(tables)
