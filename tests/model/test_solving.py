"""Exact values, against the books and against plain value iteration.

data/published.json holds tables from Zhao, Sutton and Barto, and Russell and Norvig, each with its
source. They were transcribed by a model.
"""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from td_tui import api
from td_tui.model import equations
from tests.helpers import DATA, by_name, chain, refusal, scenario

PUBLISHED = json.loads((DATA / "published.json").read_text())


@pytest.mark.parametrize("most_dense", [400, 0], ids=["dense", "sparse"])
@pytest.mark.parametrize("table", PUBLISHED, ids=lambda table: table["id"])
def test_published_tables(table, most_dense, monkeypatch):
    monkeypatch.setattr(equations, "MOST_DENSE", most_dense)
    made = api.load(table["scenario"])
    values = by_name(made, api.solve(made).values)
    found = {state: values[state] for state in table["values"]}
    assert found == pytest.approx(table["values"], abs=table["tolerance"])


@pytest.mark.parametrize(
    ("name", "value"), [("frozen-lake-4x4", 0.542026), ("frozen-lake-8x8", 0.414640)]
)
def test_frozen_lake_optimum(name, value):
    assert api.solve(api.load(name, {"policy.follow": "optimal"})).values[0] == pytest.approx(
        value, abs=1e-6
    )


def test_exact_variances():
    example, walk = api.solve(api.load("default")), api.solve(api.load("random-walk"))
    at_s1 = example.values[0], example.td_target_variance[0], example.return_variance[0]
    assert at_s1 == pytest.approx((-11.8633, 6.8242, 30.3987), abs=1e-4)
    middle = walk.states.index("C")
    assert (walk.return_variance[middle], walk.td_target_variance[middle]) == pytest.approx(
        (1 / 4, 1 / 36)
    )


def outcomes(rows, rewards, slip, row, column, move):
    """The grid's rules once more, as plainly as they can be put."""
    turns = [(move, 1.0)]
    if move != (0, 0):
        turns = [(move, 1 - slip), (move[::-1], slip / 2), ((-move[1], -move[0]), slip / 2)]
    for (down, right), chance in turns:
        r, c = row + down, column + right
        if not (0 <= r < len(rows) and 0 <= c < len(rows[0])) or rows[r][c] == "#":
            yield chance, rewards["boundary"], (row, column)
        else:
            yield chance, rewards[{"X": "forbidden", "T": "target"}.get(rows[r][c], "step")], (r, c)


@given(
    cells=st.text(".X#T", min_size=11, max_size=11),
    paid=st.lists(st.integers(-3, 3), min_size=4, max_size=4),
    slip=st.sampled_from([0, 0.2, 1]),
    epsilon=st.sampled_from([0, 0.3]),
)
def test_best_values_match_value_iteration(cells, paid, slip, epsilon):
    rows = ["." + cells[:3], cells[3:7], cells[7:]]
    rewards = dict(zip(("step", "boundary", "forbidden", "target"), paid, strict=True))
    made = scenario({"map": "\n".join(rows), "rewards": rewards, "slip": slip}, gamma=0.7)
    values = {(r, c): 0.0 for r in range(3) for c in range(4)}
    for _ in range(80):
        for r, c in (cell for cell in values if rows[cell[0]][cell[1]] in ".X"):
            q = [
                sum(
                    p * (reward + 0.7 * values[to])
                    for p, reward, to in outcomes(rows, rewards, slip, r, c, move)
                )
                for move in ((-1, 0), (0, 1), (1, 0), (0, -1), (0, 0))
            ]
            values[r, c] = (1 - epsilon) * max(q) + epsilon * sum(q) / 5
    assert made.process.best(epsilon).values == pytest.approx(list(values.values()), abs=1e-8)


def test_ties_share_equally_even_where_values_are_tiny():
    made = scenario(
        {"map": "\n".join(["." * 30] * 29 + ["." * 29 + "T"])},
        gamma=0.3,
        policy={"follow": "optimal"},
    )
    assert made.process.values[0] == pytest.approx(0.3**57, rel=1e-9, abs=0)
    assert made.process.policy[:5].tolist() == [0, 0.5, 0.5, 0, 0]


