"""An update, worked out as a lecturer would write it."""

from typing import NamedTuple

from td_tui.explain.arithmetic import Digits, digits
from td_tui.explain.numbers import bracketed, given, raised
from td_tui.explain.text import Voice, say
from td_tui.files.scenario import Scenario
from td_tui.learning.learner import Learner
from td_tui.learning.records import APPLIED, BATCH, ENDED, MAX, MEAN, SAMPLED, Move, Update
from td_tui.learning.rules import n_step_target
from td_tui.model.world import ARROWS, World
from td_tui.session.place import Standing

LONGEST_NAME = 8  # past this, equations say s and s′


class Equation(NamedTuple):
    left: str
    sign: str
    symbols: str
    numbers: str
    result: str
    adds_up: bool

    @property
    def signed(self) -> str:
        """Alone, the plain form of ← would read as "less than"."""
        if Voice.ascii:
            return "<-" if self.sign == "←" else " ="
        return self.sign

    @property
    def equals(self) -> str:
        return "=" if self.adds_up else "≈"


class Working(NamedTuple):
    written: str
    read: str  # empty if the target read no estimate
    equations: tuple[Equation, ...]
    digits: Digits


def action_label(world: World, choice: int) -> str:
    name = world.action_name(choice)
    return ARROWS[name] if world.grid else name


def entry_label(world: World, learner: Learner, entry: int) -> str:
    name = world.names[learner.state_of(world, entry)]
    return f"q({name},{action_label(world, entry)})" if learner.by_action else f"v({name})"


def _brief(label: str, stand_in: str, by_action: bool) -> str:
    return label if len(label) <= LONGEST_NAME + (5 if by_action else 3) else stand_in


def _read_label(world: World, learner: Learner, move: Move, update: Update) -> str:
    if learner.reads == BATCH:
        return say("work.mean", q="v(s′)")
    name = world.names[move.next_state]
    if move.ending == ENDED:
        name = name if world.terminal[move.next_state] else say("work.terminal")
        return f"q({name},·)" if learner.by_action else f"v({name})"
    name = name if len(name) <= LONGEST_NAME else "s′"
    if learner.reads in (MAX, MEAN):
        return say("work.max" if learner.reads == MAX else "work.mean", q=f"q({name},·)")
    if learner.reads == SAMPLED:
        return _brief(entry_label(world, learner, update.read), "q(s′,a′)", True)
    return f"v({name})"


def working(standing: Standing, sutton_sign: bool = False) -> Working:
    update, move, run = standing.update, standing.move, standing.run
    assert update is not None and move is not None
    reward = update.reward
    if standing.learner.n > 1:
        reward = n_step_target(run.memory.rewards, update.visit, move.step, run.process.gamma, 0.0)
    return worked(standing.scenario, standing.learner, move, update, float(reward), sutton_sign)


def worked(
    scenario: Scenario,
    learner: Learner,
    move: Move,
    update: Update,
    reward: float,
    sutton_sign: bool,
) -> Working:
    world, gamma = scenario.world, scenario.gamma
    steps = 1 if learner.waits else update.step - update.visit + 1
    terms = digits(update, reward, gamma, steps, learner.alpha)
    stand_in = "q(s,a)" if learner.by_action else "v(s)"
    written = _brief(entry_label(world, learner, update.entry), stand_in, learner.by_action)
    read = "" if learner.is_mc else _read_label(world, learner, move, update)
    target, error = "G" if learner.is_mc else say("work.target"), say("work.error")

    paid = say("work.mean", q="r") if learner.reads == BATCH else "r" if steps == 1 else "Σγᵏr"
    symbols = f"{paid} + {raised('γ', steps)}·{read or 'G'}"
    numbers = f"{terms.reward} + {raised(given(gamma), steps)} × {bracketed(terms.ahead)}"
    equations = [Equation(target, "=", symbols, numbers, terms.target, terms.adds_up[0])]
    if update.fate != APPLIED:
        return Working(written, read, tuple(equations if learner.is_mc else ()), terms)

    sides, delta = [(written, terms.old), (target, terms.target)], terms.error
    if sutton_sign:
        sides, delta = sides[::-1], _negated(delta)
    (first, minuend), (second, subtrahend) = sides
    numbers = f"{minuend} − {bracketed(subtrahend)}"
    equations.append(Equation(error, "=", f"{first} − {second}", numbers, delta, terms.adds_up[1]))

    sign, traced = "+" if sutton_sign else "−", learner.lam is not None
    symbols = f"{written} {sign} α·{'e·' * traced}{error}"
    factors = (terms.alpha, *[terms.trace] * traced, bracketed(delta))
    numbers = f"{terms.old} {sign} {' × '.join(factors)}"
    equations.append(Equation(written, "←", symbols, numbers, terms.new, terms.adds_up[2]))
    return Working(written, read, tuple(equations), terms._replace(error=delta))


def _negated(number: str) -> str:
    if number.startswith("−") or not number.strip("0."):
        return number.removeprefix("−")
    return "−" + number
