"""Other tools' worlds keep their own dynamics."""

from collections import Counter
from pathlib import Path

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from td_tui import api
from td_tui.explain.starter import new_scenario
from td_tui.files import builtin
from tests.helpers import by_name

TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))


def made_from(cli, source, text=None):
    if text is not None:
        Path(source).write_bytes(text.encode())
    result = cli("new", "mine.toml", "--from", source, "--force")
    assert result.status == 0, result.err
    return api.load("mine.toml")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_starter_is_commented_and_is_never_overwritten_unasked(cli, language):
    assert cli("new", "mine.toml", "--lang", language).status == 0
    assert Path("mine.toml").read_text().count("\n# ") > 8 and api.run(
        api.load("mine.toml"), episodes=2
    )
    assert "already exists" in cli("new", "mine.toml").err


def test_a_built_in_is_copied_with_its_comments(cli):
    made_from(cli, "cliff")
    assert Path("mine.toml").read_text() == builtin.find("scenarios", "cliff").read_text()


def assert_same_table(world, environment):
    def number(state):
        return state if world.grid else int(world.names[state])

    for state in world.acting.tolist():
        for action, choice in enumerate(world.choices(state)):
            ours, theirs = Counter(), Counter()
            for outcome in world.outcomes(choice):
                to = int(world.next_state[outcome])
                ours["ends" if world.terminal[to] else number(to), world.reward[outcome]] += (
                    world.probability[outcome]
                )
            for chance, to, reward, ends in environment.unwrapped.P[number(state)][action]:
                theirs["ends" if ends else int(to), reward] += chance
            assert dict(+ours) == pytest.approx(dict(+theirs))
    assert (
        sorted(map(number, world.starts.tolist()))
        == environment.unwrapped.initial_state_distrib.nonzero()[0].tolist()
    )


@pytest.mark.parametrize(
    ("name", "acting"),
    [("FrozenLake-v1", 11), ("FrozenLake8x8-v1", 53), ("CliffWalking-v1", 37), (TAXI, 500)],
)
def test_gymnasiums_real_tables(cli, name, acting):
    made, environment = made_from(cli, f"gym:{name}"), gymnasium.make(name)
    assert_same_table(made.world, environment)
    assert (
        len(made.world.acting) == acting
        and made.world.max_steps == environment.spec.max_episode_steps
    )


@pytest.mark.parametrize(
    "options",
    [
        {"is_slippery": False},
        {"desc": ["SFH", "FFG"]},
        {"success_rate": 0.8},
        {"reward_schedule": (5, -1, 0)},
    ],
    ids=str,
)
def test_a_wrapped_environment_keeps_its_options(options):
    environment = gymnasium.make("FrozenLake-v1", **options)
    assert_same_table(api.from_gymnasium(environment).world, environment)


@pytest.mark.parametrize(
    "text",
    [
        "SFFF\nFHFH\nFFFH\nHFFG\n",
        '\ufeffdesc = ["SFFF", "FHFH",\r\n "FFFH", "HFFG"]',
        "My lake\n\ns f f f\nf h f h\nf f f h\nh f f g",
        "S,F,F,F\nF,H,F,H\nF,F,F,H\nH,F,F,G",
    ],
)
def test_a_frozen_lake_map(cli, text):
    assert api.solve(made_from(cli, "lake.txt", text)).values[0] == pytest.approx(
        0.542026, abs=1e-6
    )


@pytest.mark.parametrize("layout", ["{}", 'Book grid\r\ngrid: """\r\n{}\r\n"""'])
def test_a_berkeley_grid_is_russell_and_norvigs(cli, layout):
    text = layout.format("_ _ _ 1\n_ # _ −1\nS\t_ _ _") + '\nlivingReward: "-0.04"\ndiscount = 1'
    made = made_from(cli, "grid.txt", text)
    values = by_name(made, api.solve(made).values)
    assert [values[state] for state in ("s9", "s12", "s4")] == pytest.approx(
        [0.705, 0.388, 1], abs=0.001
    )


ARGUMENTS = """import argparse, pathlib
pathlib.Path("was-run").touch()
parser = argparse.ArgumentParser()
parser.add_argument("--env-size", type=tuple, default=(3, 2))
parser.add_argument("--start-state", default=(0, 0))
parser.add_argument("--target-state", default=[2, 1])
parser.add_argument("--forbidden-states", type=list, default=[(1, 0)])
parser.add_argument("--reward-target", type=float, default=10)
parser.add_argument("--reward-forbidden", type=float, default=-5)
parser.add_argument("--reward-step", type=float, default=-1)
"""


def test_zhaos_arguments_are_parsed_and_never_run(cli):
    world = made_from(cli, "arguments.py", ARGUMENTS).world
    assert world.grid.rows == ("SX.", "..T") and not Path("was-run").exists()
    assert world.action_names == ("down", "right", "up", "left", "stay")
    assert list(zip(world.next_state[:5], world.reward[:5], strict=True)) == [
        (3, -1),
        (0, -5),
        (0, -5),
        (0, -5),
        (0, -1),
    ]


@pytest.mark.parametrize(
    ("source", "text", "says"),
    [
        (
            "arguments.py",
            ARGUMENTS.replace("(3, 2)", "size()"),
            "env_size: line 4: must be written out",
        ),
        ("arguments.py", ARGUMENTS.replace("[2, 1]", "[3, 1]"), "line 6: [3, 1] is not a pair"),
        ("arguments.py", ARGUMENTS.replace("(3, 2)", "(9999, 9999)"), "limit is 250,000"),
        ("lake.txt", "SFF\nFH\nFFG", "row 2 has 2 cells"),
        ("lake.txt", "SFF\nFXF\nFFG", "row 2, column 2"),
        ("grid.txt", "S _ 1\n_ ? _", 'line 2: "?"'),
        ("notes.txt", "hello", "is not a FrozenLake map"),
        ("gym:CartPole-v1", None, "transition table"),
        ("gym:Frozenlake-v1", None, 'Did you mean "FrozenLake-v1"'),
        ("gym:antigravity:Up-v0", None, "is not a Gymnasium environment"),
    ],
)
def test_bad_sources(cli, source, text, says):
    if text:
        Path(source).write_text(text)
    result = cli("new", "mine.toml", "--from", source)
    assert (
        result.status == 2
        and f"{source}: " in result.err
        and says in result.err
        and not Path("mine.toml").exists()
    )


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*"SFHG_# \n\n,\"'-1", "noise: 2", "9" * 400, ARGUMENTS, "\x00"]),
        max_size=14,
    )
)
def test_any_source_becomes_a_scenario_or_is_refused(pieces):
    Path("source.txt").write_text("".join(pieces))
    try:
        Path("mine.toml").write_text(new_scenario("mine", "source.txt"))
    except api.BadInput as error:
        assert error.problems[0].file == "source.txt"
    else:
        assert api.load("mine.toml").world.grid
