"""A student's own numbers: a table of values, or a list of updates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from td_tui.files.cells import find_sheet, hold_pairs, is_number, name_in, number_reader, plain
from td_tui.files.naming import Naming
from td_tui.learning.learner import Learner
from td_tui.model.world import World
from td_tui.problems import Mistakes, bad, located

_COLUMNS = {
    "state": "s 状态",
    "action": "a 动作",
    "new": "value v q v(s) q(s,a) new_value estimate after final 值 状态值 新值",
    "target": "g return td_target 目标",
    "error": "delta δ td_error 误差",
    "learner": "",
    "skipped": "",
}
_HEADINGS = {
    heading: column for column, others in _COLUMNS.items() for heading in (column, *others.split())
}
_PAIR = re.compile(
    r"(?:[vq]\((?P<inner>.+)\)|(?P<name>.+?))\s*[=:,;\t ]\s*(?P<number>[-+.\d][-+.,\de/]*)", re.I
)


class Answer(NamedTuple):
    line: int
    entry: int
    figures: tuple[str, str, str]  # the target, the error and the new value; empty if not given


def read_answers(text: str, world: World, learner: Learner, numbering: int | None) -> list[Answer]:
    naming, answers = Naming(world, numbering), []
    with Mistakes() as mistakes:
        for line, state, action, figures in _rows(text, world, learner):
            with mistakes.noted(), located(line=line):
                entry = naming.state(state)
                if learner.by_action and not world.terminal[entry]:
                    answers.append(Answer(line, naming.choice(entry, action), figures))
                elif not learner.by_action:
                    answers.append(Answer(line, entry, figures))
    if not answers:
        raise bad("no_answers")
    return answers


def _rows(
    text: str, world: World, learner: Learner
) -> Iterator[tuple[int, str, str, tuple[str, str, str]]]:
    sheet = find_sheet(text, _HEADINGS, ("state", "new", *["action"] * learner.by_action))
    if sheet is None:
        yield from _as_map(text, world) or _as_pairs(text)
        return
    number = number_reader(sheet.separator)
    for line, cells in sheet.rows:
        row = {column: cells[at].strip() for column, at in sheet.columns.items()}
        if (
            name_in(row.get("learner", "")) in ("", learner.name)
            and row.get("skipped", "").lower() != "true"
        ):
            figures = row.get("target", ""), row.get("error", ""), row["new"]
            with located(line=line):
                for figure in (figure for figure in figures if figure and "/" not in figure):
                    number(figure)  # refuses what is no number, or could be two
            if any(figures):
                yield line, row["state"], row.get("action", ""), figures


def _as_map(text: str, world: World) -> list[tuple[int, str, str, tuple[str, str, str]]]:
    """Values laid out as the grid is, with anything at all on cells that have none."""
    grid, rows = world.grid, []
    for line, typed in enumerate(text.split("\n"), 1):
        typed = plain(typed).strip("[],| ")
        cells = re.split(r"\s*[;\t|]\s*" if re.search("[;\t|]", typed) else r"[,\s]+", typed)
        if any(map(is_number, cells)) and grid and len(cells) == grid.width:
            rows.append((line, cells))
    if grid is None or len(rows) != grid.height:
        return []
    found = [(line, cell) for line, cells in rows for cell in cells]
    if not all(is_number(found[state][1]) for state in world.acting):
        return []
    return [
        (found[state][0], world.names[state], "", ("", "", found[state][1]))
        for state in world.acting
    ]


def _as_pairs(text: str) -> Iterator[tuple[int, str, str, tuple[str, str, str]]]:
    """`A = 0.5`, `v(s1): -1.9` or `q(s1, up) = 2`, one a line. A title may stand above them."""
    begun = False
    for line, typed in enumerate(text.split("\n"), 1):
        typed = hold_pairs(plain(typed)).strip(",; ")
        if match := _PAIR.fullmatch(typed[:500]):
            state, _, action = (match["inner"] or match["name"]).strip(",;\t ").partition(",")
            begun = True
            yield line, state, action, ("", "", match["number"])
        elif begun and typed and not typed.startswith("#"):
            raise bad("answer_form", line=line)
