"""What this run has shown of TD and MC, for the lecture's table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from td_tui.learning.learner import Learner
from td_tui.learning.records import APPLIED
from td_tui.learning.schedule import RUNNING_MEAN
from td_tui.model.world import Floats
from td_tui.progress import Progress
from td_tui.session import moving
from td_tui.session.history import history_of
from td_tui.session.place import Place, Standing
from td_tui.session.theory.subjects import check_acts, td_of
from td_tui.session.timeline import Timeline


@dataclass(frozen=True)
class Witness:
    standing: Standing
    targets: Floats  # its latest for the selected state


def evidence(place: Place, progress: Progress) -> Iterator[tuple[Witness, Witness]]:
    """A scenario without both a TD(0) and an MC learner is run again, as far, with them."""
    scenario = place.scenario
    check_acts(scenario.process, place.state)
    usual = Learner("MC", "mc", RUNNING_MEAN, scenario.learners[0].initial)
    pair = td_of(scenario), next((one for one in scenario.learners if one.method == "mc"), usual)
    if not all(one in scenario.learners for one in pair):
        episodes = scenario.episodes
        if episodes and episodes.own:
            episodes = replace(episodes, shared=episodes.script(place.lead.learner.name), own={})
        twin = Timeline(
            replace(scenario, learners=pair, episodes=episodes), place.timeline.steering
        )
        place = moving.go(replace(place, focus=0), place.position, progress, twin)
    history = history_of(place, progress)
    witnesses = []
    for learner in pair:
        index = place.scenario.learners.index(learner)
        own = (one.update for one in history.latest if one.learner == index)
        found = np.array([update.target for update in own if update.fate == APPLIED])
        witnesses.append(Witness(place.standings[index], found))
    yield witnesses[0], witnesses[1]
