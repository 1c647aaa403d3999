"""Answers in rows and columns."""

import re
from collections.abc import Iterator

from td_tui.files.cells import (
    find_sheet,
    heading,
    is_number,
    name_in,
    number_reader,
    plain,
    split_outside_brackets,
)
from td_tui.files.naming import Naming
from td_tui.homework.answers.typed import ENTRY, Given
from td_tui.learning.learner import Learner
from td_tui.model.world import World
from td_tui.problems import BadInput, bad, located

_COLUMNS = {
    "state": "s 状态",
    "action": "a 动作",
    "new": """value v q v(s) q(s,a) q(s,_a) new_value estimate after final q_value v_value qvalue
        state_value action_value values q_values 值 状态值 动作值 q值 新值""",
    "target": "g return td_target 目标",
    "error": "delta δ td_error 误差",
    "learner": "",
    "skipped": "",
}
HEADINGS = {
    heading: column for column, others in _COLUMNS.items() for heading in (column, *others.split())
}
_STATE = "\0"


def under_headings(text: str, learner: Learner) -> list[Given]:
    sheet = find_sheet(text, HEADINGS, ("state", "new", *["action"] * learner.by_action))
    if sheet is None:
        return []
    number, found = number_reader(sheet.separator), []
    for line, cells in sheet.rows:
        row = {column: cells[at].strip() for column, at in sheet.columns.items()}
        is_ours = name_in(row.get("learner", "")) in ("", learner.name)
        figures = row["new"], row.get("target", ""), row.get("error", "")
        if is_ours and row.get("skipped", "").lower() != "true" and any(figures):
            with located(line=line):
                for figure in (figure for figure in figures if figure and "/" not in figure):
                    number(figure)  # refuses what is no number, or could be two
            found.append(Given(line, row["state"], row.get("action", ""), *figures))
    if not found:
        raise bad("no_answers")
    return found


def as_the_map(text: str, world: World) -> Iterator[Given]:
    """Values laid out as the grid is, with anything at all on cells that have none."""
    grid, rows = world.grid, []
    for line, typed in enumerate(text.split("\n"), 1):
        typed = plain(typed).strip("[],| ")
        cells = re.split(r"\s*[;\t|]\s*" if re.search("[;\t|]", typed) else r"[,\s]+", typed)
        if any(map(is_number, cells)) and grid and len(cells) == grid.width:
            rows.append((line, cells))
    found = [(line, cell) for line, cells in rows for cell in cells]
    if grid and len(rows) == grid.height and all(is_number(found[at][1]) for at in world.acting):
        yield from (Given(found[at][0], world.names[at], "", found[at][1]) for at in world.acting)


def by_action(text: str, naming: Naming) -> Iterator[Given]:
    """A row for each state, and a column for each action."""
    heads: list[str] = []
    for line, typed in enumerate(text.split("\n"), 1):
        cells = _cells(plain(typed))
        if not heads:
            heads = _heads(cells, naming) if line <= 50 else []
        elif "".join(cells).strip("-: "):
            if any(cells[len(heads) :]):
                raise bad("too_many_cells", line=line, count=len(cells), wanted=len(heads))
            row = dict(zip(heads, cells, strict=False))
            state = row.pop(_STATE, "")
            for action, cell in row.items():
                if action and cell.lower() not in ("", "-", "nan"):
                    yield Given(line, state, action, cell)


def _cells(typed: str) -> list[str]:
    for separator in ";\t|,":
        if len(cells := split_outside_brackets(typed.strip("|"), separator)) > 1:
            return [cell.strip(' "') for cell in cells]
    return re.findall(r"\([^()]*\)|\S+", typed)


def _heads(cells: list[str], naming: Naming) -> list[str]:
    """Each column's action, or _STATE, or "" for any other. Empty if this is no such header."""
    world = naming.world
    owners = dict(zip(world.action.tolist(), world.owner.tolist(), strict=True)).values()

    def is_action(head: str) -> bool:
        for state in owners:
            try:
                return naming.choice(state, head) >= 0
            except BadInput as error:
                if error.problems[0].answers:  # a number, which the rows will ask about
                    return True
        return False

    heads = [
        q[1].rpartition(",")[2].strip() if (q := ENTRY.fullmatch(one)) else one for one in cells
    ]
    found = [head if head and is_action(head) else "" for head in heads]
    if named := [at for at, one in enumerate(heads) if HEADINGS.get(heading(one)) == "state"]:
        found[named[0]] = _STATE
    elif all(found):  # as pandas prints it, with no heading over the states
        found.insert(0, _STATE)
    elif (
        not found[0]
        and not naming.has(heads[0])
        and all(found[1 : len(heads) - heads[1:].count("")])
    ):
        found[0] = _STATE
    actions = [head for head in found if head not in ("", _STATE)]
    return found if _STATE in found and len({*actions}) == len(actions) > 1 else []
