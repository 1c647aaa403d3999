"""The place that each page of a lesson shows."""

from functools import cached_property

from td_tui.files.lessons import Lesson, neighbour, opens
from td_tui.files.scenario import build
from td_tui.files.settings import parse_settings, with_settings
from td_tui.problems import located
from td_tui.progress import Progress
from td_tui.session import moving
from td_tui.session.commands import perform
from td_tui.session.place import Place


class Script:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._places: dict[int, Place] = {}

    def place(self, page: int, progress: Progress) -> Place:
        first = page
        while first not in self._places and not opens(self.lesson.table, first):
            first -= 1
        for number in range(first, page + 1):
            if number not in self._places:
                self._places[number] = self._play(number, progress)
        return self._places[page]

    @cached_property
    def following(self) -> "Script | None":
        lesson = neighbour(self.lesson, +1)
        return Script(lesson) if lesson else None

    @cached_property
    def preceding(self) -> "Script | None":
        lesson = neighbour(self.lesson, -1)
        return Script(lesson) if lesson else None

    def _play(self, number: int, progress: Progress) -> Place:
        page, source = self.lesson.pages[number], opens(self.lesson.table, number)

        def at(key: str) -> str:
            return f"pages[{number + 1}].{key}"

        with located(file=self.lesson.source):
            with located(within=at("set" if page.set else "scenario")):
                settings = parse_settings(page.set)
                if source:
                    place = Place.start(
                        build(
                            with_settings(self.lesson.scenarios[source], settings),
                            source,
                            progress=progress,
                        )
                    )
                else:
                    place = self._places[number - 1]
                    place = moving.what_if(place, settings, progress) if settings else place
            if page.view:
                with located(within=at("view")):
                    place = perform(place, f"view {page.view}", progress)
            for index, command in enumerate(page.do, 1):
                with located(within=at(f"do[{index}]")):
                    place = perform(place, command, progress)
        return place
