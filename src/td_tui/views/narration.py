"""A lesson page's words, with their figures filled in from the run."""

import re

from td_tui.explain.numbers import short
from td_tui.explain.text import in_language
from td_tui.problems import located
from td_tui.views.facts import NotYet, fact
from td_tui.views.frame import Frame
from td_tui.views.lines import Block, Line, Span, fit, tall, wrapped

USUAL_ROWS, MOST_ROWS = 4, 8


def narration(frame: Frame) -> Block:
    page = frame.desk.narrated
    if page is None:
        return []
    line: Line = []
    text = re.sub(r"(?<=[^\x00-\x7f])\n(?=[^\x00-\x7f])", "", in_language(page.say).strip())
    with located(key=f"pages[{frame.desk.page + 1}].say"):
        for index, part in enumerate(re.split(r"\{([^{}]+)\}", " ".join(text.split()))):
            line.append(
                Span(_figure(frame, part), "voice written bold")
                if index % 2
                else Span(part, "voice")
            )
    block = wrapped(line, frame.width - 2)
    return [
        fit([Span("▌ ", "voice accent"), *row], frame.width, "voice")
        for row in tall(block, max(len(block), USUAL_ROWS))
    ]


def _figure(frame: Frame, name: str) -> str:
    try:
        value = fact(frame, name)
    except NotYet:
        return "…"
    return (
        value
        if isinstance(value, str)
        else f"{value:,}"
        if isinstance(value, int)
        else short(value)
    )
