"""The two forms of an episode file, read into the same rows."""

import re
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from td_tui.files.cells import (
    Sheet,
    find_sheet,
    flag_in,
    hold_pairs,
    is_number,
    number_reader,
    plain,
)
from td_tui.problems import BadInput, Mistakes, bad, located

_OTHER_HEADINGS = {
    "episode": "ep episode_id 回合",
    "learner": "",
    "state": "s obs observation 状态",
    "action": "a 动作",
    "next_state": "s' nextstate s_next next next_obs next_observation 下一状态 下一个状态",
    "next_action": "a' nextaction a_next",
    "reward": "r 奖励",
    "terminated": "terminal 终止",
    "truncated": "截断",
    "done": "",
}
HEADINGS = {
    heading: column
    for column, others in _OTHER_HEADINGS.items()
    for heading in (column, *others.split())
}


class Row(NamedTuple):
    """One step. Names are still as the file spells them, and empty where it leaves them out."""

    line: int
    episode: str
    learner: str
    state: str
    action: str
    next_state: str
    next_action: str
    reward: float
    terminated: bool | None
    truncated: bool | None
    done: bool | None  # one or the other


def read_rows(text: str, mistakes: Mistakes) -> Iterator[Row]:
    sheet = find_sheet(text, HEADINGS, ("state", "reward", "next_state"))
    return _typed_rows(text, mistakes) if sheet is None else _sheet_rows(sheet, mistakes)


def _sheet_rows(sheet: Sheet, mistakes: Mistakes) -> Iterator[Row]:
    cells_of = itemgetter(*(sheet.columns.get(column, -1) for column in _OTHER_HEADINGS))
    number, flag = cache(number_reader(sheet.separator)), cache(flag_in)
    for line, cells in sheet.rows:
        cells.append("")  # what the columns that are left out read
        *names, reward, terminated, truncated, done = cells_of(cells)
        try:
            yield Row._make(
                (
                    line,
                    *map(intern, names),
                    number(reward),
                    flag(terminated),
                    flag(truncated),
                    flag(done),
                )
            )
        except BadInput as error:
            with mistakes.noted(), located(line=line):
                raise error from None


def _typed_rows(text: str, mistakes: Mistakes) -> Iterator[Row]:
    """`A, 0, B, 1` or `s1, right, -1, s2`, one episode a line."""
    begun = False
    for line, typed in enumerate(text.split("\n"), 1):
        typed = hold_pairs(plain(typed).replace("、", ","))
        separator = next((mark for mark in ";\t," if mark in typed), " ")
        cells = [cell.strip(' "') for cell in typed.strip(f" {separator}").split(separator)]
        cells = [cell for cell in cells if cell or separator != " "]
        is_title = not begun and not any(map(is_number, cells[1:3]))
        if not any(cells) or typed.startswith("#") or (is_title and not _has_numbers(cells)):
            continue
        begun = True
        with mistakes.noted(), located(line=line):
            yield from _typed_episode(line, cells, separator)


def _has_numbers(cells: list[str]) -> bool:
    return len(cells) > 1 and any(re.fullmatch(r"[-+]?[\d.]+", cell) for cell in cells[3:])


def _typed_episode(line: int, cells: list[str], separator: str) -> list[Row]:
    if len(cells) < 2:
        raise bad("typed_form")
    stride = 2 if is_number(cells[1]) else 3
    if len(cells) % stride > 1:
        raise bad("typed_form")
    number, rows = number_reader(separator), []
    for at in range(0, len(cells) - 1, stride):
        action = cells[at + 1] if stride == 3 else ""
        to = cells[at + stride] if at + stride < len(cells) else ""
        reward, ends = number(cells[at + stride - 1]), None if to else True
        rows.append(Row(line, str(line), "", cells[at], action, to, "", reward, ends, None, None))
    return rows
