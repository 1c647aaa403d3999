"""Text with no header, as flat runs of words, each marked with how it follows the last."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from sys import intern

from td_tui.files.brackets import ARROW, Brackets, Item
from td_tui.files.cells import heading, hold_pairs, is_number, name_in, plain
from td_tui.files.episodes import labels
from td_tui.files.episodes.rows import HEADINGS, NEEDED
from td_tui.problems import bad
from td_tui.progress import Progress

# A piece is a line of its own, begins an episode, goes on with one, or is next in a list.
LOOSE, BEGINS, GOES_ON, LISTED = range(4)

_TYPOGRAPHY = str.maketrans(
    {"、": ",", "：": ": ", "。": ".", "“": '"', "”": '"', "‘": "'", "’": "'"}
    | dict(zip("【】〈〉⟨⟩", "[]()()", strict=True))
    | {chr(0x2460 + at): f"({at + 1}) " for at in range(20)}
)
_CELLS = re.compile(r"[,;\t]")
_HEAD = re.compile(r"([^,;:=()\[\]{}→>\t]{1,40}?)\s*(?::(?:\s+|$|(?=[(\[]))|\s=\s*|=(?=[(\[]))")
_PUNCTUATED = re.compile(rf"{ARROW}|[\[\]{{}}]|^\||\|$|[:=]\s|\s[:=]")
_SHAFT = re.compile(
    r"(?P<long>--+|[─—]+) *(?P<label>[^>→─—]{1,40}?) *(?P<tip>-+>|[─—]*[>→])"
    r"|(?<![-,;:=(\[])(?<![,;:=] )-(?P<short>[(\[][^()\[\]]*[)\]]|[+\d.]+|(?<= -)[^\s>]{1,40}?)->"
)


@dataclass(slots=True)
class Piece:
    line: int
    words: list[str]
    link: int = LOOSE
    columns: Sequence[str] = ()  # of each word, where the text names any
    separator: str = ","
    flags: dict[str, bool] | None = None
    head: str = ""  # what stood before a colon: a label, or else its first state


@dataclass
class Pieces:
    pieces: list[Piece] = field(default_factory=list)
    titles: list[int] = field(default_factory=list)  # lines
    ignored: dict[str, None] = field(default_factory=dict)  # keys


def read_pieces(text: str, known: Collection[str], progress: Progress) -> Pieces:
    """A name that is `known` is never taken for a label, or taken apart."""
    found, brackets = Pieces(), Brackets()
    text = re.sub(r"(?m)^(\s*[\d一二三四五六七八九十]+)、(?![^\n]*、)", r"(1) ", text)
    lines = re.sub(r"(->|→) *\n", r"\1 ", text).split("\n")
    margin = _Margin(known, lines[:500])
    for line, typed in enumerate(lines, 1):
        if line % 20_000 == 0:
            progress(line / len(lines))
        typed = typed.strip() if typed.isascii() else plain(typed.translate(_TYPOGRAPHY))
        typed, flags = labels.without_remark(typed if brackets.is_open else margin.cut(line, typed))
        if brackets.is_open or not (pieces := _plain_line(line, typed, known)):
            whole = brackets.feed(line, _without_shafts(line, typed))
            pieces = list(_pieces(whole, found.ignored, LOOSE, is_line=True)) if whole else []
        if pieces:
            margin.link(pieces)
            pieces[-1].flags = flags or None
            found.pieces += pieces
    brackets.finish()
    return _without_titles(found)


class _Margin:
    """Takes the labels off lines, and keeps track of what they say about episodes."""

    def __init__(self, known: Collection[str], lines: list[str]) -> None:
        inner = (cell.strip() for line in lines for cell in _CELLS.split(line)[1:])
        self.known = known
        self.names_look_like_labels = any(
            label.kind and not label.rest for label in map(labels.label_of, inner)
        )
        self.section, self.begins, self.head = labels.NONE, False, ""
        self.last_step: int | None = None

    def cut(self, line: int, typed: str) -> str:
        if re.fullmatch(r"[-=_*~,;\s]*|```\w*", typed):
            return ""
        first, self.head = _CELLS.split(typed, 1)[0].strip(), ""
        if first != typed and (first in self.known or self.names_look_like_labels):
            return typed
        while (label := labels.label_of(typed)).kind:
            kind, typed, number = label
            if kind == labels.STEP:
                self.begins |= None not in (number, self.last_step) and number <= self.last_step  # type: ignore[operator]
                self.section, self.last_step = kind, number
            elif kind == labels.EPISODE:
                self.section, self.begins, self.last_step = kind, True, None
        if labels.has_repeats(typed := label.rest):
            raise bad("repeats", line=line)
        if (named := _HEAD.match(typed)) and not _is_key(named[1], typed[named.end() :]):
            self.head, typed = named[1], typed[named.end() :]
            self.begins |= not typed
        return typed

    def link(self, pieces: list[Piece]) -> None:
        """The pieces of one line."""
        first, usual = pieces[0], GOES_ON if self.section else BEGINS if pieces[1:] else LOOSE
        first.link, first.head = BEGINS if self.begins else first.link or usual, self.head
        self.begins = False
        for piece in pieces[1:] if self.section == labels.EPISODE else ():
            piece.link = GOES_ON if piece.link == LISTED else piece.link


def _column(key: str) -> str:
    """`s`, `s_3`, `r2`, `rewards` and `next state` all name one."""
    word = heading(key)
    singular = word.removesuffix("s") if len(word) > 4 else word
    counted = re.fullmatch(r"([sar])_?\d+", word)
    return HEADINGS.get(counted[1] if counted else word) or HEADINGS.get(singular, "")


def _is_key(head: str, rest: str) -> bool:
    """In `R: go, 1, B`, R is a state. One field alone is never named by a letter."""
    return bool(_column(head)) and (len(head) > 1 or ":" in rest or "=" in rest)


def _plain_line(line: int, typed: str, known: Collection[str]) -> list[Piece]:
    """Names and numbers with one separator, in which a name may hold almost anything."""
    held = hold_pairs(typed)
    for separator in (mark for mark in ";\t ," if mark in held):
        cells = [cell.strip() for cell in held.strip(f" {separator}").split(separator)]
        cells = [cell for cell in cells if cell or separator != " "]
        is_one_name = separator == " " and len(cells) == 2 and "," in held
        has_arrows = all(map(is_number, cells[2::3])) and not is_number(cells[1 % len(cells)])
        words = (
            cell for at, cell in enumerate(cells) if cell != "→" or at % 3 != 1 or not has_arrows
        )
        if (
            any(map(is_number, cells[1:]))
            and not is_one_name
            and all(cell in known or _is_word(cell) for cell in words)
        ):
            return [Piece(line, [intern(name_in(cell)) for cell in cells], separator=separator)]
    return []


def _is_word(cell: str) -> bool:
    if cell.isalnum() or re.fullmatch(r"[-+]?\d*[.,]?\d+|\([\d \x1f]+\x1f[\d ]+\)", cell):
        return True
    key = re.match("([^:=]*)[:=]", cell)
    return not (
        _PUNCTUATED.search(cell)
        or re.search(r"""[,;]|^[("':=]|[:=]$|\x1f|^(np\.|<[^\W\d])|\w>$""", cell)
        or cell.count("(") != cell.count(")")
        or (key and _column(key[1]))
    )


