"""Sampling starts, actions and outcomes from uniform draws."""

import numpy as np

from td_tui.learning.engine.draws import FIRST_ACTION, START, uniform
from td_tui.learning.engine.records import Dynamics, Indices, Memory, Rule, Tape
from td_tui.learning.schedule import step_size
from td_tui.model.world import NONE, Floats


def run_of(first: Indices, at: int) -> tuple[int, int]:
    """Where a state's choices, or a choice's outcomes, begin and stop."""
    return int(np.int64(first[at])), int(np.int64(first[at + 1]))


def sample(cdf: Floats, first: int, stop: int, u: float) -> int:
    """The first index whose cumulative probability exceeds u."""
    while stop - first > 5:
        middle = (first + stop) // 2
        if u < cdf[middle - 1]:
            stop = middle
        else:
            first = middle
    found = first
    for ahead in range(4):  # counting beats a search that the CPU cannot predict
        if first + ahead + 1 < stop:
            found += u >= cdf[np.uint32(first + ahead)]
    return found


def outcome_of(world: Dynamics, choice: int, u: float) -> int:
    if len(world.reward) == len(world.policy):  # every choice has just the one
        return choice
    first, stop = run_of(world.first_outcome, choice)
    return sample(world.outcome_cdf, first, stop, u)


def greediest(q: Floats, first: int, stop: int) -> int:
    """argmax q over one state's choices; the first, if several tie."""
    best, top = first, q[first]
    for choice in range(first + 1, stop):
        if q[choice] > top:
            best, top = choice, q[choice]
    return best


def best_choice(world: Dynamics, q: Floats, state: int) -> int:
    """NONE in a terminal state."""
    first, stop = run_of(world.first_choice, state)
    return greediest(q, first, stop) if first < stop else NONE


def exploration(rule: Rule, memory: Memory) -> float:
    """ε now. Its n counts episodes, or steps where there are none."""
    agent = memory.agent[0]
    return step_size(rule.epsilon, (agent["episodes"] if rule.episodic else agent["step"]) + 1)


def choose(world: Dynamics, rule: Rule, memory: Memory, state: int, u: float) -> int:
    """Draw an action from the scenario's policy, or ε-greedily with ties broken at random."""
    first, stop = run_of(world.first_choice, state)
    if not rule.explores:
        return sample(world.policy_cdf, first, stop, u)
    epsilon = exploration(rule, memory)
    memory.agent[0]["explored"] = u < epsilon
    if u < epsilon:
        return int(first + int(u / epsilon * (stop - first)))
    q = memory.estimates
    best = greediest(q, first, stop)
    ties = 0
    for choice in range(first, stop):
        ties += q[choice] == q[best]
    if ties > 1:
        skip = int((u - epsilon) / (1 - epsilon) * ties)
        for choice in range(best, stop):
            if q[choice] == q[best]:
                if skip == 0:
                    return choice
                skip -= 1
    return best


def begin_episode(world: Dynamics, rule: Rule, memory: Memory, tape: Tape) -> None:
    agent = memory.agent[0]
    agent["began"] = agent["step"]
    agent["gain"] = 0.0
    agent["discount"] = 1.0
    agent["live"] = 0
    agent["endless"] = 0
    if agent["step"] < len(tape.recorded):
        agent["state"] = tape.recorded[agent["step"]]["state"]
    else:
        state = world.starts[int(uniform(tape.stream, START) * len(world.starts))]
        agent["state"] = state
        agent["choice"] = choose(world, rule, memory, state, uniform(tape.stream, FIRST_ACTION))
