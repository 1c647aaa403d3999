"""The learners that the theory is about, whatever learners the scenario has."""

from dataclasses import replace

from td_tui.files.scenario import Scenario
from td_tui.learning.learner import Learner
from td_tui.learning.schedule import Schedule
from td_tui.model.process import Process
from td_tui.problems import bad
from td_tui.session.span import Span


def td_of(scenario: Scenario) -> Learner:
    """The scenario's own TD(0), or else one with the usual step size."""
    found = (learner for learner in scenario.learners if learner.is_td0)
    return next(found, Learner("TD", "td", Schedule(0.1), scenario.learners[0].initial))


def sampling(scenario: Scenario) -> Scenario:
    """The scenario, drawing its own moves even where it came with recorded ones."""
    scenario.need_model()
    return replace(scenario, episodes=None)


def pinned(process: Process, state: int, max_steps: int | None) -> Process:
    """The same world, with every episode started in one state."""
    check_acts(process, state)
    world = replace(process.world, starts=process.world.starts[:1] * 0 + state, max_steps=max_steps)
    return Process(world, process.policy, process.gamma)


def check_acts(process: Process, state: int) -> None:
    if process.world.terminal[state]:
        raise bad("terminal_selected", name=process.world.names[state])


def usual_span(scenario: Scenario, episodes: int) -> Span:
    """So many episodes or, where they may never end, a hundred steps for each."""
    explores = all(one.explore and one.explore.c for one in scenario.learners)
    if scenario.world.has_episodes and (explores or scenario.process.episode_length < float("inf")):
        return Span(episodes, True)
    return Span(100 * episodes, False)
