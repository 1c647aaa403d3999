"""Finished runs, as data and as a report."""

from collections.abc import Iterator, Sequence

from td_tui.cli import tables
from td_tui.explain.numbers import short
from td_tui.explain.story import method_name, truth_name
from td_tui.explain.text import say
from td_tui.files.scenario import Scenario
from td_tui.learning.learner import rmse
from td_tui.learning.run import Run
from td_tui.session.theory.control import best_worth, greedy_worth


def _rmse(scenario: Scenario, run: Run) -> float | None:
    truth = scenario.truth(run.learner)
    return None if truth is None else float(rmse(scenario.world, run.values(), truth))


def run_data(scenario: Scenario, runs: Sequence[Run]) -> dict[str, object]:
    world, learners = scenario.world, {}
    for run in runs:
        data: dict[str, object] = {
            "steps": run.agent.step,
            "episodes": run.agent.episodes,
            "rmse": _rmse(scenario, run),
            "values": tables.by_state(world, run.values()),
            "q": tables.by_choice(world, run.memory.table) if run.learner.by_action else {},
        }
        if run.learner.by_action and scenario.has_model:
            data["greedy_value"] = greedy_worth(scenario.process, run.memory.table)
            data["optimal_value"] = best_worth(scenario.process)
        learners[run.learner.name] = data
    return {"learners": learners}


def run_report(scenario: Scenario, runs: Sequence[Run]) -> Iterator[str]:
    world = scenario.world
    yield tables.title(scenario)
    yield ""
    heads = ("learner", "method", "against", "alpha", "steps_done", "episodes_done", "rmse")
    rows = [[say(f"cli.{head}") for head in heads]]
    for run in runs:
        learner, error = run.learner, _rmse(scenario, run)
        against = "" if error is None else truth_name(learner)
        counts = (
            f"{run.agent.step}",
            f"{run.agent.episodes}",
            "" if error is None else tables.number(error),
        )
        rows.append([learner.name, method_name(learner), against, str(learner.alpha), *counts])
    yield from tables.aligned(list(zip(*rows, strict=True)), names=3)
    yield ""
    columns = {run.learner.name: run.values() for run in runs}
    if scenario.has_model:
        aims = {truth_name(run.learner): run.learner for run in runs}
        for learner in aims.values():
            head = say("cli.true_for", name=learner.name) if len(aims) > 1 else say("cli.true")
            columns[head] = learner.aim(scenario.process).values
    yield from tables.state_table(world, columns)
    for run in runs:
        if run.learner.by_action:
            yield ""
            yield f"{run.learner.name}: {say('cli.action_values')}"
            yield from tables.action_table(world, run.memory.table)
            if scenario.has_model and (best := best_worth(scenario.process)) is not None:
                worth = greedy_worth(scenario.process, run.memory.table)
                key = "cli.greedy_lost" if worth is None else "cli.greedy_worth"
                yield say(key, name=run.learner.name, worth=short(worth or 0), best=short(best))
