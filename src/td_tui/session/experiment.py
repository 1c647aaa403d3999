"""Many runs of each learner, summed up as they finish."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from td_tui.files.scenario import Scenario
from td_tui.learning.learner import Learner, rmse
from td_tui.learning.survey import Sheet
from td_tui.model.world import Floats, Ints
from td_tui.problems import bad
from td_tui.progress import Cancelled, Progress, quietly
from td_tui.session.span import Span

MOST_RUNS = 10**7
MOST_POINTS = 1_000
SHEET_CELLS = 500_000  # what one thread holds at a time, so memory doesn't grow with the runs


@dataclass(frozen=True)
class Entrant:
    label: str
    scenario: Scenario
    learner: Learner
    settings: tuple[tuple[str, object], ...] = ()  # those that a sweep gave it


@dataclass(frozen=True)
class Tally:
    """One learner over some runs. Arrays are by point, then by state."""

    runs: int
    truth: Floats
    bias: Floats
    squares: Floats  # of the distances from the mean
    rmse: Floats
    rmse_squares: Floats
    visitors: Floats  # runs that have updated the state
    visitors_error: Floats  # their errors, summed
    steps: Floats
    episodes: Floats
    earned: Floats

    @property
    def mean(self) -> Floats:
        return self.truth + self.bias

    @property
    def variance(self) -> Floats:
        """Divided by the number of runs, so that bias² + variance is the mean squared error."""
        return self.squares / self.runs

    @property
    def rmse_spread(self) -> Floats:
        return np.sqrt(self.rmse_squares / self.runs)

    @property
    def bias_if_visited(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.visitors_error / self.visitors

    def per_episode(self, total: Floats) -> Floats:
        """A running total, as its mean for each episode between one point and the next."""
        with np.errstate(all="ignore"):
            return np.diff(total) / np.diff(self.episodes)

    def __add__(self, other: "Tally") -> "Tally":
        """Chan's way of joining means and squares, which loses nothing to cancellation."""
        runs = self.runs + other.runs
        share = other.runs / runs

        def mean(name: str) -> Floats:
            ours, theirs = getattr(self, name), getattr(other, name)
            return np.asarray(ours + (theirs - ours) * share)

        with np.errstate(all="ignore"):
            apart, rmse_apart = (other.bias - self.bias) ** 2, (other.rmse - self.rmse) ** 2
            return replace(
                self,
                runs=runs,
                bias=mean("bias"),
                rmse=mean("rmse"),
                steps=mean("steps"),
                episodes=mean("episodes"),
                earned=mean("earned"),
                squares=self.squares + other.squares + apart * self.runs * share,
                rmse_squares=self.rmse_squares
                + other.rmse_squares
                + rmse_apart * self.runs * share,
                visitors=self.visitors + other.visitors,
                visitors_error=self.visitors_error + other.visitors_error,
            )


@dataclass(frozen=True)
class Comparison:
    entrants: Sequence[Entrant]
    span: Span
    at: Ints
    tallies: Sequence[Tally]

    @property
    def runs(self) -> int:
        return self.tallies[0].runs

    @property
    def labels(self) -> list[str]:
        return [one.label for one in self.entrants]

    def __getitem__(self, label: str) -> Tally:
        return dict(zip(self.labels, self.tallies, strict=True))[label]


def entrants_of(scenario: Scenario) -> tuple[Entrant, ...]:
    return tuple(Entrant(learner.name, scenario, learner) for learner in scenario.learners)


def compare(
    entrants: Sequence[Entrant],
    runs: int,
    span: Span,
    progress: Progress = quietly,
    threads: int | None = None,
    logarithmic: bool = False,
) -> Iterator[Comparison]:
    """The comparison so far, after each block of runs. Blocks never depend on the threads."""
    _check(entrants, runs, span)
    width = max(len(one.scenario.world.action) + one.scenario.world.size for one in entrants)
    at = _points(span.count, min(MOST_POINTS, max(4 * SHEET_CELLS // width, 10)), logarithmic)
    size = max(1, min(SHEET_CELLS // (len(at) * width), runs // 16))
    blocks = range(0, runs, size)
    points = np.array([Span(count, span.by_episode).limits for count in at.tolist()], np.int64)
    threads = threads or os.cpu_count() or 1
    under_way: dict[tuple[int, int], float] = {}
    finished, stopping = 0, False

    def work(block: int, index: int) -> Tally:
        def report(fraction: float) -> None:
            if stopping:
                raise Cancelled
            under_way[block, index] = fraction

        one = entrants[index]
        count = min(size, runs - blocks[block])
        return _tally(one, one.scenario.new_run(one.learner).survey(points, count, block, report))

    def result_of(future: Future[Tally]) -> Tally:
        while True:
            progress((finished + sum(list(under_way.values()))) / len(blocks) / len(entrants))
            try:
                return future.result(timeout=0.1)
            except TimeoutError:
                continue

    tasks = ((block, index) for block in range(len(blocks)) for index in range(len(entrants)))
    tallies: dict[int, Tally] = {}
    with ThreadPoolExecutor(threads) as pool:
        try:
            queue: deque[tuple[int, int, Future[Tally]]] = deque()
            while True:
                while len(queue) < 2 * threads and (task := next(tasks, None)):
                    queue.append((*task, pool.submit(work, *task)))
                if not queue:
                    return
                block, index, future = queue.popleft()
                tally = result_of(future)
                tallies[index] = tallies[index] + tally if block else tally
                finished += 1
                del under_way[block, index]
                if index == len(entrants) - 1:
                    yield Comparison(entrants, span, at, list(tallies.values()))
        finally:
            stopping = True


def _check(entrants: Sequence[Entrant], runs: int, span: Span) -> None:
    if not 1 <= runs <= MOST_RUNS:
        raise bad("count_range", "runs", least=1, most=MOST_RUNS)
    for one in entrants:
        one.scenario.need_model()
        if one.scenario.episodes is not None:
            raise bad("compare_replay")
    work = sum(span.steps(one.scenario, one.learner, runs) for one in entrants)
    for one in entrants:
        one.scenario.new_run(one.learner).expect(work)


def _points(last: int, most: int, logarithmic: bool) -> Ints:
    spread = np.geomspace(1, last, most) if logarithmic else np.linspace(0, last, most + 1)
    return np.unique(np.append(0, spread.round())).astype(np.int64)


def _tally(entrant: Entrant, sheet: Sheet) -> Tally:
    process, learner = entrant.scenario.process, entrant.learner
    world, truth = process.world, learner.aim(process).values
    shape = (-1, len(sheet.points))
    agents = sheet.agents.reshape(shape)
    tables = sheet.tables.reshape(*agents.shape, -1)
    counts = sheet.counts.reshape(tables.shape)
    values = learner.state_values(process, tables, agents)
    visited = (world.per_state(np.add, counts) if learner.by_action else counts) > 0
    with np.errstate(all="ignore"):
        rmses, errors = rmse(world, values, truth), values - truth
        bias = errors.mean(axis=0)
        visitors_error = np.einsum("rps,rps->ps", errors, visited)
        errors -= bias
        return Tally(
            runs=len(agents),
            truth=truth,
            bias=bias,
            squares=np.einsum("rps,rps->ps", errors, errors),
            rmse=rmses.mean(axis=0),
            rmse_squares=rmses.var(axis=0) * len(agents),
            visitors=visited.sum(axis=0, dtype=float),
            visitors_error=visitors_error,
            steps=agents["step"].mean(axis=0),
            episodes=agents["episodes"].mean(axis=0),
            earned=agents["earned"].mean(axis=0),
        )
