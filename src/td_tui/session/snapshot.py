"""A place as plain data, from which it can be replayed."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from td_tui.files.checking import Table, checked, one_of
from td_tui.files.disk import Document
from td_tui.files.scenario import Scenario, build
from td_tui.problems import bad
from td_tui.progress import Progress
from td_tui.session import moving
from td_tui.session.commands import TABLES, VIEWS
from td_tui.session.place import WHOLE, Place, Position, Theory
from td_tui.session.span import MOST_STEPS
from td_tui.session.timeline import Timeline

_AS_THEY_ARE = ("view", "table", "sutton_sign", "steering", "reveal", "quiz")


class PlaceTable(Table):
    step: int = Field(ge=0, le=100 * MOST_STEPS)
    shown: int = Field(ge=0)
    stage: int = Field(ge=0, le=WHOLE)
    steered: dict[Annotated[str, Field(pattern=r"^[0-9]{1,13}$")], str]  # actions, by step
    selected: str | None
    focus: int = Field(ge=0)
    view: Annotated[str, one_of(*VIEWS)]
    table: Annotated[str, one_of(*TABLES)]
    sutton_sign: bool
    steering: bool
    reveal: bool
    quiz: bool
    theory: Theory


@dataclass(frozen=True)
class Snapshot:
    source: str
    scenario: Document
    place: Document

    @classmethod
    def of(cls, place: Place) -> "Snapshot":
        names = place.scenario.world.names
        data = {
            **place.position._asdict(),
            "stage": place.stage,
            "steered": {str(step): action for step, action in place.timeline.steering.items()},
            "selected": None if place.selected is None else names[place.selected],
            "focus": place.focus,
            **{name: getattr(place, name) for name in _AS_THEY_ARE},
            "theory": place.theory.model_dump(),
        }
        return cls(place.scenario.source, place.scenario.document, data)

    def restore(self, progress: Progress, like: Scenario | None = None) -> Place:
        saved, scenario = (
            checked(PlaceTable, self.place),
            build(self.scenario, self.source, like, progress=progress),
        )
        if saved.focus >= len(scenario.learners):
            raise bad("count_range", "focus", least=0, most=len(scenario.learners) - 1)
        timeline = Timeline(scenario, {int(step): action for step, action in saved.steered.items()})
        place = replace(
            Place(timeline, timeline.start),
            selected=None if saved.selected is None else scenario.world.find_state(saved.selected),
            focus=saved.focus,
            theory=saved.theory,
            **{name: getattr(saved, name) for name in _AS_THEY_ARE},
        )
        return moving.opened_to(
            moving.go(place, Position(saved.step, saved.shown), progress), saved.stage
        )
