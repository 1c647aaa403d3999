"""The cursor that each page of a lesson shows."""

import threading
from functools import cached_property

from td_tui.files.lessons import Lesson, neighbour, opens
from td_tui.files.scenario import build
from td_tui.files.settings import parse_settings, with_settings
from td_tui.problems import located
from td_tui.progress import Progress
from td_tui.session import navigation
from td_tui.session.cursor import Cursor
from td_tui.workspace.commands import perform


class Script:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._cursors: dict[int, Cursor] = {}
        self._playing = threading.Lock()

    def cursor(self, page: int, progress: Progress) -> Cursor:
        if page in self._cursors:
            return self._cursors[page]
        with self._playing:  # the next page is prepared while this one is read
            return self._cursor(page, progress)

    def _cursor(self, page: int, progress: Progress) -> Cursor:
        first = page
        while first not in self._cursors and not opens(self.lesson.table, first):
            first -= 1
        for number in range(first, page + 1):
            if number not in self._cursors:
                self._cursors[number] = self._play(number, progress)
        return self._cursors[page]

    @cached_property
    def following(self) -> "Script | None":
        lesson = neighbour(self.lesson, +1)
        return Script(lesson) if lesson else None

    @cached_property
    def preceding(self) -> "Script | None":
        lesson = neighbour(self.lesson, -1)
        return Script(lesson) if lesson else None

    def _play(self, number: int, progress: Progress) -> Cursor:
        page, source = self.lesson.pages[number], opens(self.lesson.table, number)

        def at(key: str) -> str:
            return f"pages[{number + 1}].{key}"

        with located(file=self.lesson.source):
            with located(within=at("set" if page.set else "scenario")):
                settings = parse_settings(page.set)
                if source:
                    cursor = Cursor.start(
                        build(
                            with_settings(self.lesson.scenarios[source], settings),
                            source,
                            progress=progress,
                        )
                    )
                else:
                    cursor = self._cursors[number - 1]
                    cursor = navigation.what_if(cursor, settings, progress) if settings else cursor
            if page.view:
                with located(within=at("view")):
                    cursor = perform(cursor, f"view {page.view}", progress)
            for index, command in enumerate(page.do, 1):
                with located(within=at(f"do[{index}]")):
                    cursor = perform(cursor, command, progress)
        return cursor
