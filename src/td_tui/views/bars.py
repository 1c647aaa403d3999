"""The header and the key line."""

from collections.abc import Sequence

from td_tui.explain.describing import policy_name
from td_tui.explain.keys import Keys
from td_tui.explain.numbers import given
from td_tui.explain.story import action_word
from td_tui.explain.text import in_language, say
from td_tui.model.world import ARROWS
from td_tui.session.commands import steering_actions
from td_tui.session.span import has_episodes
from td_tui.views.frame import Frame
from td_tui.views.lines import Line, Span, apart, clipped, width_of

# Hints that are not one action's: the actions, or plain keys, that each shows.
_SHOWN_AS = {
    "pause": "play",
    "speed": "faster slower",
    "choose": "up down",
    "jump": "history",
    "other_state": "left right",
    "theory": "bellman - control",
    "state": "up down left right",
    "sweep": "next",
    "sample": "next",
    "switches": "less more",
    "guess": "less more",
    "length": "less more",
    "page": "next",
    "leave": "lessons",
    "return": "lessons",
    "cursor": "up down left right",
    "rewards": "r",
    "undo": "u",
    "keep": "w",
    "done": "history",
}


def header(frame: Frame) -> Line:
    draft = frame.desk.draft
    place = draft.preview if draft and draft.is_open and not draft.fault else frame.place
    scenario = place.scenario
    move, facts = place.lead.move, [f"γ {given(scenario.gamma)}", policy_name(scenario)]
    where = [say("main.at_step", step=place.moment.step)]
    if has_episodes(scenario):
        episode = move.episode if move else place.lead.run.agent.episodes + (not place.moment.step)
        where.insert(0, say("main.at_episode", episode=episode))
    seed = say("main.at_seed", seed=scenario.seed) if scenario.episodes is None else ""
    script = frame.desk.script if frame.narrated else None
    named = script.lesson.table.title if script else scenario.title
    title = Span(" " + " ".join(in_language(named).split()), "bar bold")
    counters = Span(" · ".join(where) + " ", "bar bold")
    mode = say("main.quiz" if place.quiz else "main.reveal") if place.quiz or place.reveal else ""
    facts = [fact for fact in (mode, *facts, seed) if fact]
    while (
        len(facts) > 1
        and width_of([title, counters, Span(" · ".join(["", *facts]))]) >= frame.width
    ):
        facts.pop()
    return apart([title, Span(" · ".join(["", *facts]), "bar dim")], [counters], frame.width, "bar")


def key_line(frame: Frame, offered: Sequence[str], playing: str) -> Line:
    """As many hints as fit, in the order offered."""
    desk, line = frame.desk, list[Span]()
    if playing:
        offered = ("pause", "speed")
    elif desk.script and desk.narrated:
        offered = ("page", "back", "leave", "outline")
        count = (
            f" {desk.page + 1}/{len(desk.script.lesson.pages)} {in_language(desk.narrated.title)}"
        )
        line = [Span(clipped(" ".join(count.split()).join("  "), frame.width // 2), "bar bold")]
    elif desk.script and not desk.editing:
        offered = ("return", *(name for name in offered if name != "lessons"))
    hints = [_usual(frame.keys, name, playing) for name in offered]
    if frame.place.steering and frame.place.view == "main" and not (desk.narrated or desk.editing):
        world, actions = frame.place.scenario.world, steering_actions(frame.place)
        hints = [_usual(frame.keys, "steering")]
        hints += [
            _hint(frame.keys.label(way), action_word(world, actions[way]))
            for way in ARROWS
            if way in actions
        ]
    last = _usual(frame.keys, "help") + (_usual(frame.keys, "quit") if not desk.narrated else [])
    for hint in hints:
        if width_of(line + hint + last) < frame.width:
            line += hint
    return apart(line, last, frame.width, "bar")


def _hint(key: str, does: str) -> Line:
    return [Span(f" {key}", "bar accent bold"), Span(f" {does} ", "bar")]


def _usual(keys: Keys, name: str, speed: str = "") -> Line:
    shown = (
        keys.label(one) if one in keys.of else one for one in _SHOWN_AS.get(name, name).split()
    )
    return _hint("".join(shown), say(f"keys.hint_{name}", speed=speed))
