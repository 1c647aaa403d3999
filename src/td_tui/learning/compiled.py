"""The loop's own source, compiled by numba. Importing this takes a while."""

import hashlib
import inspect
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from td_tui.learning import acting, draws, loop, methods, records, rules, survey
from td_tui.model import world

_MODULES = (acting, draws, loop, methods, rules, survey)
# Nothing in the loop allocates, so it has no references to count.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def compile_survey(example: tuple[object, ...]) -> Any:
    """`survey`, for arguments of the same types as the example's."""
    for module in _MODULES:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(forceinline=True, **_OPTIONS)(function)

    # numba's cache notices edits to this file alone, but its key includes closure variables.
    sources = (Path(inspect.getfile(module)).read_bytes() for module in (*_MODULES, records, world))
    fingerprint = hashlib.sha256(b"".join(sources)).hexdigest()

    def entry(world: Any, rule: Any, memory: Any, tape: Any, sheet: Any, filled: int) -> Any:
        _ = fingerprint
        return survey.survey(world, rule, memory, tape, sheet, filled)

    signature = tuple(map(numba.typeof, example))
    try:
        compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(entry)
        try:
            compiled.compile(signature)
        except Exception:  # a damaged cache may raise anything at all
            compiled.recompile()  # which empties the cache
            compiled.compile(signature)
    except (RuntimeError, OSError):  # nowhere to keep a cache
        compiled = numba.njit([signature], nogil=True, **_OPTIONS)(entry)
    compiled.disable_compile()
    return compiled
