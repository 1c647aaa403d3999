"""The commands that keys and lessons share. Each takes a place, and gives the next."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from td_tui.files.settings import parse_settings
from td_tui.model.world import MOVES
from td_tui.problems import bad, nearest, not_one_of
from td_tui.progress import Progress, quietly
from td_tui.session import dials, moving
from td_tui.session.history import chosen_row, history_of
from td_tui.session.place import WHOLE, Place, Position
from td_tui.session.slips import check_answer
from td_tui.session.span import Span

Command = Callable[[Place, str, Progress], Place]

TABLES = ("estimates", "values", "errors", "truth")
VIEWS = ("main", "state", *(page for pages in dials.TOPICS.values() for page in pages))


def perform(place: Place, command: str, progress: Progress = quietly) -> Place:
    name, _, argument = command.strip().partition(" ")
    if name not in COMMANDS:
        raise bad("unknown_command", near=nearest(name, COMMANDS), given=name)
    return COMMANDS[name](place, argument.strip(), progress)


def _one_of(given: str, words: tuple[str, ...]) -> str:
    if given not in words:
        raise not_one_of(given, words)
    return given


def _switched(now: bool, argument: str, words: tuple[str, str] = ("off", "on")) -> bool:
    return _one_of(argument, words) == words[1] if argument else not now


def _repeated(once: Callable[[Place, Progress], Place], direction: int) -> Command:
    def command(place: Place, times: str, progress: Progress) -> Place:
        if times and not (times.isdecimal() and len(times) <= 4):
            raise bad("count_range", times, least=0, most=9_999)
        if place.view in dials.COUNTERS:
            return dials.count_to(place, dials.count_of(place) + direction * int(times or 1))
        for _ in range(int(times or 1)):
            place = once(place, progress)
        return place

    return command


def _forward(place: Place, span: str, progress: Progress) -> Place:
    if place.view in dials.COUNTERS:
        return dials.count_to(place, dials.count_of(place) + Span.parse(span, place.scenario).count)
    return moving.forward(place, Span.parse(span, place.scenario), progress)


def _goto(place: Place, span: str, progress: Progress) -> Place:
    if place.view in dials.COUNTERS:
        return dials.count_to(place, Span.parse(span, place.scenario).count)
    return moving.go_to(place, Span.parse(span, place.scenario), progress)


def _restart(place: Place, _: str, progress: Progress) -> Place:
    if place.view in dials.COUNTERS:
        return dials.count_to(place, 0)
    return moving.restart(place, progress)


def _seed(place: Place, given: str, progress: Progress) -> Place:
    """Also the way from recorded episodes back to sampled ones."""
    if not place.scenario.has_model:
        raise bad("seed_replay")
    seed = given or (place.scenario.seed + 1) % 2**63
    settings = {**parse_settings([f"seed={seed}"]), "episodes": None}
    return moving.what_if(moving.restart(place, progress), settings, progress)


def _set(place: Place, settings: str, progress: Progress) -> Place:
    return moving.what_if(place, parse_settings(settings.split(";")), progress)


def _select(place: Place, name: str, _: Progress) -> Place:
    state = place.scenario.naming.state(name) if name else None
    return dials.turned(replace(place, selected=state, follows_selection=True), scroll=0)


def steering_actions(place: Place) -> dict[str, str]:
    """The action for each arrow: the one of its name, or else the state's actions in order."""
    actions = list(place.scenario.world.actions(place.lead.run.agent.state))
    if set(actions) <= set(MOVES):
        return {action: action for action in actions}
    return dict(zip(("left", "right", "up", "down", "stay"), actions, strict=False))


def _arrow(way: str) -> Command:
    def command(place: Place, _: str, progress: Progress) -> Place:
        if place.steering and place.view == "main":
            return moving.steer(place, steering_actions(place).get(way, way), progress)
        down, across = MOVES[way]
        if place.view == "state" and down:
            return dials.turned(place, scroll=place.theory.scroll + down)
        if not down and not across:
            return place
        state = _neighbour(place, down, across)
        return _select(place, place.scenario.world.names[state], progress)

    return command


def _neighbour(place: Place, down: int, across: int) -> int:
    """The next state that has a value in this direction. The first press picks the agent's."""
    world, grid = place.scenario.world, place.scenario.world.grid
    if place.selected is None and place.view == "main":
        return place.lead.move.state if place.lead.move else place.lead.run.agent.state
    state = place.state
    beyond = np.arange(state, world.size if down + across > 0 else -1, down + across)
    if grid and grid.holds(state) and place.view not in ("state", "convergence"):
        row, column = divmod(state, grid.width)
        cells = np.arange(grid.height * grid.width).reshape(grid.height, grid.width)
        beyond = cells[row::down, column] if down else cells[row, column::across]
    return next((int(one) for one in beyond[1:] if world.valued[one]), state)


