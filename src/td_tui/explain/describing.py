"""Learners and policies in words."""

from td_tui.explain.numbers import given
from td_tui.explain.text import say
from td_tui.files.scenario import Scenario
from td_tui.learning.learner import Learner
from td_tui.learning.schedule import RUNNING_MEAN
from td_tui.session.span import Span


def method_name(learner: Learner) -> str:
    """`TD(0)`, `4-step Sarsa`, `first-visit MC`."""
    name = say(f"work.{learner.method}")
    if learner.is_mc:
        name = say("work.first_visit" if learner.first_visit else "work.every_visit", method=name)
    if learner.waits:
        return say("work.batch", method=name) if learner.batch else name
    if learner.n > 1:
        return say("work.n_step", n=learner.n, method=name)
    if learner.lam is not None:
        return f"{name}(λ={given(learner.lam)})"
    return f"{name}(0)" if learner.method == "td" else name


def truth_name(learner: Learner) -> str:
    """Which values a learner is measured against."""
    epsilon = learner.aims_at_epsilon
    if epsilon is None:
        return say("work.truth_policy")
    return say("work.truth_soft", epsilon=given(epsilon)) if epsilon else say("work.truth_optimal")


def policy_name(scenario: Scenario) -> str:
    policy = scenario.table.policy
    if scenario.episodes is not None:
        return say("work.replaying_samples" if scenario.table.samples else "work.replaying")
    if all(learner.explore for learner in scenario.learners):
        return say("work.own_policies")
    if len(scenario.world.action) == len(scenario.world.acting):
        return ""
    is_own = policy.arrows is not None or policy.states
    name = say("work.given_policy" if is_own else f"work.{policy.follow}_policy")
    return f"{name}, ε {given(policy.epsilon)}" if policy.epsilon else name


def bias_claim(scenario: Scenario, learner: Learner, span: Span) -> str:
    """What is known for certain of the bias of a learner's final estimate."""
    reasons = {
        "bootstraps": not learner.is_mc,
        "never": not scenario.world.has_episodes,
        "changing": learner.explore is not None,
        "cut": scenario.world.max_steps is not None,
        "initial": learner.alpha != RUNNING_MEAN or learner.by_action,
        "every": not learner.first_visit,
        "steps": not span.by_episode,
        "unbiased": True,
    }
    return say(f"theory.claim_{next(reason for reason in reasons if reasons[reason])}")
