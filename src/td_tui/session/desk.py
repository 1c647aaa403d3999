"""All that the user has open: a place, and perhaps a lesson, bookmarks and edits."""

from dataclasses import dataclass, replace
from pathlib import Path

from td_tui.files.disk import Document
from td_tui.files.lessons import Lesson, PageTable
from td_tui.files.scenario import Scenario
from td_tui.problems import bad
from td_tui.progress import Progress, quietly
from td_tui.session.commands import perform
from td_tui.session.draft import Draft
from td_tui.session.place import Place
from td_tui.session.script import Script
from td_tui.session.snapshot import Snapshot

MOST_BOOKMARKS = 200


@dataclass(frozen=True)
class Origin:
    """The file that the scenario came from, and what it held when it was last read."""

    path: Path
    document: Document


@dataclass(frozen=True, eq=False)
class Desk:
    place: Place
    script: Script | None = None
    page: int = 0
    on_script: bool = False
    bookmarks: tuple[tuple[str, Snapshot], ...] = ()
    origin: Origin | None = None
    draft: Draft | None = None

    @property
    def narrated(self) -> PageTable | None:
        """The page to narrate. Off the script there is none, since its words may not hold."""
        return self.script.lesson.pages[self.page] if self.script and self.on_script else None

    @property
    def editing(self) -> bool:
        return self.draft is not None and self.draft.is_open

    @property
    def unsaved(self) -> bool:
        return self.draft is not None and self.draft.document != self.draft.saved

    def at(self, place: Place) -> "Desk":
        return self if place is self.place else replace(self, place=place, on_script=False)

    def opening(self, scenario: Scenario) -> "Desk":
        """Another scenario, looked at in the same way."""
        kept = {name: getattr(self.place, name) for name in ("sutton_sign", "reveal", "quiz")}
        return replace(self.at(replace(Place.start(scenario), **kept)), origin=None, draft=None)

    def teaching(self, lesson: Lesson, progress: Progress = quietly) -> "Desk":
        return replace(self, script=Script(lesson)).turned_to(0, progress)

    def turned_to(self, page: int, progress: Progress = quietly) -> "Desk":
        assert self.script is not None
        if not 0 <= page < len(self.script.lesson.pages):
            raise bad("first_page" if page < 0 else "last_page")
        place = self.script.place(page, progress)
        return replace(self, place=place, page=page, on_script=True, origin=None, draft=None)

    def obeying(self, command: str, progress: Progress = quietly) -> "Desk":
        """On the script, next and back turn pages. Any other command leaves it."""
        if self.on_script and command in ("next", "back"):
            return self._turned(1 if command == "next" else -1, progress)
        return self.at(perform(self.place, command, progress))

    def _turned(self, direction: int, progress: Progress) -> "Desk":
        """The built-in lessons run on into one another, so a remote can teach them all."""
        assert self.script is not None
        script, page = self.script, self.page + direction
        if page < 0 and (earlier := script.preceding):
            script, page = earlier, len(earlier.lesson.pages) - 1
        elif page == len(script.lesson.pages) and script.following:
            script, page = script.following, 0
        return replace(self, script=script).turned_to(page, progress)

    def bookmarked(self, name: str) -> "Desk":
        if len(self.bookmarks) == MOST_BOOKMARKS:
            raise bad("too_many", "bookmarks", limit=MOST_BOOKMARKS)
        return replace(self, bookmarks=(*self.bookmarks, (name, Snapshot.of(self.place))))

    def recalled(self, bookmark: int, progress: Progress = quietly) -> "Desk":
        snapshot, scenario = self.bookmarks[bookmark][1], self.place.scenario
        desk = replace(self.at(snapshot.restore(progress, scenario)), draft=None)
        return desk if snapshot.source == scenario.source else replace(desk, origin=None)


def open_lesson(lesson: Lesson, progress: Progress = quietly) -> Desk:
    script = Script(lesson)
    return Desk(script.place(0, progress), script, on_script=True)
