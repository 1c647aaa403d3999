"""Mistakes in what users gave us, kept as data so that any language can word them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import islice
from typing import Self

MOST_REPORTED = 20


@dataclass(frozen=True)
class Problem:
    cause: str  # a key in the catalogue's problem.toml
    facts: Mapping[str, object] = field(default_factory=dict)
    file: str = ""
    key: str = ""
    line: int = 0
    near: str = ""  # what the user may have meant
    answers: Sequence[tuple[str, object]] = ()  # for a question: settings, any of which settles it


class BadInput(ValueError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems


def bad(cause: str, key: str = "", line: int = 0, near: str = "", **facts: object) -> BadInput:
    return BadInput(Problem(cause, facts, key=key, line=line, near=near))


def ask(
    cause: str, setting: str, values: Iterable[object], line: int = 0, **facts: object
) -> BadInput:
    """Input that can be read in more ways than one."""
    return BadInput(Problem(cause, facts, line=line, answers=[(setting, one) for one in values]))


class Mistakes:
    """Gathers problems, so that they are reported together when the block ends."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, BadInput):
            self.found += error.problems
        elif error is not None:
            return
        if self.found:
            raise BadInput(*self.found[:MOST_REPORTED]) from None

    def add(self, error: BadInput) -> None:
        self.found += error.problems
        if len(self.found) >= MOST_REPORTED:
            raise BadInput

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self.add(error)


@contextmanager
def located(file: str = "", key: str = "", line: int = 0, within: str = "") -> Iterator[None]:
    """Give a place to the problems raised inside that have none yet. `within` precedes any key."""
    try:
        yield
    except BadInput as error:
        placed = (
            replace(
                one,
                file=one.file or file,
                key=": ".join(filter(None, (within, one.key or key))),
                line=one.line or line,
            )
            for one in error.problems
        )
        raise BadInput(*placed) from None


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    spellings = {name.casefold(): name for name in islice(known, 2_000)}
    matches = get_close_matches(word.casefold()[:100], spellings, n=1, cutoff=cutoff)
    return spellings[matches[0]] if matches else ""


def not_one_of(given: object, words: Collection[str], key: str = "") -> BadInput:
    near = nearest(str(given).strip(), words)
    return bad("not_one_of", key, near=near, given=given, words=", ".join(words))


def some(names: Sequence[str], most: int = 8) -> str:
    """A list of names that stays short."""
    rest = f", … (+{len(names) - most:,})" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