def _without_shafts(line: int, typed: str) -> str:
    """`A --go, 1--> B` becomes `A, go, 1 -> B`."""

    def opened(arrow: re.Match[str]) -> str:
        label = arrow["label"] or arrow["short"]
        if arrow["short"] and re.match(r"[0.]*[1-9]", label):
            raise bad("dash_or_minus", line=line, given=arrow[0], number=label)
        has_minus = arrow["long"] and arrow["long"].count("-") > arrow["tip"].count("-")
        if not label.strip("-"):
            return " -> "
        label = "-" * bool(has_minus and re.match(r"[\d.]", label)) + label
        return f", {label.strip('()[] ').replace('/', ',')} -> "

    typed = re.sub(r"<(\w[^<>:]*,[^<>:]*[^-=<>])>", r"(\1)", typed)
    typed = re.sub(r"(?<=[),])_\{([^{}]*)\}", r" \1 ", typed)
    typed = re.sub(r"_\{([^{}]*)\}", r"_\1", re.sub(r"(?<=,)\s*→\s*(?=,)", '"→"', typed))
    typed = re.sub(r"(?i)\b(reward|奖励) *(?=[-+\d])", r"\1=", typed)
    return _SHAFT.sub(opened, typed) if ">" in typed or "→" in typed else typed


def _pieces(
    group: Item, ignored: dict[str, None], link: int, is_line: bool = False
) -> Iterator[Piece]:
    """The first piece gets `link`, unless brackets show that it begins an episode."""
    items = [_unwrapped(one) for one in group.items or () if one.items != []]
    keyed = {_column(one.key): one for one in items if one.key}
    if all(one.key for one in items) and all(column in keyed for column in NEEDED):
        named = [one for one in items if _column(one.key)]
        if len(named) == len(keyed) - ("" in keyed):
            ignored |= {one.key: None for one in items if not _column(one.key)}
            yield from _records(group.line, named, link)
            return
    inner = [one for one in items if one.items is not None]
    if inner and all(one.key for one in items) and "reward" not in keyed:  # a dict of episodes
        ignored |= {one.key: None for one in items if one.items is None and not _column(one.key)}
        for one in inner:
            yield from _pieces(one, ignored, BEGINS)
        return
    parts = _at_semicolons(group, items) or items
    if any(one.items is None for one in parts):
        yield _flat(group, items, link)
        return
    for at, one in enumerate(parts):
        is_bare = is_line or (len(parts) == 1 and _holds_lists(one))
        yield from _pieces(one, ignored, LISTED if at else link if is_bare else BEGINS)


