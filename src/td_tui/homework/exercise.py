"""A seeded exercise: a few short episodes, as a scenario that replays them."""

import io
import math

import numpy as np

from td_tui.files.disk import Document
from td_tui.files.episodes.recording import Recording
from td_tui.files.scenario import Scenario
from td_tui.learning.engine.records import CUT, GOES_ON, Records
from td_tui.problems import bad

SHORTEST, LONGEST = 3, 7  # moves in an episode that is worth working by hand
SEARCHED = 2_000  # steps, for each episode wanted
MOST_STATES = 150


def exercise(scenario: Scenario, episodes: int, vary_initial: bool) -> Scenario:
    if scenario.world.size > MOST_STATES:
        raise bad("too_large_to_print", most=MOST_STATES)
    settings: Document = {}
    if scenario.episodes is None:
        text = io.BytesIO()
        Recording(scenario, text, shared=True).add("", _short_episodes(scenario, episodes))
        settings["episodes"] = text.getvalue().decode("utf-8-sig")
    if vary_initial and all(learner.has_alpha for learner in scenario.learners):
        settings["initial"] = _first_guesses(scenario)
    return scenario.changed(settings)


def _short_episodes(scenario: Scenario, count: int) -> Records:
    """The run's first episodes of a handy length. Failing those, parts of others."""
    run = scenario.new_run(scenario.learners[0]).start()
    moves = run.all_moves(SEARCHED * count)
    episodes = np.split(moves, np.flatnonzero(moves["ending"] != GOES_ON) + 1)[:-1]
    chosen = [one for one in episodes if SHORTEST <= len(one) <= LONGEST][:count]
    chosen += [one for one in episodes if len(one) < SHORTEST][: count - len(chosen)]
    # The end of a long episode is an episode too, from a later start, and it keeps its ending.
    chosen += [one[-LONGEST:] for one in episodes if len(one) > LONGEST][: count - len(chosen)]
    for first in range(0, LONGEST * (count - len(chosen)), LONGEST):
        piece = moves[first : first + LONGEST].copy()
        piece["ending"][-1] = piece["ending"][-1] or CUT
        chosen.append(piece)
    for number, one in enumerate(chosen, 1):
        one["episode"] = number
    return np.concatenate(chosen)


def _first_guesses(scenario: Scenario) -> dict[str, float]:
    """Round numbers of about the true values' size, so that no two sheets have the same answers."""
    world = scenario.world
    truth = scenario.truth(scenario.learners[0])
    values = np.array([0.0, 1.0]) if truth is None else truth
    low, high = min(float(values.min()), 0.0), max(float(values.max()), 0.0)
    unit = 10.0 ** math.floor(math.log10((high - low or 1.0) / 4))
    uniforms = (
        np.random.PCG64([scenario.seed, 1]).random_raw(2 * len(world.acting))[::2] % 2**32 / 2**32
    )
    guesses = np.round((low + uniforms * (high - low or 1.0)) / unit) * unit
    return {
        world.names[state]: float(f"{guess:.6g}") + 0.0
        for state, guess in zip(world.acting, guesses, strict=True)
    }