def test_undiscounted_optimum_with_free_loops_still_ends():
    made = scenario({"map": "S..\n..T", "rewards": {"boundary": 0}}, policy={"follow": "optimal"})
    assert made.process.values[:5] == pytest.approx(1)


@pytest.mark.parametrize("rewards", [{"step": 1}, {"step": 0, "target": -1}], ids=["pays", "free"])
def test_undiscounted_optimum_that_never_ends_is_refused(rewards):
    message = refusal(scenario, {"map": "S.T", "rewards": rewards}, policy={"follow": "optimal"})
    assert "never reaches an ending from s1, s2" in message


def test_a_discount_too_near_one_to_solve_is_refused():
    assert "too far" in refusal(scenario, {"map": "..", "task": "continuing"}, gamma=1 - 1e-14)


def step(world, state, action):
    made = scenario(world, gamma=0.9).world
    own = made.outcomes(made.actions(made.numbers[state])[action])
    return [(made.probability[o], made.names[made.next_state[o]], made.reward[o]) for o in own]


PAID = {"step": 1, "boundary": 2, "forbidden": 3, "target": 4}


@pytest.mark.parametrize(
    ("world", "state", "action", "expected"),
    [
        ({"map": "X."}, "s1", "stay", [(1, "s1", 3)]),
        ({"map": "X."}, "s1", "left", [(1, "s1", 2)]),
        ({"map": "X#"}, "s1", "right", [(1, "s1", 2)]),
        ({"map": ".X", "cells": {"X": {"blocks": True}}}, "s1", "right", [(1, "s1", 3)]),
        (
            {"map": ".C.", "cells": {"C": {"reward": -100, "send_to": "s3"}}},
            "s1",
            "right",
            [(1, "s3", -100)],
        ),
        ({"map": ".A", "cells": {"A": {"exit_reward": 9}}}, "s2", "left", [(1, "end", 9)]),
        (
            {"map": ".A", "cells": {"A": {"exit_reward": 9, "exit_to": "s1"}}},
            "s2",
            "up",
            [(1, "s1", 9)],
        ),
        ({"map": "..\n..", "wind": [1, 0]}, "s3", "right", [(1, "s2", 1)]),
        ({"map": "..\n..", "wind": [1, 0]}, "s1", "right", [(1, "s2", 1)]),
        ({"map": "..\n..", "wind": [1, 0]}, "s1", "down", [(1, "s1", 1)]),
        ({"map": "..\n..", "wind": [1, 0]}, "s1", "stay", [(1, "s1", 2)]),
        ({"map": "..\n..", "slip": 0.2}, "s1", "stay", [(1, "s1", 1)]),
        (
            {"map": "..\n..", "slip": 0.2},
            "s1",
            "right",
            [(0.8, "s2", 1), (0.1, "s1", 2), (0.1, "s3", 1)],
        ),
    ],
)
def test_rules_of_the_grid(world, state, action, expected):
    assert step({**world, "rewards": PAID}, state, action) == expected


def test_one_successor_may_pay_two_rewards():
    solution = api.solve(scenario(chain(("A", "T", 0, 0.5), ("A", "T", 4, "1/2"))))
    assert (solution.values[0], solution.return_variance[0]) == (2, 4)


def test_walls_have_no_value_and_states_may_differ_in_actions():
    assert np.isnan(api.solve(scenario({"map": ".#T"}, gamma=0.5)).values[1])
    moves = [
        {"from": "A", "action": "risk", "to": "B", "reward": 2},
        {"from": "A", "action": "quit", "to": "T"},
        {"from": "B", "to": "T", "reward": 1},
    ]
    solution = api.solve(
        scenario(
            {"terminal": "T", "transitions": moves},
            policy={"states": {"A": {"risk": 0.25, "quit": 0.75}}},
        )
    )
    assert solution.values.tolist() == [0.75, 1, 0]
    np.testing.assert_equal(solution.q[:2], [[3, 0, np.nan], [np.nan, np.nan, 1]])