def _holds_lists(group: Item) -> bool:
    return all(one.items is not None for one in group.items or ())


def _unwrapped(item: Item) -> Item:
    """Brackets round a single word mean nothing."""
    if not item.items or len(item.items) > 1 or (only := item.items[0]).items is not None:
        return item
    is_a_list = item.key and heading(item.key) not in HEADINGS  # as in `rewards: [1]`
    return item if is_a_list else Item(only.text, item.line, only.key or item.key, item.before)


def _at_semicolons(group: Item, items: list[Item]) -> list[Item]:
    marks = {one.before for one in items[1:]}
    if ";" not in marks or len(marks) == 1:
        return []
    parts: list[Item] = []
    for one in items:
        if not parts or one.before == ";":
            parts.append(Item("", one.line, items=[], was_split=group.was_split))
        parts[-1].items.append(one)  # type: ignore[union-attr]
    parts[0].items[0].before = ""  # type: ignore[index]
    return parts


def _records(line: int, named: list[Item], link: int) -> Iterator[Piece]:
    """One step with named fields, or an episode with a list for each."""
    columns = [_column(one.key) for one in named]
    rewards = named[columns.index("reward")].items
    if rewards is None:
        yield Piece(line, [intern(one.text) for one in named], link, columns)
        return
    lists = [[_unwrapped(cell).text for cell in one.items or [one] * len(rewards)] for one in named]
    states = lists[columns.index("state")]
    if any(len(one) - len(rewards) not in (0, 1) for one in lists):
        raise bad("uneven_lists", line=line)
    for at in range(len(states)):
        words = [one[at] if at < len(one) else "" for one in lists]
        if "episode" in columns:
            words[columns.index("episode")] = ""
        yield Piece(line, words, GOES_ON if at else BEGINS, columns)


def _flat(group: Item, items: list[Item], link: int) -> Piece:
    """Where a reward stands outside some brackets, they hold a name, such as (1, 2)."""

    def words(items: list[Item]) -> Iterator[Item]:
        has_reward = any(one.items is None and is_number(one.text) for one in items)
        for one in items:
            is_paid = any(_column(part.key) == "reward" for part in one.items or ())
            if one.items is None or ((has_reward or _column(one.key)) and not is_paid):
                yield one
            else:
                yield from words([_unwrapped(part) for part in one.items])

    flat = list(words(items))
    columns = [_column(one.key) or "?" * bool(one.key) for one in flat]
    pointed = [at for at, one in enumerate(flat) if one.before == "→"]
    if len(pointed) == 1 and not (is_number(flat[pointed[0]].text) or flat[pointed[0]].key):
        columns[pointed[0]] = "next_state"
    texts = [intern(one.text) for one in flat]
    is_spaced = any(one.was_split for one in (group, *items))
    return Piece(
        group.line, texts, link, columns if any(columns) else (), " " if is_spaced else ","
    )


_TITLE = re.compile(
    r"homework|hw|problem|exercise|example|question|assignment|lecture|作业|习题|练习|例|题"
)


def _without_titles(found: Pieces) -> Pieces:
    """A title has no bare number. Or it has, but is unlike what follows and shares no name."""
    pieces = found.pieces
    first_lines = pieces[:50]
    later = {word for piece in pieces[:5_000] for word in piece.words if not is_number(word)}
    if any(piece.head in later for piece in pieces[:5_000]):  # `A: go, 1, B`
        for piece in (piece for piece in pieces if piece.head):
            piece.words.insert(0, piece.head)
            piece.columns = piece.columns and ["", *piece.columns]
    count = 0
    for at, piece in enumerate(first_lines):
        rest = pieces[at + 1 : at + 5_000]
        names = {word for word in piece.words if not is_number(word)}
        is_prose = piece.separator == " " and (
            any(one.separator != " " for one in rest) or _TITLE.match(piece.words[0].lower())
        )
        has_number = len(piece.words) > 1 and len(names) < len(set(piece.words))
        is_odd = rest and (is_prose or "?" in piece.columns or (piece.head and not names))
        recurs = any(names.intersection(one.words) for one in rest)
        if is_header(piece) or (has_number and (recurs or not is_odd)):
            break
        if not has_number and recurs and len(piece.words) > 1 and piece.separator != " ":
            break  # steps with their rewards left out
        count += 1
    found.titles = list(dict.fromkeys(piece.line for piece in pieces[:count]))
    if 0 < count < len(pieces) and pieces[count].link != LOOSE:
        pieces[count].link = BEGINS
    del pieces[:count]
    return found


def is_header(piece: Piece) -> bool:
    """`s a r s'`, or `(state, action, reward)`."""
    if piece.columns or any(map(is_number, piece.words)):
        return False
    return {HEADINGS.get(heading(word)) for word in piece.words} >= set(NEEDED)
