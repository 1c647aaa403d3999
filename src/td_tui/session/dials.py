"""Commands for the theory views, where `next` and `forward` move the view and not the run."""

from dataclasses import replace
from typing import Any

from td_tui.problems import bad
from td_tui.progress import Progress
from td_tui.session.place import EPISODES, MOST_COUNTED, STEPS, Place
from td_tui.session.theory.subjects import td_of
from td_tui.session.theory.targets import guesses

# A key opens the first page of its topic, and then turns the pages.
TOPICS = {
    "bellman": ("bellman",),
    "robbins": ("robbins",),
    "convergence": ("convergence", "race", "drift"),
    "bias": ("targets", "mse", "spread"),
    "versus": ("versus",),
    "family": ("n-step", "lambda"),
    "control": ("control",),
}
# The views that count for themselves, and what they count.
COUNTERS = {"bellman": "sweeps", "robbins": "samples"}
_TENFOLD = {"race": "steps", "drift": "steps", "mse": "episodes", "spread": "episodes"}
_LIMITS = {"steps": STEPS, "episodes": EPISODES}


def turned(place: Place, **dials: Any) -> Place:
    return replace(place, theory=place.theory.model_copy(update=dials))


def count_of(place: Place) -> int:
    return int(getattr(place.theory, COUNTERS[place.view]))


def count_to(place: Place, count: int) -> Place:
    dial = COUNTERS[place.view]
    if count < 0:
        raise bad("at_start")
    if count > MOST_COUNTED:
        raise bad("count_range", least=0, most=MOST_COUNTED, key=dial)
    return turned(place, **{dial: count})


def dial(place: Place, up: bool, _: Progress) -> Place:
    """What the two bracket keys do in each view."""
    theory = place.theory
    if place.view == "robbins":
        if up:
            return turned(place, bootstraps=not theory.bootstraps)
        return turned(place, follows=not theory.follows)
    if place.view == "targets":
        return turned(place, guess=_next_guess(place, up))
    if name := _TENFOLD.get(place.view):
        (least, most), now = _LIMITS[name], getattr(theory, name)
        return turned(place, **{name: min(now * 10, most) if up else max(now // 10, least)})
    return turned(place, scroll=theory.scroll + (1 if up else -1))


def _next_guess(place: Place, up: bool) -> float:
    place.scenario.need_model()
    offered, now = guesses(place.scenario), place.theory.guess
    if now is None:
        initial = td_of(place.scenario).initial
        now = 0.0 if isinstance(initial, tuple) else initial
    if up:
        return next((guess for guess in offered if guess > now), offered[-1])
    return next((guess for guess in reversed(offered) if guess < now), offered[0])
