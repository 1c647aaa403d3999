"""A student's verdict in words."""

from collections.abc import Iterator

from td_tui.explain.numbers import short
from td_tui.explain.story import heading, remark, when
from td_tui.explain.text import say
from td_tui.explain.transcript import columns, written_out
from td_tui.explain.working import entry_label, working
from td_tui.homework.grading import Verdict
from td_tui.learning.learner import Learner
from td_tui.model.world import World


def verdict_lines(
    verdict: Verdict, world: World, learner: Learner, sutton_sign: bool
) -> Iterator[str]:
    found = verdict.departure
    if found is None:
        yield say("sheet.all_right", name=learner.name, count=verdict.checked)
        if verdict.unchecked:
            yield say("sheet.unchecked", count=verdict.unchecked)
        return
    entry = entry_label(world, learner, found.entry)
    facts = {
        "line": found.line,
        "given": found.given,
        "right": short(found.right, 5),
        "entry": entry,
    }
    yield say(
        f"sheet.{found.kind}",
        name=learner.name,
        what=say(f"sheet.what_{found.part}", entry=entry),
        **facts,
    )
    if found.others:
        yield say("sheet.others", count=found.others)
    if (event := found.event) and event.move:
        yield ""
        yield say("sheet.goes_wrong" if found.is_first else "sheet.last_update")
        yield "  " + when(event.scenario, event.move, heading(event))
        yield from (
            f"    {written_out(one)}" for one in columns(working(event, sutton_sign).equations)
        )
        yield from (f"    {note}" for note in [remark(event)] if note)
    elif found.kind == "departs":
        yield say("sheet.never_updated")
    if found.slip != "unknown":
        yield ""
        yield say("sheet.likely", slip=say(f"problem.slip_{found.slip}"))
