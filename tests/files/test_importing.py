"""Other tools' worlds keep their own dynamics."""

from collections import Counter
from pathlib import Path

import gymnasium
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit, TransformReward
from hypothesis import given, settings
from hypothesis import strategies as st

from td_tui import api
from td_tui.explain.starter import new_scenario
from td_tui.files import builtin
from tests.helpers import by_name, learned, refusal

pytestmark = pytest.mark.lowest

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
    [("FrozenLake-v1", 11), ("FrozenLake8x8-v1", 53), ("CliffWalking-v1", 37), (TAXI, 400)],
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
        Path("mine.toml").write_text(new_scenario("mine", "source.txt")[0])
    except api.BadInput as error:
        assert error.problems[0].file == "source.txt"
    else:
        assert api.load("mine.toml").world.grid


def account(cli, source, text, *options):
    Path(source).write_text(text)
    result = cli("new", "mine.toml", "--from", source, "--force", *options)
    return result.out + result.err


def test_zhaos_actions_added_options_and_named_literals(cli):
    text = ARGUMENTS.replace("[(1, 0)]", "blocked").replace("import", "blocked = [(1, 0)]\nimport")
    text += 'parser.add_argument("--action-space", default=[(0, -1), (1, 0), (0, 1), (-1, 0)])\n'
    text += 'parser.add_argument("-g", "--gamma", default=0.5)\nparser.add_argument("--debug")\n'
    said, made = account(cli, "arguments.py", text), api.load("mine.toml")
    assert made.world.action_names == ("up", "right", "down", "left") and made.gamma == 0.5
    assert made.world.grid.rows == ("SX.", "..T")
    assert "gamma = 0.5" in said and "Ignored: debug." in said
    Path("mine.csv").write_text('"(0, 0)",0,"(0, 1)"')
    assert "s1 ─down→ s4" in cli("run", "mine.toml", "--replay=mine.csv", "--explain").out
    for change in ("blocked.append((0, 1))", "blocked = []", "blocked += [(0, 1)]"):
        assert "must be written out" in account(cli, "arguments.py", text + change)
    assert "is not a move" in account(cli, "arguments.py", text.replace("(-1, 0)", "(1, 1)"))


@pytest.mark.parametrize(
    "options",
    [
        "is_slippery=False",
        "is_slippery=True, success_rate=3/4, max_episode_steps=7",
        "is_slippery=slips, reward_schedule=(5, -1, -0.5)",
    ],
)
def test_a_lake_inside_the_call_that_makes_it(cli, options):
    text = "import gymnasium\nslips = False\nrows = ['SFH', 'FFG']\n"
    text += f"env = gymnasium.make('FrozenLake-v1', desc=rows, {options}, render_mode='ansi')\n"
    assert "Ignored: render_mode." in account(cli, "lake.py", text)
    exec(text, names := {})
    world = api.load("mine.toml").world
    assert_same_table(world, names["env"])
    assert world.max_steps == names["env"].spec.max_episode_steps


def test_a_bare_lake_says_what_was_assumed_and_reads_a_setting(cli):
    assert "assumed: is_slippery = True, gamma = 0.99" in account(cli, "lake.txt", "SF\nFG")
    account(cli, "lake.txt", "SF\nFG\nis_slippery = false")
    assert api.solve(api.load("mine.toml")).values[0] == pytest.approx(0.99)


BERKELEY_TEST = """class: "ValueIterationTest"

# GridWorld specification
#    _ is empty space
#    # is a wall
#
grid: \"\"\"
    _ _ 5
    S # -5
\"\"\"
discount: "0.5"
noise: "0.0"
livingReward: "0.0"
epsilon: "0.5"
valueIterations: "100"
"""
GRIDWORLD = """def getSmallGrid():
    grid = [[' ', ' ', +5],
            ['S', '#', -5]]
    return Gridworld(grid)

def getOtherGrid():
    return Gridworld([['S', ' ', 1]])

optParser.add_option('-d', '--discount', type='float', default=0.5)
optParser.add_option('-n', '--noise', type='float', default=0.0)
optParser.add_option('-e', '--epsilon', type='float', default=0.3)
"""


@pytest.mark.parametrize(
    ("text", "options"), [(BERKELEY_TEST, []), (GRIDWORLD, ["--grid=SmallGrid"])]
)
def test_berkeleys_own_files(cli, text, options):
    said = account(cli, "source", text, *options)
    assert "discount = 0.5" in said and "epsilon" in said.partition("Ignored")[2]
    assert api.solve(api.load("mine.toml")).values[3] == 0.625
    Path("mine.txt").write_text("(1,1), east, (2,1), 0\n(2,1), exit, x, 5")
    values = cli("run", "mine.toml", "--replay=mine.txt", "--json").json["learners"]["MC"]["values"]
    assert (values["s2"], values["s3"]) == (2.5, 5)


def test_a_file_of_several_grids_or_of_codes_is_refused(cli):
    assert "--grid: SmallGrid, OtherGrid" in account(cli, "gridworld.py", GRIDWORLD)
    for text in ("0,0,0,3\n0,1,1,0\n2,0,0,0", "[[0, 0, 3], [2, 1, 0]]", "S 0 0\n0 # 1"):
        assert "is not a FrozenLake map" in account(cli, "map.txt", text)


class Windy(FrozenLakeEnv):
    def step(self, action):
        return super().step(0 if action == 2 else action)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: gymnasium.make(TAXI, fickle_passenger=True), "fickle_passenger"),
        (lambda: TransformReward(FrozenLakeEnv(), lambda r: r - 1), "TransformReward may change"),
        (lambda: Windy(is_slippery=False), "does not follow its own table"),
    ],
)
def test_an_environment_that_departs_from_its_table_is_refused(make, says):
    assert says in refusal(api.from_gymnasium, make())


def test_a_time_limit_and_a_table_of_lists():
    limited = TimeLimit(RecordEpisodeStatistics(FrozenLakeEnv()), 50)
    assert api.from_gymnasium(limited).world.max_steps == 50
    lake = FrozenLakeEnv()
    lake.P = [list(actions.values()) for actions in lake.P.values()]
    assert api.solve(api.from_gymnasium(lake)).values[0] == pytest.approx(0.542026, abs=1e-6)


@pytest.mark.parametrize("header", ["", "state,action,reward,next_state,terminated\n"])
def test_a_real_taxi_log(cli, header):
    assert gymnasium.make(TAXI).unwrapped.P[16][5] == [(1.0, 0, 20, True)]
    assert "96 states that no start reaches" in cli("new", "mine.toml", f"--from=gym:{TAXI}").out
    Path("log.csv").write_text(header + "116,1,-1,16,False\n16,5,20,0,True")
    assert learned(api.load("mine.toml", {"gamma": 0.5}, replay="log.csv"))["MC"]["116"] == 9
