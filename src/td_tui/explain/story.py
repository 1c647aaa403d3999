"""What just happened, in words."""

import math

import numpy as np

from td_tui.explain.numbers import given, raised, short
from td_tui.explain.text import say
from td_tui.explain.working import Working, action_label, entry_label
from td_tui.files.scenario import Scenario
from td_tui.learning.records import APPLIED, BATCH, CUT, ENDED, MAX, REPEAT_VISIT, Move
from td_tui.model.world import MOVES, NONE, Floats, World
from td_tui.problems import some
from td_tui.session.place import WHOLE, Standing, undone


def action_word(world: World, action: str) -> str:
    return say(f"work.{action}") if world.grid else action


def move_line(scenario: Scenario, move: Move) -> str:
    """`s4 ─right→ s5, reward −1`, with any slip or ending."""
    world, how = scenario.world, ""
    if move.choice != NONE and (len(world.action_names) > 1 or world.grid):
        action = world.action_name(move.choice)
        how = action_word(world, action)
        if world.grid and (veered := list(MOVES)[world.grid.heading[move.outcome]]) != action:
            how = say("work.slipped", meant=how, made=action_word(world, veered))
    names, arrow = world.names, f"─{how}→" if how else "→"
    line = say(
        "work.move",
        origin=names[move.state],
        arrow=arrow,
        to=names[move.next_state],
        reward=given(move.reward),
    )
    stop = {ENDED: "work.ended", CUT: "" if scenario.table.samples else "work.cut"}.get(move.ending)
    return f"{line} · {say(stop)}" if stop else line


def when(scenario: Scenario, move: Move, sample: str) -> str:
    key = "work.at_sample" if scenario.table.samples else "work.at"
    return say(key, episode=move.episode, step=move.step, sample=sample)


def heading(standing: Standing) -> str:
    """The sample that this event learns from."""
    move, update, learner = standing.move, standing.update, standing.learner
    assert move is not None
    if update and standing.shown:
        state = learner.state_of(standing.scenario.world, update.entry)
        if learner.reads == BATCH:
            return say("work.refit", count=update.n, state=standing.scenario.world.names[state])
        return say(
            "work.back_to_cut" if move.ending == CUT and learner.waits else "work.back_to",
            move=update.visit - (move.step - move.length),
            length=move.length,
            state=standing.scenario.world.names[state],
            reward=given(update.reward),
        )
    line = move_line(standing.scenario, move)
    if learner.explore is not None and move.explored != NONE:
        line += " · " + say("work.explored" if move.explored else "work.exploited")
    return line


def remark(standing: Standing) -> str:
    """What else there is to say about this event's update."""
    update, move, learner = standing.update, standing.move, standing.learner
    if update is None or move is None:
        return ""
    world = standing.scenario.world
    if update.fate != APPLIED:
        key = "work.repeat_visit" if update.fate == REPEAT_VISIT else "work.no_next_action"
        return say(key, entry=entry_label(world, learner, update.entry))
    remarks = []
    if standing.stage == WHOLE and not math.isfinite(update.new):
        remarks.append(say("work.diverged"))
    elif learner.reads == BATCH:
        remarks.append(say("work.settled"))
    if learner.n > 1:
        remarks.append(window(standing, update.visit))
    if len(standing.updates) > 1:
        remarks.append(say("work.traced", count=len(standing.updates) - 1))
    if learner.reads == MAX and update.read != NONE:
        remarks.append(say("work.max_is", entry=entry_label(world, learner, update.read)))
    if learner.by_action and standing.stage == WHOLE:
        state = learner.state_of(world, update.entry)
        before = greedy_labels(world, undone(standing.table, standing.updates), state)
        if (after := greedy_labels(world, standing.table, state)) != before:
            remarks.append(say("work.greedy", state=world.names[state], before=before, after=after))
    is_sample = standing.scenario.table.samples and move.ending == CUT
    if not learner.waits and standing.stopped and not (remarks or is_sample):
        remarks.append(say("work.terminal_zero" if move.ending == ENDED else "work.bootstraps_cut"))
    return " ".join(remarks)


