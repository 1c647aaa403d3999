"""Playing a lesson through with no screen, to find what would go wrong in class."""

from td_tui.explain.text import voice
from td_tui.files.lessons import Lesson
from td_tui.problems import Mistakes, bad, located, nearest
from td_tui.session.desk import open_lesson
from td_tui.session.lab import Lab
from td_tui.views.frame import Frame
from td_tui.views.narration import MOST_ROWS, narration
from td_tui.views.screen import VIEWS
from td_tui.views.work import PARTS


def rehearse(lesson: Lesson) -> int:
    """Draw every page at 80×24, in each of its languages. Returns how many there are."""
    desk, lab = open_lesson(lesson), Lab()
    with located(file=lesson.source), Mistakes() as mistakes:
        for number, page in enumerate(lesson.pages):
            desk, key = desk.turned_to(number), f"pages[{number + 1}]"
            frame, known = Frame(desk, 78, 18, lab), (*PARTS, *desk.place.scenario.world.names)
            for name in set(page.highlight) - set(known):
                mistakes.add(
                    bad(
                        "unknown_highlight",
                        f"{key}.highlight",
                        near=nearest(name, known),
                        given=name,
                    )
                )
            with mistakes.noted(), located(key=key):
                VIEWS[desk.place.view][0](frame)
                for language in page.say:
                    with voice(language=language):
                        if (rows := len(narration(frame))) > MOST_ROWS:
                            raise bad(
                                "narration_too_long", f"{key}.say", count=rows, most=MOST_ROWS
                            )
    return len(lesson.pages)
