"""Playing a lesson through with no screen, to find what would go wrong in class."""

from functools import partial

from td_tui.explain.text import voice
from td_tui.files.lessons import Lesson
from td_tui.problems import Mistakes, bad, located, nearest
from td_tui.screens.lessons.narration import MOST_ROWS, narration
from td_tui.screens.screen import Screens, view_of
from td_tui.theory import PAGES
from td_tui.views.work import PARTS
from td_tui.workspace.workspace import open_lesson

SIZE = (78, 18)


def rehearse(lesson: Lesson) -> int:
    """Draw every page at 80×24, in each of its languages. Returns how many there are."""
    workspace, screens = open_lesson(lesson), Screens()
    with located(file=lesson.source), Mistakes() as mistakes:
        for number, page in enumerate(lesson.pages):
            workspace, key = workspace.turned_to(number), f"pages[{number + 1}]"
            known = (*PARTS, *workspace.cursor.scenario.world.names)
            for name in set(page.highlight) - set(known):
                mistakes.add(
                    bad(
                        "unknown_highlight", f"{key}.highlight", 0, nearest(name, known), given=name
                    )
                )
            with mistakes.noted(), located(key=key):
                theory = PAGES.get(workspace.cursor.view)
                if theory and theory.needs_model:
                    workspace.cursor.scenario.need_model()
                screens.drawn(theory.draw if theory else view_of(workspace)[0], workspace, SIZE)
                for language in page.say:
                    with voice(language=language):
                        rows = len(screens.drawn(partial(narration, workspace), workspace, SIZE))
                    if rows > MOST_ROWS:
                        raise bad("narration_too_long", f"{key}.say", count=rows, most=MOST_ROWS)
    return len(lesson.pages)
