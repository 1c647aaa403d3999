"""The main screen: the board, the arithmetic, and the error so far."""

from td_tui.explain.text import say
from td_tui.session.cursor import Cursor
from td_tui.views.board.layout import NAMED_BOARD, SMALL_BOARD, board, opens_states, visible
from td_tui.views.board.legend import action_lines, legend
from td_tui.views.curves import LEAST_ROWS, error_curves
from td_tui.views.drawing.lines import Block, Line, tall, wrapped
from td_tui.views.frame import Frame
from td_tui.views.work import rows_for, work

MOST_CURVE_ROWS = 14


def main_view(frame: Frame) -> Block:
    """Room goes to the board and the working first, then to the legend, then to the curves."""
    cursor, shown = frame.cursor, visible(frame.cursor, frame.width)
    working = list(shown) if cursor.featured in shown else [*shown[:-1], cursor.featured]
    is_opened, notes = opens_states(cursor, shown), list[Line]()
    if not is_opened:
        notes += (
            line for one in shown if one.learner.by_action for line in action_lines(frame, one)
        )
    if strays := _strays(cursor):
        notes += wrapped(say("main.strayed", count=strays), frame.width, "warn")
    work_rows = rows_for(working, is_roomy=True)
    is_roomy = frame.height - work_rows - len(notes) - 2 >= NAMED_BOARD
    if not is_roomy:
        work_rows = rows_for(working, is_roomy=False)
    has_key = cursor.scenario.world.grid or len(shown) < len(cursor.learner_states)
    if frame.height >= 20 and (has_key or cursor.selected is not None):
        notes.insert(0, legend(frame, shown))
    notes += [[]] * is_roomy

    spare = frame.height - len(notes) - work_rows
    if cursor.scenario.has_model and not is_opened and spare >= NAMED_BOARD + LEAST_ROWS:
        spare -= LEAST_ROWS
    top = (
        board(frame.sized(height=max(spare, min(SMALL_BOARD, frame.height - len(notes) - 7))))
        + notes
    )
    rest, work_rows = frame.height - len(top), rows_for(working, is_roomy=True)
    if frame.hurried and cursor.scenario.has_model:
        return top + error_curves(frame.sized(height=rest), shown)
    if not cursor.scenario.has_model or rest < work_rows + LEAST_ROWS:
        top += [[]] * (rest > work_rows + 1 and not is_roomy)
        return top + work(frame.sized(height=frame.height - len(top)), working)
    curves = error_curves(frame.sized(height=min(rest - work_rows, MOST_CURVE_ROWS)), shown)
    return top + tall(work(frame.sized(height=work_rows), working), work_rows) + curves


def _strays(cursor: Cursor) -> int:
    """Hand-picked moves that bias some learner. One-step action values are not misled by them."""
    misled = (one for one in cursor.scenario.learners if not (one.by_action and one.is_one_step))
    if next(misled, None) is None:
        return 0
    return sum(step <= cursor.moment.step for step in list(cursor.timeline.strays))
