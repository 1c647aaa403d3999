"""The moves of the episode under way."""

from collections.abc import Sequence

from td_tui.explain.numbers import given, short
from td_tui.explain.text import say
from td_tui.views.frame import Frame
from td_tui.views.lines import (
    Block,
    Span,
    heads,
    table,
    window_around,
)


def episode_log(frame: Frame) -> Block:
    """The episode's moves, with each return as Monte Carlo works it out."""
    place, world = frame.place, frame.place.scenario.world
    standing = place.lead
    if place.scenario.shares_experience:
        standing = next((one for one in place.standings if one.learner.is_mc), standing)
    move, learner = standing.move, standing.learner
    rows: list[Sequence[Span | str]] = [
        heads(say("main.move"), say("main.state"), say("main.reward"), "G" * learner.is_mc)
    ]
    if move is None or (taken := place.moment.taken[standing.index]) is None:
        return []
    later = taken.count * learner.is_mc
    known = min(place.shown - (place.stage == 0), later)
    at = move.length - max(min(place.shown, later), 1)
    numbers = window_around(at, move.length, frame.height - 1)
    began = move.step - move.length
    entries, rewards = standing.run.recent(began + numbers.start + 1, began + numbers.stop)
    for number, entry, reward in zip(numbers, entries.tolist(), rewards.tolist(), strict=False):
        back = move.length - 1 - number
        gain = "?" * learner.is_mc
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
