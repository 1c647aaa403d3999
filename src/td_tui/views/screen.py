"""A whole screen: the header, one view, and the key line."""

from functools import partial

from td_tui.explain.complaints import complaints
from td_tui.explain.text import say
from td_tui.problems import BadInput
from td_tui.views.bars import header, key_line
from td_tui.views.editor import editor_view
from td_tui.views.frame import Frame, View
from td_tui.views.lines import Block, Line, Span, clipped, fit, indented, tall, width_of, wrapped
from td_tui.views.main import main_view
from td_tui.views.narration import narration
from td_tui.views.state import state_view
from td_tui.views.theory.bellman import bellman_view
from td_tui.views.theory.control import control_view
from td_tui.views.theory.convergence import convergence_view
from td_tui.views.theory.many_runs import family_view, mse_view, spread_view
from td_tui.views.theory.robbins import robbins_view
from td_tui.views.theory.schedules import drift_view, race_view
from td_tui.views.theory.targets import targets_view
from td_tui.views.theory.versus import versus_view

SMALLEST = (72, 20)

# Each view, with the actions that its key line offers, most useful first.
VIEWS: dict[str, tuple[View, str]] = {
    "main": (
        main_view,
        "next back episode lessons theory play table settings forward history scenarios goto",
    ),
    "state": (state_view, "choose jump other_state main next"),
    "editor": (editor_view, "cursor rewards undo keep done"),
    "bellman": (bellman_view, "sweep back state main forward play"),
    "robbins": (robbins_view, "sample forward switches main state back settings"),
    "convergence": (convergence_view, "convergence next forward main focus settings"),
    "race": (race_view, "convergence length main"),
    "drift": (drift_view, "convergence length state main"),
    "targets": (targets_view, "bias guess state main"),
    "mse": (mse_view, "bias length state main settings"),
    "spread": (spread_view, "bias length state main settings"),
    "versus": (versus_view, "next episode forward state main"),
    "n-step": (partial(family_view, "n"), "family main"),
    "lambda": (partial(family_view, "lambda"), "family main"),
    "control": (control_view, "episode forward play main settings"),
}


def screen(frame: Frame, status: Block | None = None, playing: str = "") -> Block:
    """`status` covers the last rows, in place of the key line. `playing` is the speed, if any."""
    if frame.width < SMALLEST[0] or frame.height < SMALLEST[1]:
        sizes = {"needed": "{}×{}".format(*SMALLEST), "now": f"{frame.width}×{frame.height}"}
        plea = wrapped(say("main.too_small", **sizes), max(frame.width, 2), "bold")
        return [fit(line, frame.width) for line in tall(plea, frame.height)]
    view, offered = VIEWS["editor" if frame.desk.editing else frame.place.view]
    inner = frame.sized(frame.width - 2, frame.height - 2)
    below = _or_complaint(narration, inner)[: frame.height // 3]
    inner = inner.sized(height=inner.height - len(below))
    body = tall(_or_complaint(view, inner), inner.height)
    block = [header(frame), *indented(body + below, 1), key_line(frame, offered.split(), playing)]
    status = (status or [])[: frame.height // 2]
    return [
        fit(line, frame.width) for line in block[: len(block) - len(status)] + indented(status, 1)
    ]


def opening_screen(frame: Frame, name: str, progress: Line) -> Block:
    title = [Span(clipped(say("main.opening", name=name), frame.width), "bold")]
    margin = max(frame.width - max(width_of(title), 48), 0) // 2
    block = [*[[]] * (frame.height // 2 - 2), *indented([title, [], progress], margin)]
    return [fit(line, frame.width) for line in tall(block, frame.height)]


def _or_complaint(view: View, frame: Frame) -> Block:
    try:
        return view(frame)
    except BadInput as error:
        return [[], *wrapped(" ".join(complaints(error)), frame.width, "warn")]
