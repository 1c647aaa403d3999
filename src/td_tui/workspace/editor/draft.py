"""A grid world while it is being drawn."""

from dataclasses import dataclass, replace

from td_tui.files.disk import Document
from td_tui.files.scenario import Scenario, build
from td_tui.model.world import MOVES, Grid
from td_tui.problems import BadInput, bad
from td_tui.progress import Progress, quietly
from td_tui.session.cursor import Cursor
from td_tui.workspace.editor.merging import Side, merged


@dataclass(frozen=True, eq=False)
class Draft:
    document: Document
    saved: Document  # as it was before any unsaved edit
    preview: Cursor
    fault: BadInput | None = None  # why it cannot be run as it stands
    past: tuple[Document, ...] = ()
    cell: int = 0
    is_open: bool = True

    @classmethod
    def of(cls, scenario: Scenario) -> "Draft":
        if scenario.world.grid is None or scenario.episodes is not None:
            raise bad("not_editable")
        return cls(scenario.document, scenario.document, Cursor.start(scenario))

    @property
    def grid(self) -> Grid:
        grid = self.preview.scenario.world.grid
        assert grid is not None
        return grid

    def moved(self, way: str) -> "Draft":
        (row, column), (down, right) = divmod(self.cell, self.grid.width), MOVES[way]
        return self.at(row + down, column + right)

    def at(self, row: int, column: int) -> "Draft":
        row, column = (
            min(max(row, 0), self.grid.height - 1),
            min(max(column, 0), self.grid.width - 1),
        )
        return replace(self, cell=row * self.grid.width + column)

    def changed(self, document: Document, progress: Progress) -> "Draft":
        if document == self.document:
            return self
        return replace(self.showing(document, progress), past=(*self.past, self.document))

    def undone(self, progress: Progress) -> "Draft":
        if not self.past:
            raise bad("nothing_to_undo")
        return replace(self.showing(self.past[-1], progress), past=self.past[:-1])

    def rebased(self, saved: Document, winner: Side | None, progress: Progress) -> "Draft":
        """The same edits, on a version that was saved elsewhere. Giving any up can be undone."""
        document = merged(self.saved, self.document, saved, winner)
        undoable = (*self.past, self.document) if winner == "theirs" else self.past
        past = tuple(merged(self.saved, one, saved, "ours") for one in undoable)
        return replace(self.showing(document, progress), saved=saved, past=past)

    def showing(self, document: Document, progress: Progress = quietly) -> "Draft":
        """A world on its way to being right may have no values yet, but it must have a map."""
        like, fault = self.preview.scenario, None
        try:
            scenario = build(document, like.source, like, progress=progress)
        except BadInput as error:
            if any(problem.cause not in _PASSING for problem in error.problems):
                raise
            bare: Document = {key: document[key] for key in ("title", "world") if key in document}
            scenario, fault = build({**bare, "gamma": 0.0}, like.source, like), error
        if scenario.world.grid is None:
            raise bad("not_editable")
        draft = replace(self, document=document, preview=Cursor.start(scenario), fault=fault)
        return draft.at(*divmod(self.cell, self.grid.width))


# Faults that a drawing may pass through, such as a moment with no target.
_PASSING = ("never_ends", "horizon")