def givens(standing: Standing, worked: Working) -> str:
    """All that is needed to work the update out before it is shown."""
    terms, learner = worked.digits, standing.learner
    paid = worked.equations[0].symbols.partition(" + ")[0]
    known = [(paid, terms.reward), (worked.read or say("work.later_return"), terms.ahead)]
    known += [
        (worked.written, terms.old),
        ("γ", given(standing.scenario.gamma)),
        ("α", terms.alpha),
    ]
    known += [("e", terms.trace)] * (learner.lam is not None)
    return ", ".join(f"{name} = {value}" for name, value in dict(known).items())


def greedy_choices(world: World, q: Floats, state: int) -> list[int]:
    choices = world.choices(state)
    values = q[choices.start : choices.stop].tolist()
    return [choice for choice, value in zip(choices, values, strict=True) if value == max(values)]


def greedy_labels(world: World, q: Floats, state: int) -> str:
    labels = [action_label(world, choice) for choice in greedy_choices(world, q, state)]
    return "".join(labels) if world.grid else some(labels, 2)


def window(standing: Standing, first: int) -> str:
    """The rewards that an n-step target holds, with a gap for each that it still lacks."""
    rewards = [given(reward) for reward in standing.run.recent(first, standing.moment.step)[1]]
    slots = rewards + ["_"] * (0 if standing.stopped else standing.learner.n - len(rewards))
    if len(slots) > 10:
        slots = [*slots[:4], "…", *slots[-4:]]
    return say("work.window", slots=" ".join(slots), count=len(rewards), n=standing.learner.n)


def status(standing: Standing, width: int) -> list[str]:
    """A learner in a line or two, while the event is another's or nobody's."""
    learner, move, update = standing.learner, standing.move, standing.update
    if move is None:
        if standing.moment.step:
            return [say("work.out_of_steps")]
        return [say("work.will_wait" if learner.waits or learner.n > 1 else "work.will_update")]
    if update and update.fate == APPLIED:
        new = short(update.new) if standing.stage == WHOLE else "?"
        entry = entry_label(standing.scenario.world, learner, update.entry)
        sample = "" if standing.scenario.shares_experience else heading(standing) + " · "
        return [f"{sample}{entry}: {short(update.old)} → {new}"]
    if update:
        return [remark(standing)]
    if standing.stopped and standing.pending:
        key = "work.ready" if move.ending == ENDED or not learner.waits else "work.ready_cut"
        return [say("work.ready_batch" if learner.reads == BATCH else key, count=standing.pending)]
    if standing.shown or standing.stopped:
        return [say("work.done_already")]
    if learner.reads == BATCH:
        return [say(f"work.{_reason_to_wait(standing)}", count=move.length)]
    if not learner.waits:
        return [say("work.fills"), window(standing, move.step - move.length + 1)]
    return [
        say(f"work.{_reason_to_wait(standing)}", count=move.length),
        _unfinished(standing, width),
    ]


def _reason_to_wait(standing: Standing) -> str:
    scenario, state = standing.scenario, standing.run.agent.state
    if scenario.episodes is not None:
        return "waits"
    if scenario.world.max_steps is not None:
        return "waits" if scenario.world.terminal.any() else "waits_for_cut"
    if not scenario.world.has_episodes:
        return "waits_for_ever"
    is_trapped = standing.learner.explore is None and scenario.process.trapped[state]
    return "waits_trapped" if is_trapped else "waits"


def _unfinished(standing: Standing, width: int) -> str:
    """The return of the episode's first state, as far as it is known."""
    move, world, gamma = standing.move, standing.scenario.world, standing.scenario.gamma
    assert move is not None
    state = world.names[standing.learner.state_of(world, standing.run.agent.origin)]
    total = short(move.gain)
    if move.length <= width // 4:
        rewards = standing.run.recent(move.step - move.length + 1, move.step)[1]
        first, *rest = (short(term) for term in rewards * gamma ** np.arange(len(rewards)))
        terms = first + "".join(
            f" − {term[1:]}" if term[0] == "−" else f" + {term}" for term in rest
        )
        if len(line := say("work.return_terms", state=state, terms=terms, total=total)) < width - 4:
            return line
    discount = raised(given(gamma), move.length)
    return say("work.return_sum", state=state, total=total, discount=discount)
