"""A whole screen: the header, one view, and the key line."""

from collections.abc import Sequence
from functools import partial

from td_tui.explain.complaints import complaints
from td_tui.explain.numbers import given
from td_tui.explain.story import action_word, policy_name
from td_tui.explain.text import in_language, say
from td_tui.model.world import ARROWS
from td_tui.problems import BadInput
from td_tui.session.commands import steering_actions
from td_tui.session.span import has_episodes
from td_tui.views.frame import Frame, View
from td_tui.views.lines import Block, Line, Span, apart, indented, tall, width_of, wrapped
from td_tui.views.main import main_view
from td_tui.views.state import state_view
from td_tui.views.theory.bellman import bellman_view
from td_tui.views.theory.control import control_view
from td_tui.views.theory.convergence import convergence_view
from td_tui.views.theory.many_runs import family_view, mse_view, spread_view
from td_tui.views.theory.robbins import robbins_view
from td_tui.views.theory.schedules import drift_view, race_view
from td_tui.views.theory.targets import targets_view
from td_tui.views.theory.versus import versus_view

# Each view, with the actions that its key line offers, most useful first.
VIEWS: dict[str, tuple[View, str]] = {
    "main": (
        main_view,
        "next back episode play theory table settings forward history scenarios goto",
    ),
    "state": (state_view, "choose jump other_state main next"),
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


def screen(
    frame: Frame,
    status: Block,
    below: Block | None = None,
    offered: Sequence[str] = (),
    speed: str = "",
) -> Block:
    """`status` covers the last rows, in place of the key line. `below` has rows of its own."""
    below = below or []
    inner = frame.sized(frame.width - 2, frame.height - 2 - len(below))
    view, usual = VIEWS[frame.place.view]
    try:
        body = view(inner)
    except BadInput as error:
        body = [[], *wrapped(" ".join(complaints(error)), inner.width, "warn")]
    block = [
        header(frame),
        *indented(tall(body, inner.height) + below, 1),
        key_line(frame, offered or usual.split(), speed),
    ]
    status = status[: frame.height // 2]
    return block[: len(block) - len(status)] + indented(status, 1)


def header(frame: Frame) -> Line:
    place, scenario = frame.place, frame.place.scenario
    move, facts = place.lead.move, [f"γ {given(scenario.gamma)}", policy_name(scenario)]
    where = [say("main.at_step", step=place.moment.step)]
    if has_episodes(scenario):
        episode = move.episode if move else place.lead.run.agent.episodes + (not place.moment.step)
        where.insert(0, say("main.at_episode", episode=episode))
    seed = say("main.at_seed", seed=scenario.seed) if scenario.episodes is None else ""
    title = Span(" " + " ".join(in_language(scenario.title).split()), "bar bold")
    counters = Span(" · ".join(where) + " ", "bar bold")
    facts = [fact for fact in (*facts, seed) if fact]
    while (
        len(facts) > 1
        and width_of([title, counters, Span(" · ".join(["", *facts]))]) >= frame.width
    ):
        facts.pop()
    return apart([title, Span(" · ".join(["", *facts]), "bar dim")], [counters], frame.width, "bar")


def key_line(frame: Frame, offered: Sequence[str], speed: str) -> Line:
    keys = frame.keys

    def hint(key: str, does: str) -> Line:
        return [Span(f" {key}", "bar accent bold"), Span(f" {does} ", "bar")]

    def usual(name: str) -> Line:
        actions = say(f"keys.keys_{name}").split() if name not in keys.of else [name]
        return hint(
            "".join(keys.label(one) if one in keys.of else one for one in actions),
            say(f"keys.hint_{name}", speed=speed),
        )

    hints = [usual(name) for name in offered]
    if frame.place.steering and frame.place.view == "main":
        world, actions = frame.place.scenario.world, steering_actions(frame.place)
        hints = [hint(keys.label("steering"), say("keys.hint_steering"))]
        hints += [
            hint(keys.label(way), action_word(world, actions[way]))
            for way in ARROWS
            if way in actions
        ]
    last = usual("help") + usual("quit")
    line: Line = []
    for one in hints:
        if width_of(line + one + last) < frame.width:
            line += one
    return apart(line, last, frame.width, "bar")
