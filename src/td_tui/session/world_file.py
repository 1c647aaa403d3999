"""A drawn world and its file: saving it, and following it as a text editor changes it."""

from dataclasses import replace
from os.path import realpath
from pathlib import Path

from td_tui.files import builtin
from td_tui.files.checking import checked
from td_tui.files.disk import parse_toml, read_text, read_toml, write_text
from td_tui.files.merging import Side
from td_tui.files.rewrite import rewritten, with_changes
from td_tui.files.scenario import build
from td_tui.files.schema import ScenarioTable
from td_tui.files.settings import with_settings
from td_tui.problems import BadInput, bad, located
from td_tui.progress import Progress
from td_tui.session import moving
from td_tui.session.desk import Desk, Origin
from td_tui.session.draft import Draft
from td_tui.session.editing import draft_of


def saved(desk: Desk, path: Path, overwrite: bool, progress: Progress) -> Desk:
    """Only the edits go into the text that the scenario came from, so its comments stay."""
    is_origin = desk.origin is not None and realpath(path) == realpath(desk.origin.path)
    if is_origin and path.exists():
        desk = reloaded(desk, progress)  # or what has just changed there would be written over
    draft = draft_of(desk)
    if draft.fault:
        raise bad("unfinished_drawing")
    try:
        text = _with_its_comments(desk, draft)
    except BadInput:  # its file is gone or broken, which is no reason to lose the drawing
        text = rewritten("", {}, draft.document)
    write_text(path, text, overwrite or is_origin)
    origin = Origin(path, parse_toml(text))
    return replace(desk, draft=replace(draft, saved=draft.document), origin=origin)


def _with_its_comments(desk: Desk, draft: Draft) -> str:
    source = desk.place.scenario.source
    if desk.origin:
        text = rewritten(read_text(desk.origin.path), draft.saved, draft.document)
    else:
        is_builtin = source in builtin.names("scenarios")
        text = read_text(builtin.find("scenarios", source)) if is_builtin else ""
        text = rewritten(text, parse_toml(text), draft.document)
    build(parse_toml(text), source, draft.preview.scenario)  # never write what would not open
    return text


def reloaded(desk: Desk, progress: Progress, winner: Side | None = None) -> Desk:
    """Take in what has changed in the file. Settings and edits made in the app stay.

    Where the file and an unsaved drawing disagree, `winner` decides. With none, this refuses.
    """
    if desk.origin is None or (document := read_toml(desk.origin.path)) == desk.origin.document:
        return desk
    before, after = (with_settings(one, {}) for one in (desk.origin.document, document))
    current, draft = desk.place.scenario, desk.draft
    with located(file=str(desk.origin.path)):
        table, origin = checked(ScenarioTable, after), replace(desk.origin, document=document)
        is_drawable = table.world and table.world.map and table.episodes is None
        if draft and (is_drawable or (desk.unsaved and winner == "ours")):
            theirs = with_changes(draft.saved, before, after)
            redrawn = (
                draft.rebased(theirs, winner, progress)
                if is_drawable
                else replace(draft, saved=theirs)
            )
            if redrawn.fault:
                if not desk.unsaved:
                    raise redrawn.fault
                return replace(desk, origin=origin, draft=replace(redrawn, is_open=True))
            edits = (current.document if draft.fault else draft.document, redrawn.document)
            wanted, like, draft = (
                with_changes(current.document, *edits),
                redrawn.preview.scenario,
                redrawn,
            )
        elif desk.unsaved and winner is None:
            raise bad("clash", "world")
        else:
            unedited = (
                with_changes(current.document, draft.document, draft.saved)
                if draft
                else current.document
            )
            wanted, like, draft = with_changes(unedited, before, after), current, None
        scenario = build(wanted, current.source, like, progress=progress)
    place = moving.replayed(desk.place, scenario, progress)
    return replace(desk.at(place), origin=origin, draft=draft)
