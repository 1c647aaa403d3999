"""Two sets of changes to one scenario, made apart, brought together."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from td_tui.files.disk import Document
from td_tui.problems import bad

Side = Literal["ours", "theirs"]
_MAPS = ("world.map", "policy.arrows")


def merged(base: Document, ours: Document, theirs: Document, winner: Side | None) -> Document:
    """Maps merge cell by cell. Where both changed one thing, `winner` decides, or it is refused."""
    return dict(_merged(base, ours, theirs, winner, ""))


def _merged(base: Any, ours: Any, theirs: Any, winner: Side | None, key: str) -> Any:
    """None stands for a key that is absent."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if isinstance(ours, dict) and isinstance(theirs, dict):
        base, prefix = base or {}, f"{key}." * bool(key)
        parts = {
            name: _merged(base.get(name), ours.get(name), theirs.get(name), winner, prefix + name)
            for name in {**theirs, **ours}
        }
        return {name: part for name, part in parts.items() if part is not None}
    versions = (base, ours, theirs)
    if key == "learners" and len({len(one) for one in versions}) == 1:
        return [_merged(*three, winner, key + "[]") for three in zip(*versions, strict=True)]
    if key in _MAPS and all(versions):
        if _rows(theirs) == _rows(base):  # only its spacing changed
            return ours
        if len({tuple(map(len, _rows(one))) for one in versions}) == 1:
            cells = _cells(base, ours, theirs, winner, key)
            return re.sub(r"\S", lambda _: next(cells), theirs)
    if winner is None:
        raise bad("clash", key)
    return ours if winner == "ours" else theirs


def _rows(text: str) -> list[str]:
    return [row for line in text.splitlines() if (row := "".join(line.split()))]


def _cells(base: str, ours: str, theirs: str, winner: Side | None, key: str) -> Iterator[str]:
    for was, one, other in zip(
        *("".join(text.split()) for text in (base, ours, theirs)), strict=True
    ):
        if one in (was, other):
            yield other
        elif other == was or winner == "ours":
            yield one
        elif winner is None:
            raise bad("clash", key)
        else:
            yield other