def _history(place: Place, _: str, progress: Progress) -> Place:
    """Open the selected state's history or, from there, go to the chosen update."""
    if place.view != "state":
        return _view(place, "state", progress)
    history = history_of(place, progress)
    if history.latest:
        entry = history.latest[chosen_row(place, history)]
        place = moving.go(place, Position(entry.update.step), progress)
        shown = place.moment.shown_at(entry.learner, entry.update)
        place = moving.go(place, Position(entry.update.step, shown), progress)
        place = replace(place, focus=entry.learner)
    return replace(place, view="main")


def _view(place: Place, name: str, _: Progress) -> Place:
    selected = place.selected
    if _one_of(name, VIEWS) != "main" and selected is None:
        selected = place.state
    return dials.turned(replace(place, view=name, selected=selected), scroll=0)


def _topic(pages: tuple[str, ...]) -> Command:
    def command(place: Place, _: str, progress: Progress) -> Place:
        page = pages.index(place.view) + 1 if place.view in pages else 0
        return _view(place, pages[page % len(pages)], progress)

    return command


def _main(place: Place, _: str, __: Progress) -> Place:
    """Back to the main screen; once there, out of steering and selecting."""
    if place.view != "main":
        return replace(place, view="main")
    return replace(place, selected=None, steering=False)


def _table(place: Place, name: str, _: Progress) -> Place:
    scenario = place.scenario
    offered = ["estimates", *["values"] * any(one.by_action for one in scenario.learners)]
    if name in ("errors", "truth") or offered == ["estimates"]:
        scenario.need_model()
    offered += ["errors", "truth"] * scenario.has_model
    following = (
        offered[(offered.index(place.table) + 1) % len(offered)]
        if place.table in offered
        else offered[0]
    )
    return replace(place, table=_one_of(name, TABLES) if name else following, view="main")


def _focus(place: Place, name: str, _: Progress) -> Place:
    names = tuple(learner.name for learner in place.scenario.learners)
    focus = names.index(_one_of(name, names)) if name else (place.focus + 1) % len(names)
    return replace(place, focus=focus)


def _steering(place: Place, switch: str, _: Progress) -> Place:
    world = place.scenario.world
    if place.scenario.episodes is not None:
        raise bad("steer_replay")
    if len(world.action) == len(world.acting):
        raise bad("nothing_to_steer")
    return replace(place, steering=_switched(place.steering, switch), view="main")


def _sign(place: Place, whose: str, _: Progress) -> Place:
    return replace(place, sutton_sign=_switched(place.sutton_sign, whose, ("zhao", "sutton")))


def _quiz(place: Place, switch: str, _: Progress) -> Place:
    return replace(place, quiz=_switched(place.quiz, switch), reveal=False, stage=WHOLE)


def _answer(place: Place, typed: str, _: Progress) -> Place:
    """Open the next line of the update, if this is its number. No answer gives up."""
    if place.stage == WHOLE:
        raise bad("nothing_to_answer")
    if typed:
        check_answer(place, typed)
    return replace(place, stage=place.stage + 1)


def _reveal(place: Place, switch: str, _: Progress) -> Place:
    return replace(place, reveal=_switched(place.reveal, switch), quiz=False, stage=WHOLE)


COMMANDS: dict[str, Command] = {
    "next": _repeated(moving.next_event, +1),
    "back": _repeated(moving.previous_event, -1),
    "episode": lambda place, _, progress: moving.forward(place, Span(1, True), progress),
    "forward": _forward,
    "goto": _goto,
    "restart": _restart,
    "seed": _seed,
    "set": _set,
    "select": _select,
    **{way: _arrow(way) for way in MOVES},
    "steer": moving.steer,
    "steering": _steering,
    "history": _history,
    "view": _view,
    **{topic: _topic(pages) for topic, pages in dials.TOPICS.items()},
    "less": lambda place, _, progress: dials.dial(place, False, progress),
    "more": lambda place, _, progress: dials.dial(place, True, progress),
    "main": _main,
    "table": _table,
    "focus": _focus,
    "sign": _sign,
    "reveal": _reveal,
    "quiz": _quiz,
    "answer": _answer,
}
