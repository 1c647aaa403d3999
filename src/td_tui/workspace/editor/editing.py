"""Drawing a world."""

from collections.abc import Callable
from dataclasses import replace

from td_tui.files.disk import Document
from td_tui.files.policies import ACTION_OF
from td_tui.files.rewrite import with_changes
from td_tui.files.settings import Settings, with_settings
from td_tui.model.world import MOST_STATES, MOVES
from td_tui.problems import bad
from td_tui.progress import Progress
from td_tui.workspace.editor import painting
from td_tui.workspace.editor.draft import Draft
from td_tui.workspace.workspace import Workspace

USUAL_CELLS = ".X#TS"


def opened(workspace: Workspace) -> Workspace:
    draft = Draft.of(workspace.cursor.scenario)
    if workspace.draft:  # earlier edits stay unsaved, whatever settings have changed since
        saved = with_changes(workspace.draft.saved, workspace.draft.document, draft.document)
        past = workspace.draft.past if workspace.draft.document == draft.document else ()
        draft = replace(draft, saved=saved, past=past, cell=workspace.draft.cell)
    return replace(workspace, draft=draft, on_script=False)


def closed(workspace: Workspace) -> Workspace:
    draft = draft_of(workspace)
    if draft.fault:
        raise bad("unfinished_drawing")
    return replace(workspace, draft=replace(draft, is_open=False))


def draft_of(workspace: Workspace) -> Draft:
    if workspace.draft is None:  # its file has stopped being a grid
        raise bad("not_editable")
    return workspace.draft


def edited(workspace: Workspace, edit: Callable[[Draft], Draft]) -> Workspace:
    """The run starts over in each version of the world that can be run."""
    draft = edit(draft_of(workspace))
    if draft.fault is None and draft.document != workspace.cursor.scenario.document:
        workspace = replace(workspace.opening(draft.preview.scenario), origin=workspace.origin)
    return replace(workspace, draft=draft)


def characters(draft: Draft) -> str:
    return "".join(dict.fromkeys(USUAL_CELLS + "".join(draft.document["world"].get("cells", ()))))


def keyed(draft: Draft, key: str, progress: Progress) -> Draft:
    """What a key does in the editor: move, paint, point an arrow or undo."""
    if key in MOVES:
        return draft.moved(key)
    return draft.undone(progress) if key == "u" else draft.changed(_drawn(draft, key), progress)


def _drawn(draft: Draft, key: str) -> Document:
    document, cell, known = draft.document, draft.cell, characters(draft)
    if key == "p":
        is_optimal = str(document.get("policy", {}).get("follow")).lower() == "optimal"
        return with_settings(document, {"policy.follow": "uniform" if is_optimal else "optimal"})
    if key in ACTION_OF:
        return painting.pointed(document, cell, ACTION_OF[key], draft.preview.scenario.process)
    if key == " ":
        key = known[(known.index(draft.grid.character(cell)) + 1) % len(known)]
    character = key if key in known else key.upper()
    if len(character) == 1 and character in known:
        return painting.painted(document, cell, character)
    return document


def configured(draft: Draft, settings: Settings, progress: Progress) -> Draft:
    """Scenario settings, with `rows` and `columns` besides."""
    rest = dict(settings)
    size = {
        "rows": rest.pop("rows", draft.grid.height),
        "columns": rest.pop("columns", draft.grid.width),
    }
    counts = []
    for key, count in size.items():
        if type(count) is not int or not 1 <= count <= MOST_STATES:
            raise bad("count_range", key, least=1, most=MOST_STATES)
        counts.append(count)
    document = with_settings(draft.document, rest)
    if counts != [draft.grid.height, draft.grid.width]:
        document = painting.resized(document, *counts)
    return draft.changed(document, progress)
