"""A lesson page's words, with their figures filled in from the run."""

import re

from td_tui.explain.numbers import short
from td_tui.explain.text import in_language
from td_tui.problems import located
from td_tui.screens.lessons.placeholders import placeholder
from td_tui.views.drawing.lines import Block, Line, Span, fit, tall, wrapped
from td_tui.views.frame import Frame, NotYet
from td_tui.workspace.workspace import Workspace

USUAL_ROWS, MOST_ROWS = 4, 8


def narration(workspace: Workspace, frame: Frame) -> Block:
    page = workspace.narrated
    if page is None:
        return []
    line: Line = []
    text = re.sub(r"(?<=[^\x00-\x7f])\n(?=[^\x00-\x7f])", "", in_language(page.say).strip())
    with located(key=f"pages[{workspace.page + 1}].say"):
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
        value = placeholder(frame, name)
    except NotYet:
        return "…"
    return (
        value
        if isinstance(value, str)
        else f"{value:,}"
        if isinstance(value, int)
        else short(value)
    )
