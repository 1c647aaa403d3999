"""Reading text within the size limit, and writing it without ever losing a file."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from td_tui.model.world import MOST_STATES, check_size
from td_tui.problems import bad, located

MOST_BYTES = 50_000_000

_MAP = re.compile(r'^map *= *"""([^"\\]*)"""', re.MULTILINE)

Document = dict[str, Any]


def read_text(path: Path, most: int = MOST_BYTES) -> str:
    with located(file=str(path)):
        try:
            with path.open("rb") as file:
                data = file.read(most + 1)
        except OSError as error:
            raise bad("unreadable", reason=error.strerror) from None
        if len(data) > most:
            raise bad("file_too_large", most=most // 1_000_000)
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise bad("not_utf8", line=data.count(b"\n", 0, error.start) + 1) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str) -> Document:
    # A map that is far too large is refused unparsed, since tomllib would take seconds over it.
    if len(text) > 4 * MOST_STATES and (found := _MAP.search(text)):
        with located(key="world.map"):
            check_size(len("".join(found[1].split())))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason, line = str(error), re.search(r"at line (\d+)", str(error))
        raise bad("not_toml", line=int(line[1]) if line else 0, reason=reason) from None


def read_toml(path: Path) -> Document:
    with located(file=str(path)):
        return parse_toml(read_text(path))


def refuse_overwrite(path: Path) -> None:
    if os.path.isfile(path) and path.stat().st_size:  # noqa: PTH113 (it never raises)
        with located(file=str(path)):
            raise bad("exists")


@contextmanager
def writing(path: Path, overwrite: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if not overwrite:
        refuse_overwrite(path)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device has no old content
            with path.open("wb") as stream:
                yield stream
            return
        final = path.resolve()
        draft = final.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if final.exists():
                    draft.chmod(final.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        with located(file=str(path)):
            raise bad("unwritable", reason=error.strerror) from None


def write_text(path: Path, text: str, overwrite: bool = False) -> None:
    with writing(path, overwrite) as file:
        file.write(text.encode())
