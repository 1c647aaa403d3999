"""The experiments over many runs that the app offers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from td_tui.files.scenario import Scenario
from td_tui.learning.schedule import Schedule
from td_tui.progress import Progress
from td_tui.session.experiment import Comparison, Entrant, comparing, entrants_of
from td_tui.session.lab import slow
from td_tui.session.theory.subjects import sampling, td_of, usual_span

RUNS = 100
ALPHAS = (0.02, 0.05, *np.round(np.arange(0.1, 1.01, 0.1), 1).tolist())
FAMILIES: dict[str, tuple[float, ...]] = {"n": (1, 2, 4, 8, 32), "lambda": (0, 0.4, 0.8, 0.95, 1)}


@slow
def repeated(scenario: Scenario, episodes: int, progress: Progress) -> Iterator[Comparison]:
    scenario = sampling(scenario)
    return comparing(entrants_of(scenario), RUNS, usual_span(scenario, episodes), progress)


@slow
def family(scenario: Scenario, key: str, progress: Progress) -> Iterator[Comparison]:
    """TD with each n or λ at each step size, over the first ten episodes."""
    td = td_of(scenario)
    scenario, entrants = replace(sampling(scenario), learners=(td,)), []
    for value in FAMILIES[key]:
        learner = replace(td, n=int(value)) if key == "n" else replace(td, lam=float(value))
        for alpha in ALPHAS:
            settings = ((key, value), ("alpha", alpha))
            entrants.append(
                Entrant("", scenario, replace(learner, alpha=Schedule(alpha)), settings)
            )
    return comparing(entrants, RUNS, usual_span(scenario, 10), progress, by_state=False)
