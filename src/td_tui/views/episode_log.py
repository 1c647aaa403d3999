"""The moves of the episode under way."""

from collections.abc import Sequence

from td_tui.explain.numbers import given, short
from td_tui.explain.text import say
from td_tui.views.drawing.lines import Block, Span, heads, table, window_around
from td_tui.views.frame import Frame


def episode_log(frame: Frame) -> Block:
    """The episode's moves, with each return as Monte Carlo works it out."""
    cursor, world = frame.cursor, frame.cursor.scenario.world
    learner_state = cursor.lead
    if cursor.scenario.shares_experience:
        learner_state = next(
            (one for one in cursor.learner_states if (not one.learner.method.bootstraps)),
            learner_state,
        )
    move, learner = learner_state.move, learner_state.learner
    rows: list[Sequence[Span | str]] = [
        heads(
            say("main.move"),
            say("main.state"),
            say("main.reward"),
            "G" * (not learner.method.bootstraps),
        )
    ]
    if move is None or (taken := cursor.moment.taken[learner_state.index]) is None:
        return []
    later = taken.count * (not learner.method.bootstraps)
    known = min(cursor.shown - (cursor.lines_open == 0), later)
    at = move.length - max(min(cursor.shown, later), 1)
    numbers = window_around(at, move.length, frame.height - 1)
    began = move.step - move.length
    entries, rewards = learner_state.run.recent(began + numbers.start + 1, began + numbers.stop)
    for number, entry, reward in zip(numbers, entries.tolist(), rewards.tolist(), strict=False):
        back = move.length - 1 - number
        gain = "?" * (not learner.method.bootstraps)
        if back < known:
            gain = short(float(taken.between(back, back + 1)["target"][0]))
        cells = (
            f"{'▸ ' * (number == at)}{number + 1:,}",
            world.names[learner.state_of(world, entry)],
            given(reward),
            f"{gain:>7}",
        )
        rows.append([Span(cell, "bold" if number == at else "dim") for cell in cells])
    return table(rows, "rlrr")
