"""estimate ← estimate − α·(estimate − target). Every method is this, with its own target."""

from typing import NamedTuple

from td_tui.learning.engine.records import APPLIED, ENDED, Dynamics, Memory, Rule, Tape
from td_tui.learning.schedule import step_size
from td_tui.model.world import NONE


class Experience(NamedTuple):
    step: int
    entry: int
    outcome: int
    reward: float
    next_state: int
    next_choice: int
    ending: int


class Target(NamedTuple):
    visit: int
    reward: float
    read: int
    ahead: float
    value: float


def error(estimate: float, target: float) -> float:
    """δ = estimate − target, in Zhao's sign."""
    return estimate - target


def updated(estimate: float, alpha: float, delta: float) -> float:
    return estimate - alpha * delta


def backed_up(reward: float, gamma: float, ahead: float) -> float:
    """r + γ·(the value of what lies ahead)."""
    return reward + gamma * ahead


def one_step(world: Dynamics, seen: Experience, read: int, ahead: float) -> Target:
    """The target of the step just taken. Nothing lies ahead of an ending."""
    if seen.ending == ENDED:
        read, ahead = NONE, 0.0
    return Target(seen.step, seen.reward, read, ahead, backed_up(seen.reward, world.gamma, ahead))


def update(rule: Rule, memory: Memory, tape: Tape, weight: int, target: Target) -> None:
    """With one table, a weight's number is its entry's."""
    delta = error(memory.weights[weight], target.value)
    write(memory, tape, weight, target, delta, count_visit(rule, memory, weight), 1.0)


def count_visit(rule: Rule, memory: Memory, weight: int) -> float:
    """Count one more update of the weight, and give its step size."""
    memory.counts[weight] += 1
    return step_size(rule.alpha, memory.counts[weight])


def write(
    memory: Memory,
    tape: Tape,
    weight: int,
    target: Target,
    delta: float,
    alpha: float,
    trace: float,
) -> None:
    old = memory.weights[weight]
    memory.weights[weight] = updated(old, alpha * trace, delta)
    if len(tape.updates):
        log(memory, tape, weight, target, APPLIED, (old, delta, alpha, trace))


def skip(memory: Memory, tape: Tape, weight: int, target: Target, fate: int) -> None:
    if len(tape.updates):
        log(memory, tape, weight, target, fate, (memory.weights[weight], 0.0, 0.0, 0.0))


def log(
    memory: Memory, tape: Tape, weight: int, target: Target, fate: int, terms: tuple[float, ...]
) -> None:
    agent, entry = memory.agent[0], weight % len(memory.estimates)
    if tape.watched[0] <= entry < tape.watched[1]:
        row = tape.updates[agent["logged"] % len(tape.updates)]
        agent["logged"] += 1
        row["step"], row["entry"], row["weight"], row["fate"] = agent["step"], entry, weight, fate
        row["visit"], row["reward"], row["read"], row["ahead"], row["target"] = target
        row["old"], row["error"], row["alpha"], row["trace"] = terms
        row["n"], row["new"] = memory.counts[weight], memory.weights[weight]
