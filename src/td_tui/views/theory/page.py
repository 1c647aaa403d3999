"""What every theory view is built from."""

from td_tui.explain.text import say
from td_tui.session.dials import TOPICS
from td_tui.views.frame import Frame
from td_tui.views.lines import Block, Line, rule, wrapped


def title(frame: Frame, **facts: object) -> Line:
    view = frame.place.view
    pages = next(pages for pages in TOPICS.values() if view in pages)
    text = say(f"theory.title_{view}", state=state_name(frame), **facts)
    return rule(
        f"{text} ({pages.index(view) + 1}/{len(pages)})" if len(pages) > 1 else text, frame.width
    )


def state_name(frame: Frame) -> str:
    return frame.place.scenario.world.names[frame.place.state]


def prose(frame: Frame, key: str, style: str = "", /, **facts: object) -> Block:
    return wrapped(say(f"theory.{key}", **facts), frame.width, style)


def comment(frame: Frame, key: str, /, **facts: object) -> Block:
    """General words, which a lesson's own narration takes the place of."""
    return [] if frame.narrated else prose(frame, key, "dim", **facts)


def room(frame: Frame, *blocks: Block) -> int:
    return max(frame.height - sum(map(len, blocks)), 3)
