"""Whole runs with no screen."""

from collections.abc import Iterator

from td_tui.files.recording import Recording
from td_tui.files.scenario import Scenario
from td_tui.learning.records import NEVER
from td_tui.learning.run import Progress, Run, quietly
from td_tui.session.place import WHOLE, Standing
from td_tui.session.span import Span
from td_tui.session.timeline import Timeline


def run_all(
    scenario: Scenario,
    span: Span | None,
    progress: Progress = quietly,
    recording: Recording | None = None,
) -> list[Run]:
    """Each learner's finished run. With no span, to the end of the scenario's episodes."""
    steps, episodes = span.limits if span else (NEVER, NEVER)
    work = sum(span.steps(scenario, learner) for learner in scenario.learners) if span else 0
    runs = [scenario.new_run(learner).start() for learner in scenario.learners]
    for index, run in enumerate(runs):

        def report(fraction: float, index: int = index) -> None:
            progress((index + fraction) / len(runs))

        if scenario.episodes is None and scenario.world.max_steps is None:
            run.expect(work)
        if recording and (index == 0 or not scenario.shares_experience):
            for moves in run.moves(steps, episodes):
                recording.add(run.learner.name, moves)
                report(
                    max(run.agent.step / min(steps, run.last_step), run.agent.episodes / episodes)
                )
        else:
            run.advance(steps, episodes, report)
    return runs


def events(timeline: Timeline, span: Span | None) -> Iterator[Standing]:
    """Every learner at every event of a run, in the order of the app's key presses."""
    steps, episodes = span.limits if span else (NEVER, NEVER)
    moment = timeline.start
    while moment.step < min(steps, timeline.last_step):
        going = [at for at, run in enumerate(moment.runs) if run.agent.episodes < episodes]
        if not going:
            return
        moment = timeline.at(moment.step + 1)
        for shown in range(moment.presses + 1):
            for index in going:
                standing = Standing(timeline.scenario, moment, index, shown, WHOLE)
                if standing.move and (standing.update or not shown):
                    yield standing
