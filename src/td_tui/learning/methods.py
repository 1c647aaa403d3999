"""When each method updates, and towards what."""

from typing import NamedTuple

from td_tui.learning import rules
from td_tui.learning.acting import exploration, run_of
from td_tui.learning.records import (
    APPLIED,
    BATCH,
    ENDED,
    GOES_ON,
    MAX,
    NO_NEXT_ACTION,
    NOTHING,
    REPEAT_VISIT,
    SAMPLED,
    STATE,
    Dynamics,
    Memory,
    Rule,
    Tape,
)
from td_tui.model.world import NONE

FAINTEST_TRACE = 1e-12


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


def learn(world: Dynamics, rule: Rule, memory: Memory, tape: Tape, seen: Experience) -> None:
    if rule.reads == NOTHING:
        monte_carlo(world, rule, memory, tape, seen)
    elif rule.reads == BATCH:
        gather(memory, seen)
    elif rule.reads == SAMPLED and seen.next_choice == NONE and seen.ending != ENDED:
        nothing = Target(seen.step, seen.reward, NONE, 0.0, 0.0)
        skip(memory, tape, seen.entry, nothing, NO_NEXT_ACTION)
    elif rule.n > 1:
        n_step(world, rule, memory, tape, seen)
    else:
        read, ahead = look_ahead(world, rule, memory, tape, seen)
        value = rules.td_target(seen.reward, world.gamma, ahead)
        target = Target(seen.step, seen.reward, read, ahead, value)
        if rule.traced:
            update_traced(rule, memory, tape, seen.entry, target)
        else:
            update(rule, memory, tape, seen.entry, target)


def look_ahead(
    world: Dynamics, rule: Rule, memory: Memory, tape: Tape, seen: Experience
) -> tuple[int, float]:
    """The entry that a target bootstraps from, and its estimate."""
    table = tape.read_from
    if seen.ending == ENDED:
        return NONE, 0.0
    if rule.reads == STATE:
        return seen.next_state, table[seen.next_state]
    if rule.reads == SAMPLED:
        return seen.next_choice, table[seen.next_choice]
    first, stop = run_of(world.first_choice, seen.next_state)
    if rule.reads == MAX:
        best = rules.greediest(table, first, stop)
        return best, table[best]
    if rule.explores:
        return NONE, rules.mean_under_epsilon_greedy(table, exploration(rule, memory), first, stop)
    return NONE, rules.mean_under_policy(table, world.policy, first, stop)


def monte_carlo(world: Dynamics, rule: Rule, memory: Memory, tape: Tape, seen: Experience) -> None:
    """Wait for the episode to stop, then work back from its last step to its first."""
    began, mask = memory.agent[0]["began"], len(memory.rewards) - 1
    first_visit = memory.marks[seen.entry]
    memory.marks[seen.entry] = first_visit if first_visit > began else seen.step
    if seen.ending == GOES_ON:
        return
    later = 0.0
    for visit in range(seen.step, max(began, seen.step - tape.most), -1):
        entry, reward = int(memory.entries[visit & mask]), memory.rewards[visit & mask]
        target = Target(visit, reward, NONE, later, rules.mc_return(reward, world.gamma, later))
        if rule.first_visit and memory.marks[entry] != visit:
            skip(memory, tape, entry, target, REPEAT_VISIT)
        else:
            update(rule, memory, tape, entry, target)
        later = target.value


def gather(memory: Memory, seen: Experience) -> None:
    """Add the step to the batch. `batch.refit` learns from it once the episode stops."""
    memory.seen[seen.outcome, 0] += 1
    memory.seen[seen.outcome, 1] += seen.reward
    memory.seen[seen.outcome, 2] += seen.ending != ENDED
    memory.agent[0]["refit_due"] = seen.ending != GOES_ON


def n_step(world: Dynamics, rule: Rule, memory: Memory, tape: Tape, seen: Experience) -> None:
    """Update the entry of n steps ago; when the episode stops, all that still wait."""
    mask = len(memory.rewards) - 1
    due = seen.step - rule.n + 1
    last = due if seen.ending == GOES_ON else seen.step
    for visit in range(max(due, memory.agent[0]["began"] + 1), last + 1):
        read, ahead = look_ahead(world, rule, memory, tape, seen)
        value = rules.n_step_target(memory.rewards, visit, seen.step, world.gamma, ahead)
        target = Target(visit, memory.rewards[visit & mask], read, ahead, value)
        update(rule, memory, tape, int(memory.entries[visit & mask]), target)


def update(rule: Rule, memory: Memory, tape: Tape, entry: int, target: Target) -> None:
    delta = rules.error(memory.table[entry], target.value)
    write(memory, tape, entry, target, delta, count_visit(rule, memory, entry), 1.0)


def update_traced(rule: Rule, memory: Memory, tape: Tape, entry: int, target: Target) -> None:
    """One error moves every entry with a live trace; then the traces fade."""
    agent, traces = memory.agent[0], memory.traces
    slot = memory.marks[entry]
    if slot >= agent["live"] or traces[slot]["entry"] != entry:
        slot = agent["live"]
        agent["live"] += 1
        traces[slot]["entry"] = entry
        traces[slot]["trace"] = 0.0
    traces[slot]["trace"] = 1.0 if rule.replacing else traces[slot]["trace"] + 1.0
    traces[slot]["alpha"] = count_visit(rule, memory, entry)
    delta = rules.error(memory.table[entry], target.value)
    kept = 0
    for index in range(agent["live"]):
        held, trace, alpha = traces[index]["entry"], traces[index]["trace"], traces[index]["alpha"]
        write(memory, tape, held, target, delta, alpha, trace)
        if trace * rule.decay >= FAINTEST_TRACE:
            traces[kept]["entry"] = held
            traces[kept]["trace"] = trace * rule.decay
            traces[kept]["alpha"] = alpha
            memory.marks[held] = kept
            kept += 1
    agent["live"] = kept


def count_visit(rule: Rule, memory: Memory, entry: int) -> float:
    """Count one more update of the entry, and give its step size."""
    memory.counts[entry] += 1
    return rules.step_size(rule.alpha, memory.counts[entry])


def write(
    memory: Memory, tape: Tape, entry: int, target: Target, delta: float, alpha: float, trace: float
) -> None:
    old = memory.table[entry]
    memory.table[entry] = rules.updated(old, alpha * trace, delta)
    if len(tape.updates):
        log(memory, tape, entry, target, APPLIED, (old, delta, alpha, trace))


def skip(memory: Memory, tape: Tape, entry: int, target: Target, fate: int) -> None:
    if len(tape.updates):
        log(memory, tape, entry, target, fate, (memory.table[entry], 0.0, 0.0, 0.0))


def log(
    memory: Memory,
    tape: Tape,
    entry: int,
    target: Target,
    fate: int,
    terms: tuple[float, float, float, float],
) -> None:
    if not tape.watched[0] <= entry < tape.watched[1]:
        return
    agent = memory.agent[0]
    row = tape.updates[agent["logged"] % len(tape.updates)]
    agent["logged"] += 1
    row["step"], row["entry"], row["fate"] = agent["step"], entry, fate
    row["visit"], row["reward"], row["read"], row["ahead"], row["target"] = target
    row["old"], row["error"], row["alpha"], row["trace"] = terms
    row["n"], row["new"] = memory.counts[entry], memory.table[entry]
