"""A student's numbers, as they type or print them."""

from pathlib import Path

import numpy as np
import pytest

# With γ and α 0.5, TD gives A 0.5, then B 1.125, then A 1.75.
STATES = ["--replay=episodes.txt", "--set=gamma=0.5", "--set=alpha=0.5"]
# Q-learning gives q(A, left) 0.5, then q(B, right) 1.125, then q(A, right) 1.5.
ACTIONS = [*STATES, "--set=method=q-learning", "--actions=left,right"]


@pytest.fixture
def grade(cli):
    Path("episodes.txt").write_text("A, left, 1, B, right, 2, A, right, 3")

    def graded(text, options, encoding="utf-8"):
        Path("mine.txt").write_bytes(text.encode(encoding))
        return cli("grade", *options, "--values=mine.txt", "--json")

    return graded


@pytest.mark.parametrize(
    "text",
    [
        "{'A': 1.75, 'B': 1.125}",
        "V = {'A': np.float64(1.75), 'B': np.float64(1.125)}",
        "defaultdict(<class 'float'>, {'A': 1.75, 'B': 1.125})",
        'My answer\n{\n "values": {\n  "A": 1.75,\n  "B": 1.125\n }\n}',
        "V(A) = 1.75, V(B) = 1.125",
        "TD: V(A)=1.75; V(B)=1.125.",
        "V[A] = 1.75  V[B] = 1,125",
        "A: 1.75，B: 1.125",
        "1. v_π(A) ≈ 1.75\n2. v_π(B) ≈ 1.125",
        "[1.75  1.125]",
        "array([1.75 , 1.125, 0.   ])",
        "state,state_value\nA,1.75\nB,1.125",
    ],
)
def test_state_values(grade, text):
    assert "2 numbers" in grade(text, STATES).json["text"][0]
    assert grade(text, STATES).json["right"]
    assert not grade(text.replace("125", "925"), STATES).json["right"]


@pytest.mark.parametrize(
    "text",
    [
        "state,left,right\nA,0.5,1.5\nB,0,1.125",
        "right,note,state,left\n1.5,hm,A,0.5\n1.125,,B,0",
        "Q-table\n;Left;Right\nA;0,5;1,5\nB;0;1,125",
        "   left  right\nA   0.5  1.500\nB   0.0  1.125",
        "| s | Q(s,left) | Q(s,right) |\n|---|---|---|\n| A | 0.5 | 1.5 |\n| B | 0 | 1.125 |",
        "state,action,q_value\nA,left,0.5\nA,right,1.5\nB,left,0\nB,right,1.125",
        "{'A': {'left': 0.5, 'right': 1.5}, 'B': {'left': 0, 'right': 1.125}}",
        "{('A', 'left'): 0.5, ('A', 'right'): 1.5, ('B', 'left'): 0, ('B', 'right'): 1.125}",
        "{'A': array([0.5, 1.5]), 'B': array([0., 1.125])}",
        "[[0.5   1.5  ]\n [0.    1.125]]",
        "Q(A, left) = 0.5, Q(A, right) = 1.5\nQ[B][left] = 0, Q[B][right] = 1.125",
    ],
)
def test_action_values(grade, text):
    assert "4 numbers" in grade(text, ACTIONS).json["text"][0]
    assert grade(text, ACTIONS).json["right"]
    assert not grade(text.replace("125", "925"), ACTIONS).json["right"]


@pytest.mark.parametrize("shape", [(25,), (5, 5)])
def test_numpys_own_print_of_a_grid(cli, grade, shape):
    run = ["default", "--episodes=9"]
    values = np.reshape(
        [*cli("run", *run, "--json").json["learners"]["TD"]["values"].values()], shape
    )
    for show in (str, repr):
        assert grade(show(values), run, "utf-16").json["right"]
        assert not grade(show(values[::-1]), run).json["right"]


def test_an_array_whose_order_or_size_is_unclear_is_refused(grade):
    assert "holds 4 numbers" in grade("[1 2 3 4]", STATES).err
    Path("episodes.txt").write_text("B, 1, A, 2")
    assert "order is not known" in grade("[1 2]", STATES).err
