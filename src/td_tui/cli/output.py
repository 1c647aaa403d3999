"""Printing: text, JSON and progress."""

import errno
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from time import monotonic
from typing import Any

import click

from td_tui.explain.text import harmless, spelt


def echo(lines: Iterable[str], err: bool = False) -> None:
    _write((harmless(spelt(line)).rstrip() + "\n" for line in lines), err)


def _write(texts: Iterable[str], err: bool = False) -> None:
    if stream := sys.stderr if err else sys.stdout:
        stream.writelines(texts)
        stream.flush()
    elif not err:  # it was closed before the program began
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))


def echo_json(data: dict[str, Any]) -> None:
    """Strict JSON, in which a number that is not finite is null."""
    _write(chain(_json(iter(data.items())), "\n"))


def _json(data: object) -> Iterator[str]:
    """An iterator of pairs is an object, written a member at a time so that it is never whole."""
    if isinstance(data, Iterator):
        yield "{"
        for at, (key, value) in enumerate(data):
            yield ", " * bool(at) + json.dumps(key) + ": "
            yield from _json(value)
        yield "}"
        return
    try:
        yield json.dumps(data, allow_nan=False)
    except ValueError:
        yield json.dumps(_finite(data), allow_nan=False)


def _finite(data: object) -> object:
    if isinstance(data, float):
        return data if math.isfinite(data) else None
    if isinstance(data, dict):
        return {key: _finite(value) for key, value in data.items()}
    return [_finite(value) for value in data] if isinstance(data, list) else data


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    """On a terminal's standard error, and only once the work has taken half a second."""
    began = monotonic()
    bars: list[Any] = []

    def report(fraction: float) -> None:
        if not bars and monotonic() - began > 0.5 and sys.stderr and sys.stderr.isatty():
            bars.append(click.progressbar(length=200, file=sys.stderr))
        if bars and (done := int(200 * fraction) - bars[0].pos) > 0:
            bars[0].update(done)

    try:
        yield report
        if bars:
            report(1.0)
    finally:
        if bars:
            bars[0].render_finish()
