"""Drawing a world, saving it, and following its file as a text editor changes it."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from td_tui.files import builtin, drawing
from td_tui.files.disk import Document, parse_toml, read_text, read_toml, write_text
from td_tui.files.policies import ACTION_OF
from td_tui.files.rewrite import carry_changes, rewritten
from td_tui.files.scenario import build
from td_tui.files.settings import Settings, with_settings
from td_tui.learning.run import Progress
from td_tui.model.world import MOST_STATES, MOVES
from td_tui.problems import bad, located
from td_tui.session import moving
from td_tui.session.desk import Desk, Origin
from td_tui.session.draft import Draft

USUAL_CELLS = ".X#TS"


def opened(desk: Desk) -> Desk:
    draft = Draft.of(desk.place.scenario)
    if desk.draft:  # earlier edits stay unsaved, whatever settings have changed since
        saved = _with_changes(desk.draft.saved, desk.draft.document, draft.document)
        past = desk.draft.past if desk.draft.document == draft.document else ()
        draft = replace(draft, saved=saved, past=past, cursor=desk.draft.cursor)
    return replace(desk, draft=draft, on_script=False)


def closed(desk: Desk) -> Desk:
    draft = _draft(desk)
    if draft.fault:
        raise bad("unfinished_drawing")
    return replace(desk, draft=replace(draft, is_open=False))


def _draft(desk: Desk) -> Draft:
    assert desk.draft is not None
    return desk.draft


def edited(desk: Desk, edit: Callable[[Draft], Draft]) -> Desk:
    """The run starts over in each version of the world that can be run."""
    draft = edit(_draft(desk))
    if draft.fault is None and draft.document != desk.place.scenario.document:
        desk = replace(desk.opening(draft.preview.scenario), origin=desk.origin)
    return replace(desk, draft=draft)


def characters(draft: Draft) -> str:
    return "".join(dict.fromkeys(USUAL_CELLS + "".join(draft.document["world"].get("cells", ()))))


def keyed(draft: Draft, key: str) -> Draft:
    """What a key does in the editor: move, paint, point an arrow or undo."""
    document, cursor, known = draft.document, draft.cursor, characters(draft)
    if key in MOVES:
        return draft.moved(key)
    if key == "u":
        return draft.undone()
    if key == "p":
        is_optimal = str(document.get("policy", {}).get("follow")).lower() == "optimal"
        return draft.changed(
            with_settings(document, {"policy.follow": "uniform" if is_optimal else "optimal"})
        )
    if key in ACTION_OF:
        return draft.changed(
            drawing.pointed(document, cursor, ACTION_OF[key], draft.preview.scenario.process)
        )
    if key == " ":
        key = known[(known.index(draft.grid.character(cursor)) + 1) % len(known)]
    character = key if key in known else key.upper()
    if len(character) == 1 and character in known:
        return draft.changed(drawing.painted(document, cursor, character))
    return draft


def configured(draft: Draft, settings: Settings) -> Draft:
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
        document = drawing.resized(document, *counts)
    return draft.changed(document)


def saved(desk: Desk, path: Path, overwrite: bool) -> Desk:
    """Only the edits go into the text that the scenario came from, so its comments stay."""
    draft, source = _draft(desk), desk.place.scenario.source
    if draft.fault:
        raise bad("unfinished_drawing")
    with located(file=str(desk.origin.path if desk.origin else path)):
        if desk.origin and desk.origin.path.exists():
            text = rewritten(read_text(desk.origin.path), draft.saved, draft.document)
        else:
            text = (
                read_text(builtin.find("scenarios", source))
                if source in builtin.names("scenarios")
                else ""
            )
            text = rewritten(text, parse_toml(text), draft.document)
        document = parse_toml(text)
        build(document, str(path), draft.preview.scenario)  # never write what would not open
    write_text(path, text, overwrite or (desk.origin is not None and path == desk.origin.path))
    return replace(desk, draft=replace(draft, saved=draft.document), origin=Origin(path, document))


def reloaded(desk: Desk, progress: Progress) -> Desk:
    """Take in what has changed in the file. Settings and edits made in the app stay."""
    if desk.origin is None or (document := read_toml(desk.origin.path)) == desk.origin.document:
        return desk
    path, before, after = (
        desk.origin.path,
        *(with_settings(one, {}) for one in (desk.origin.document, document)),
    )
    current, draft = desk.place.scenario, desk.draft
    with located(file=str(path)):
        scenario = build(_with_changes(current.document, before, after), current.source, current)
        if draft and scenario.world.grid and scenario.episodes is None:
            draft = draft.showing(_with_changes(draft.document, before, after))
            draft = replace(draft, saved=_with_changes(draft.saved, before, after), past=())
        else:
            draft = None
    place = moving.replayed(desk.place, scenario, progress)
    return replace(desk.at(place), origin=Origin(path, document), draft=draft)


def _with_changes(document: Document, before: Document, after: Document) -> Document:
    changed = deepcopy(document)
    carry_changes(before, after, changed)
    return changed
