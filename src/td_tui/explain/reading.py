"""How a scenario's episodes were read, in a few sentences."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from td_tui.explain.numbers import given
from td_tui.explain.text import VOICE, say
from td_tui.files.episodes.reading import Episodes
from td_tui.files.scenario import DEFAULT, Scenario, conventions_of
from td_tui.learning.engine.records import CUT, ENDED, GOES_ON, Records
from td_tui.problems import some


@lru_cache(maxsize=1)
def _counted(scenario: Scenario, voice: tuple[str, bool]) -> str:
    episodes = scenario.episodes
    return say("read.gap").join(_sentences(scenario, episodes)) if episodes else ""


def how_read(scenario: Scenario) -> str:
    """Episodes, steps, the order of fields, endings, coordinates and γ. Empty with no episodes."""
    return _counted(scenario, (VOICE.language, VOICE.ascii))


def _sentences(scenario: Scenario, episodes: Episodes) -> Iterator[str]:
    table, naming, comma = scenario.table, episodes.matcher.naming, say("read.comma")
    fields = say("read.or").join(
        comma.join(say(f"read.field_{field}") for field in order) for order in episodes.fields[:2]
    )
    for owner, recorded in ({"": episodes.shared} | episodes.own).items():
        if len(recorded):
            yield f"{owner}: " * bool(owner) + say(
                "read.read", what=_size(scenario, recorded), fields=fields
            )
            yield from _endings(scenario, recorded)
    if naming.read_pairs:
        yield say(f"read.{naming.coordinates}", first=0 if naming.numbering == 0 else 1)
    elif naming.read_numbers:
        yield say("read.numbers", first=naming.numbering)
    if scenario.world.grid and naming.directions["s"] == "down":
        yield say("read.south")
    if not scenario.has_model:
        yield from _without_a_world(scenario, episodes)
    elif scenario.source == DEFAULT:
        yield say("read.default_world")
    yield say("read.gamma", gamma=given(table.gamma))
    if episodes.ignored:
        yield say("read.ignored", names=some(episodes.ignored, 4))
    if episodes.titles:
        yield say(
            "read.titles", count=len(episodes.titles), lines=some([*map(str, episodes.titles)], 4)
        )


def _size(scenario: Scenario, recorded: Records) -> str:
    if scenario.table.samples:
        return say("read.samples", count=len(recorded))
    count = int((recorded["ending"][:-1] != GOES_ON).sum()) + 1
    parts = say("read.episodes", count=count), say("read.steps", count=len(recorded))
    return say("read.comma").join(parts)


def _endings(scenario: Scenario, recorded: Records) -> Iterator[str]:
    def where(steps: Records) -> dict[str, object]:
        states = np.unique(steps["next_state"]).tolist()
        return {"count": len(steps), "at": some([scenario.world.names[at] for at in states], 3)}

    ended, cut = (recorded[recorded["ending"] == ending] for ending in (ENDED, CUT))
    yield say("read.ended", **where(ended)) if len(ended) else say("read.none_ended")
    if len(cut) and not scenario.table.samples:
        yield say("read.cut", **where(cut))
    if recorded["ending"][-1] == GOES_ON:
        yield say("read.unfinished", **where(recorded[-1:]))


def _without_a_world(scenario: Scenario, episodes: Episodes) -> Iterator[str]:
    world, actions = scenario.world, conventions_of(scenario.table).actions
    yield say("read.no_world")
    if any(one.by_action for one in scenario.learners) and len(world.action_names) > 1:
        yield say("read.actions", actions=some(actions)) if actions else say("read.actions_seen")
    is_met = np.zeros(world.size, bool)
    for recorded in episodes.all_recorded:
        is_met[recorded["state"]] = is_met[recorded["next_state"]] = True
    if unmet := [world.names[state] for state in np.flatnonzero(~is_met).tolist()]:
        yield say("read.only_in_initial", names=some(unmet, 4))
