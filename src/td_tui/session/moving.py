"""Moving through a run, one event or many."""

from dataclasses import replace

from td_tui.files.scenario import Scenario
from td_tui.files.settings import Settings
from td_tui.learning.records import APPLIED, NEVER
from td_tui.problems import bad
from td_tui.progress import Progress
from td_tui.session.place import SAMPLE, WHOLE, Place, Position
from td_tui.session.span import Span
from td_tui.session.timeline import Timeline


def go(place: Place, to: Position, progress: Progress, timeline: Timeline | None = None) -> Place:
    moment = place.moment
    if timeline is not None or to.step != moment.step:
        timeline = timeline or place.timeline
        moment = timeline.at(to.step, progress)
    return replace(
        place,
        timeline=timeline or place.timeline,
        moment=moment,
        shown=min(to.shown, moment.presses),
        stage=WHOLE,
        follows_selection=False,
    )


def _opens(place: Place) -> bool:
    """Whether this event's update is to be opened a line at a time."""
    update = place.featured.update
    return (place.reveal or place.quiz) and update is not None and update.fate == APPLIED


def opened_to(place: Place, stage: int = SAMPLE) -> Place:
    return replace(place, stage=stage) if _opens(place) else place


def next_event(place: Place, progress: Progress) -> Place:
    step, shown = place.position
    if place.stage < WHOLE:
        return replace(place, stage=place.stage + 1)
    if shown < place.moment.presses:
        return opened_to(go(place, Position(step, shown + 1), progress))
    if step == place.timeline.last_step:
        raise bad("end_of_file")
    return opened_to(go(place, Position(step + 1), progress))


def previous_event(place: Place, progress: Progress) -> Place:
    step, shown = place.position
    if place.stage > SAMPLE and _opens(place):
        return replace(place, stage=place.stage - 1)
    if step == 0:
        raise bad("at_start")
    return go(place, Position(step, shown - 1) if shown else Position(step - 1, NEVER), progress)


def go_to(place: Place, span: Span, progress: Progress) -> Place:
    """To the end of a step or an episode, with all of its updates made."""
    lead, step = place.lead, span.count
    if place.scenario.episodes is None:
        done = lead.run.agent.episodes if span.by_episode else place.moment.step
        Span(max(span.count - done, 0), span.by_episode).steps(place.scenario, lead.learner)
    if span.by_episode:
        step = place.timeline.end_of_episode(
            span.count, lead.index, lambda part: progress(part / 3)
        )
        return go(place, Position(step, NEVER), lambda part: progress((1 + 2 * part) / 3))
    return go(place, Position(step, NEVER), progress)


def forward(place: Place, span: Span, progress: Progress) -> Place:
    """On by some steps or episodes. One that is under way counts as the first."""
    unfinished = place.shown < place.moment.presses or place.stage < WHOLE
    if place.moment.step == place.timeline.last_step and not unfinished:
        raise bad("end_of_file")
    done = place.moment.step
    if span.by_episode:
        done = place.lead.run.agent.episodes - (unfinished and place.lead.stopped)
    if span.count == 0:
        return place
    return go_to(place, Span(done + span.count, span.by_episode), progress)


def steer(place: Place, action: str, progress: Progress) -> Place:
    """Take this action as the next move. The updates that still wait are made first."""
    if place.scenario.episodes is not None:
        raise bad("steer_replay")
    world = place.scenario.world
    choice = world.find_choice(place.lead.run.agent.state, action)
    step = place.moment.step + 1
    timeline = place.timeline.steered(step, world.action_name(choice))
    return opened_to(go(place, Position(step), progress, timeline))


def restart(place: Place, progress: Progress) -> Place:
    timeline = Timeline(place.scenario) if place.timeline.steering else place.timeline
    return go(place, Position(0), progress, timeline)


def what_if(place: Place, settings: Settings, progress: Progress) -> Place:
    """The same point of the run, had the settings been these all along."""
    return replayed(place, place.scenario.changed(settings, progress), progress)


def replayed(place: Place, scenario: Scenario, progress: Progress) -> Place:
    step, shown = place.position
    all_shown = 0 < shown == place.moment.presses
    timeline = Timeline(scenario, place.timeline.steering if scenario.episodes is None else None)
    world, selected = scenario.world, place.selected
    if selected is not None and (selected >= world.size or not world.valued[selected]):
        selected = None
    place = replace(place, selected=selected, focus=min(place.focus, len(scenario.learners) - 1))
    moved = go(place, Position(step, NEVER if all_shown else shown), progress, timeline)
    return opened_to(moved, place.stage)
