"""The live figures that a lesson's narration can name."""

import re
from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from td_tui.explain.numbers import given
from td_tui.explain.text import say
from td_tui.explain.working import Working, working
from td_tui.learning.records import Move
from td_tui.model.process import Process
from td_tui.problems import BadInput, bad, nearest
from td_tui.session.lab import Job
from td_tui.session.place import Standing
from td_tui.session.span import has_episodes
from td_tui.session.sweep import u_curves
from td_tui.session.tally import Tally
from td_tui.session.theory import control, many_runs, robbins, schedules, sweeps, targets
from td_tui.session.theory.subjects import td_of
from td_tui.views.frame import Frame
from td_tui.views.theory.targets import count_text

T = TypeVar("T")
Fact = float | int | str


class NotYet(Exception):
    """The experiment behind a figure has no result so far."""


def fact(frame: Frame, name: str) -> Fact:
    """`gamma`, `TD.rmse`; `true@s3` is of a named state rather than the selected one."""
    place = frame.place
    name, _, at = name.strip().partition("@")
    state = place.scenario.world.find_state(at) if at else place.state
    known = _of_run(frame, state) | _of_experiments(frame, state)
    for one in place.standings:
        known |= {
            f"{one.learner.name}.{key}": get for key, get in _of_learner(frame, one, state).items()
        }
    if name not in known:
        raise bad("unknown_fact", near=nearest(name, known), given=name)
    return known[name]()


def _result(frame: Frame, job: Job[T], *arguments: Hashable) -> T:
    findings = frame.lab.fetch(job, *arguments)
    if isinstance(findings.error, BadInput):
        raise findings.error
    if findings.result is None:
        raise NotYet
    return findings.result


def _model(frame: Frame) -> Process:
    frame.place.scenario.need_model()
    return frame.place.scenario.process


def _of_run(frame: Frame, state: int) -> dict[str, Callable[[], Fact]]:
    place, names = frame.place, frame.place.scenario.world.names

    def move() -> Move:
        if place.lead.move is None:
            raise bad("no_move_yet")
        return place.lead.move

    return {
        "gamma": lambda: given(place.scenario.gamma),
        "step": lambda: place.moment.step,
        "episode": lambda: move().episode,
        "length": lambda: move().length,
        "from": lambda: names[move().state],
        "to": lambda: names[move().next_state],
        "reward": lambda: given(move().reward),
        "return": lambda: move().gain,
        "state": lambda: names[state],
        "true": lambda: _model(frame).values[state],
        "return_variance": lambda: _model(frame).return_variance[state],
        "td_target_variance": lambda: _model(frame).td_target_variance[state],
        "optimum": lambda: control.best_worth(_model(frame)) or 0.0,
    }


def _of_learner(frame: Frame, one: Standing, state: int) -> dict[str, Callable[[], Fact]]:
    place, scenario = frame.place, frame.place.scenario

    def worked() -> Working:
        if one.update is None:
            raise bad("no_update_now", name=one.learner.name)
        return working(one, place.sutton_sign)

    def tally() -> Tally:
        return _result(frame, many_runs.repeated, scenario, place.theory.episodes).tallies[
            one.index
        ]

    def course() -> control.Course:
        counts = control.counts_of(place.moment, has_episodes(scenario))
        return _result(frame, control.courses, place.timeline, counts)[one.index]

    def rmse() -> Fact:
        if one.rmse is None:
            raise bad("no_model")
        return one.rmse

    def greedy() -> Fact:
        if not one.learner.by_action:
            raise bad("explore_needs_actions", method=one.learner.method)
        worth = control.greedy_worth(_model(frame), one.table)
        return say("theory.never_arrives") if worth is None else worth

    def term(name: str) -> Callable[[], Fact]:
        return lambda: str(getattr(worked().digits, name))

    return {
        "alpha": lambda: str(one.learner.alpha),
        "explore": lambda: str(one.learner.explore or 0),
        "n": lambda: one.learner.n,
        "lambda": lambda: given(one.learner.lam or 0),
        "value": lambda: one.values[state],
        "true": lambda: one.learner.aim(_model(frame)).values[state],
        "visits": lambda: int(one.run.memory.visits[state]),
        "rmse": rmse,
        "updates": lambda: int(one.counts.sum()),
        "pending": lambda: one.pending,
        "episodes": lambda: one.run.agent.episodes,
        "changed": lambda: len(one.updates),
        "written": lambda: worked().written,
        "read": lambda: worked().read,
        **{name: term(name) for name in ("reward", "ahead", "target", "old", "error", "new")},
        "runs.rmse": lambda: tally().rmse[-1],
        "runs.bias": lambda: tally().bias[-1, state],
        "runs.variance": lambda: tally().variance[-1, state],
        "greedy": greedy,
        "earns": lambda: course().lately,
    }


def _of_experiments(frame: Frame, state: int) -> dict[str, Callable[[], Fact]]:
    scenario, dials = frame.place.scenario, frame.place.theory

    def swept() -> np.ndarray:
        return _result(frame, sweeps.swept, _model(frame), dials.sweeps)[1]

    def samples() -> robbins.Samples:
        switches = (dials.follows, dials.bootstraps)
        return _result(
            frame, robbins.sampled, scenario, state, *switches, robbins.enough(dials.samples)
        )

    def raced(index: int) -> Callable[[], Fact]:
        return lambda: _result(frame, schedules.race, scenario, dials.steps).tallies[index].rmse[-1]

    def drifted() -> schedules.Drift:
        return _result(frame, schedules.drift, scenario, state, dials.steps)

    def moments() -> tuple[np.ndarray, np.ndarray]:
        return _model(frame).target_moments(targets.guessed_table(scenario, dials.guess))

    def ways(length: int) -> Callable[[], Fact]:
        return lambda: count_text(
            _result(frame, targets.targets, scenario, state).episodes[length], length
        )

    def best(key: str) -> Callable[[], Fact]:
        def name() -> str:
            curves = u_curves(_result(frame, many_runs.family, scenario, key))
            return re.sub(".*=", "", min(curves, key=lambda one: np.fmin.reduce(curves[one][1])))

        return name

    return {
        "sweeps": lambda: dials.sweeps,
        "sweep.value": lambda: swept()[state],
        "sweep.error": lambda: np.abs(swept() - _model(frame).values).max(),
        "samples": lambda: dials.samples,
        "sample.estimate": lambda: samples().estimates(
            state, dials.samples, td_of(scenario).initial_table(scenario.world)
        )[1][-1],
        "sample.noise": lambda: samples().noise[: max(dials.samples, 1)].mean(),
        "race.steps": lambda: dials.steps,
        **{f"race.{alpha}": raced(index) for index, alpha in enumerate(schedules.RACERS)},
        "drift.before": lambda: drifted().truth[0],
        "drift.after": lambda: drifted().truth[-1],
        "drift.constant": lambda: drifted().lag(schedules.CONSTANT),
        "drift.decaying": lambda: drifted().lag(schedules.DECAYING),
        "guess": lambda: targets.guessed_table(scenario, dials.guess)[state],
        "guess.bias": lambda: moments()[0][state] - _model(frame).values[state],
        "guess.variance": lambda: moments()[1][state],
        **{f"ways.{length}": ways(length) for length in targets.LENGTHS},
        "runs": lambda: _result(frame, many_runs.repeated, scenario, dials.episodes).runs,
        "runs.length": lambda: (
            _result(frame, many_runs.repeated, scenario, dials.episodes).span.count
        ),
        **{f"best.{key}": best(key) for key in many_runs.FAMILIES},
    }
