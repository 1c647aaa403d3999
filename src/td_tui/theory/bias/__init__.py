"""Bias and variance: of the two targets, and of the estimates over many runs."""

from td_tui.theory.bias import many_runs, targets
from td_tui.theory.topic import Topic

BIAS = Topic(
    "bias",
    "4",
    (targets.PAGE, many_runs.MSE, many_runs.SPREAD),
    lambda frame, state: targets.figures(frame, state) | many_runs.figures(frame, state),
)
