"""The main screen: the board, the arithmetic, and the error so far."""

from collections.abc import Sequence

from td_tui.explain.text import say
from td_tui.session.cursor import Cursor
from td_tui.session.learner_state import LearnerState
from td_tui.views.board.layout import board, visible
from td_tui.views.board.legend import action_line, legend
from td_tui.views.curves import error_curves
from td_tui.views.drawing.lines import Block, beside, tall, wrapped
from td_tui.views.episode_log import episode_log
from td_tui.views.frame import Frame
from td_tui.views.work import IN_BRIEF, IN_FULL, work

WORK_WIDTH, LOG_WIDTH = 78, 30


def main_view(frame: Frame) -> Block:
    cursor, shown = frame.cursor, visible(frame.cursor, frame.width)
    working = list(shown) if cursor.featured in shown else [*shown[:-1], cursor.featured]
    opened = (action_line(frame, one) for one in shown if one.learner.by_action)
    notes = [line for one in opened for line in wrapped(one, frame.width)]
    if frame.height >= 20:
        notes.insert(0, legend(frame, shown))
    if strays := _strays(cursor):
        notes += wrapped(say("main.strayed", count=strays), frame.width, "warn")
    notes += [[]] * (frame.height >= 32)

    work_rows = _work_rows(frame, working)
    spare = frame.height - len(notes) - work_rows
    curve_rows = 0
    if cursor.scenario.has_model:
        is_tight = spare < (20 if any(one.learner.by_action for one in shown) else 14)
        curve_rows = 1 if is_tight else spare // 3 - 1  # at least: it gets what the board leaves
    top = board(frame.sized(height=spare - curve_rows))
    curve_rows = min(spare - len(top), 14) if curve_rows else 0

    if frame.width >= WORK_WIDTH + LOG_WIDTH:
        left, rest = work(frame.sized(WORK_WIDTH, work_rows), working), frame.width - WORK_WIDTH - 4
        middle = beside([left, episode_log(frame.sized(rest, work_rows))], [WORK_WIDTH, rest], 4)
    else:
        middle = work(frame.sized(height=work_rows), working)
    curves = error_curves(frame.sized(height=curve_rows), shown) if curve_rows > 0 else []
    return [*top, *notes, *tall(middle, work_rows), *curves]


def _work_rows(frame: Frame, working: Sequence[LearnerState]) -> int:
    waits = any(not one.learner.method.is_prompt for one in working)
    rows = IN_FULL + (IN_BRIEF if waits and frame.height >= 20 else 1) * (len(working) - 1)
    if frame.height < 32:
        return rows
    at_once = max(sum(not one.learner.method.waits for one in working), 1)
    return max(min((IN_FULL + 1) * at_once + 3 * (len(working) - at_once), frame.height // 3), rows)


def _strays(cursor: Cursor) -> int:
    """Hand-picked moves that bias some learner. One-step action values are not misled by them."""
    misled = (one for one in cursor.scenario.learners if not (one.by_action and one.is_one_step))
    if next(misled, None) is None:
        return 0
    return sum(step <= cursor.moment.step for step in list(cursor.timeline.strays))
