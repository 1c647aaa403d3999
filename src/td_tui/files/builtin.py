"""Finding the scenarios and lessons that ship with the package."""

import os
from pathlib import Path
from typing import NamedTuple

from td_tui.files.disk import read_toml
from td_tui.problems import bad, located, nearest

_PACKAGE = Path(__file__).parents[1]


class Listed(NamedTuple):
    name: str
    title: dict[str, str]  # by language, like the next
    about: dict[str, str]


def folder(kind: str) -> Path:
    """Inside the package once installed; beside `src` in a checkout."""
    packaged = _PACKAGE / kind
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / kind


def names(kind: str) -> list[str]:
    """The default first, then by name."""
    return sorted((path.stem for path in folder(kind).glob("*.toml")), key=_order)


def _order(name: str) -> tuple[bool, str]:
    return name != "default", name


def catalogue(kind: str) -> list[Listed]:
    documents = {name: read_toml(find(kind, name)) for name in names(kind)}
    return [Listed(name, one["title"], one["about"]) for name, one in documents.items()]


def find(kind: str, source: str) -> Path:
    """A built-in, by its name or a lesson's number; or else a file."""
    known = names(kind)
    spellings = {name.partition("-")[0].lstrip("0"): name for name in known if name[0].isdigit()}
    spellings |= {name: name for name in known}
    if name := spellings.get(source.lower()):
        return folder(kind) / f"{name}.toml"
    if os.path.exists(source):  # noqa: PTH110 (it never raises)
        return Path(source)
    with located(file=source):
        raise bad(f"unknown_{kind}", near=nearest(source, known))
