"""All that the user has open: a cursor in a run, and perhaps a lesson, bookmarks and edits."""

from dataclasses import dataclass, replace
from pathlib import Path

from td_tui.files.disk import Document
from td_tui.files.lessons import Lesson, PageTable
from td_tui.files.scenario import Scenario
from td_tui.problems import bad
from td_tui.progress import Progress, quietly
from td_tui.session.cursor import Cursor
from td_tui.workspace.commands import perform
from td_tui.workspace.editor.draft import Draft
from td_tui.workspace.saving.snapshot import Snapshot
from td_tui.workspace.script import Script

MOST_BOOKMARKS = 200


@dataclass(frozen=True)
class Origin:
    """The file that the scenario came from, and what it held when it was last read."""

    path: Path
    document: Document


@dataclass(frozen=True, eq=False)
class Workspace:
    cursor: Cursor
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

    def at(self, cursor: Cursor) -> "Workspace":
        return self if cursor is self.cursor else replace(self, cursor=cursor, on_script=False)

    def opening(self, scenario: Scenario) -> "Workspace":
        """Another scenario, looked at in the same way."""
        kept = {name: getattr(self.cursor, name) for name in ("sutton_sign", "reveal", "quiz")}
        return replace(self.at(replace(Cursor.start(scenario), **kept)), origin=None, draft=None)

    def teaching(self, lesson: Lesson, progress: Progress = quietly) -> "Workspace":
        return replace(self, script=Script(lesson)).turned_to(0, progress)

    def turned_to(self, page: int, progress: Progress = quietly) -> "Workspace":
        assert self.script is not None
        if not 0 <= page < len(self.script.lesson.pages):
            raise bad("first_page" if page < 0 else "last_page")
        cursor = self.script.cursor(page, progress)
        return replace(self, cursor=cursor, page=page, on_script=True, origin=None, draft=None)

    def obeying(self, command: str, progress: Progress = quietly) -> "Workspace":
        """On the script, next and back turn pages. Any other command leaves it."""
        if self.on_script and command in ("next", "back"):
            return self._turned(1 if command == "next" else -1, progress)
        return self.at(perform(self.cursor, command, progress))

    def _turned(self, direction: int, progress: Progress) -> "Workspace":
        """The built-in lessons run on into one another, so a remote can teach them all."""
        assert self.script is not None
        script, page = self.script, self.page + direction
        if page < 0 and (earlier := script.preceding):
            script, page = earlier, len(earlier.lesson.pages) - 1
        elif page == len(script.lesson.pages) and script.following:
            script, page = script.following, 0
        return replace(self, script=script).turned_to(page, progress)

    def bookmarked(self, name: str) -> "Workspace":
        if len(self.bookmarks) == MOST_BOOKMARKS:
            raise bad("too_many", "bookmarks", limit=MOST_BOOKMARKS)
        return replace(self, bookmarks=(*self.bookmarks, (name, Snapshot.of(self.cursor))))

    def recalled(self, bookmark: int, progress: Progress = quietly) -> "Workspace":
        snapshot, scenario = self.bookmarks[bookmark][1], self.cursor.scenario
        workspace = replace(self.at(snapshot.restore(progress, scenario)), draft=None)
        return workspace if snapshot.source == scenario.source else replace(workspace, origin=None)


def open_lesson(lesson: Lesson, progress: Progress = quietly) -> Workspace:
    script = Script(lesson)
    return Workspace(script.cursor(0, progress), script, on_script=True)
