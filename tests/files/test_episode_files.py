"""Saving episodes, and reading them as people really write them."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from td_tui import api
from tests.helpers import chain, learned, refusal, scenario

CLEAN = """episode,state,action,reward,next_state,terminated,truncated
1,s24,left,-1.5,s23,false,false
1,s23,up,0,s18,true,false
2,s22,right,-1,s23,false,false
2,s23,down,-10,s23,false,true
3,s23,up,0.25,s18,true,false
"""


def replayed(text, name="default", **settings):
    Path("mine.csv").write_bytes(text.encode())
    return learned(api.load(name, settings, replay="mine.csv"))


def without(*columns):
    rows = [line.split(",") for line in CLEAN.splitlines()]
    return "\n".join(
        ",".join(cell for head, cell in zip(rows[0], row, strict=True) if head not in columns)
        for row in rows
    )


def renamed(names):
    text = CLEAN
    for old, new in names.items():
        text = text.replace(f",{old},", f",{new},").replace(f",{old},", f",{new},")
    return text


PAIRS = {"s24": (5, 4), "s23": (5, 3), "s22": (5, 2), "s18": (4, 3)}
FORMS = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "upper case": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , ").replace("next_state", "Next State"),
    "title and blank rows": "Homework 3,,,,,,\n\n" + CLEAN.replace("\n2", "\n,,,,,,\n\n2"),
    "unicode minus": CLEAN.replace("-", "−"),
    "pandas index": "\n".join(f"{at or ''},{line}" for at, line in enumerate(CLEAN.splitlines())),
    "quoted": "\n".join(
        ",".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()
    ),
    "episode named once": CLEAN.replace("\n1,s23", "\n,s23").replace("\n2,s23", "\n,s23"),
    "no flags": without("terminated", "truncated"),
    "no episode": without("episode"),
    "no action": without("action"),
    "initials and arrows": renamed({"left": "L", "up": "↑", "right": ">", "down": "a3"}),
    "rows and columns": renamed({name: f'"{pair}"' for name, pair in PAIRS.items()}),
    "unquoted rows and columns": renamed({name: str(pair) for name, pair in PAIRS.items()}),
    "typed": "Mine\ns24, -1.5, s23, 0\n\ns22, right, -1, s23, down, -10, s23\ns23 0.25 s18\n",
    "typed in Chinese": "s24，左，-1.5，s23，上，0\ns22，右，-1，s23，下，-10，s23\ns23，0.25",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_numbers(form):
    expected = replayed(CLEAN)
    assert expected["TD"]["s24"] == pytest.approx(-0.15) and expected["MC"]["s22"] == pytest.approx(
        -1
    )
    assert replayed(FORMS[form]) == expected


def test_bare_numbers_need_a_convention():
    text = renamed(
        {
            "s24": "23",
            "s23": "22",
            "s22": "21",
            "s18": "17",
            "left": "3",
            "up": "0",
            "right": "1",
            "down": "2",
        }
    )
    assert refusal(replayed, text).count("--numbering 0 or --numbering 1") == 1
    assert replayed(text, numbering=0) == replayed(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("s22,right", "s22,up", "line 4: s22, up cannot lead to s23"),
        (
            "1,s23,up",
            "1,s17,right",
            "line 3: this step starts in s17, but the one before it led to s23",
        ),
        ("s24", "s42", 'line 2: there is no state "s42"'),
        ("left", "lfet", 'Did you mean "left"'),
        ("-1.5", "nan", "line 2: must be a number"),
        ("-1.5", '"-1,500"', "could be a decimal or thousands"),
        ("-1.5", "-1,5", "line 2: has 8 cells"),
        ("0,s18,true", "0,s18,false", "line 3: terminated is false, but s18 is terminal"),
        ("-1,s23,false", "-1,s23,true", "line 4: terminated is true"),
        ("reward", "rewrad", 'no column "reward"'),
        ("truncated", "truncatd", 'Did you mean "truncated"'),
        (CLEAN, "", "holds no steps"),
    ],
)
def test_mistakes_are_reported_with_their_line(old, new, says):
    message = refusal(replayed, CLEAN.replace(old, new, 1))
    assert message.startswith("mine.csv: ") and says in message


def test_the_last_episode_is_unfinished_and_an_earlier_one_that_stops_was_cut():
    values = replayed(
        "episode,state,reward,next_state\n1,C,5,D\n2,B,7,A\n", "random-walk", alpha=1
    )["MC"]
    assert (values["C"], values["B"]) == (5, 0.5)


def test_with_no_world_an_episode_ends_unless_its_last_state_goes_on(cli):
    Path("mine.csv").write_text(
        "回合,状态,奖励,下一状态,truncated\n1,乙,4,终点,\n2,甲,1,乙,\n3,丙,1,乙,true\n"
    )
    learner = cli("run", "--replay=mine.csv", "--set=alpha=1", "--json").json["learners"]["TD"]
    assert learner["values"] == {"乙": 4, "甲": 5, "丙": 5, "终点": 0} and learner["rmse"] is None


def test_sarsa_skips_what_needs_a_next_action_and_says_so(cli):
    Path("mine.csv").write_text(CLEAN)
    text = cli("run", "zhao-sarsa", "--replay=mine.csv", "--explain").out
    assert text.count("Skipped: Sarsa needs the next action") == 1


def test_an_action_that_is_left_out_must_follow_from_the_step():
    assert "Add the column action" in refusal(replayed, "s1, -10, s1", "zhao-sarsa")


@pytest.mark.parametrize(
    "name",
    [
        "default",
        "random-walk",
        "teleport",
        "slippery-4x3",
        "walk-19",
        "cliff",
        "frozen-lake-4x4",
        "zhao-off-policy",
        "batch",
    ],
)
@pytest.mark.parametrize("cut", [[], ["--set=world.max_steps=7"]], ids=["whole", "cut"])
def test_a_saved_run_replays_to_the_same_numbers(cli, name, cut):
    common = ["run", name, "--json", *(cut if name != "batch" else [])]
    assert (
        cli(*common, "--steps=333", "--save-episodes=saved.csv").json
        == cli(*common, "--replay=saved.csv").json
    )


def test_a_file_saved_from_the_default_finds_its_world_again(cli):
    saved = cli("run", "default", "--episodes=3", "--save-episodes=saved.csv", "--json").json
    assert cli("run", "--replay=saved.csv", "--json").json == saved


def test_saving_never_overwrites_unasked_and_never_writes_a_formula(cli):
    made = scenario(chain(("=1+1", "-T", -2), terminal=["-T"]))
    api.run(made, episodes=1, save_episodes="saved.csv")
    assert Path("saved.csv").read_text().splitlines()[1] == "1,'=1+1,go,-2,'-T,true,false"
    assert learned(api.load(made.document, replay="saved.csv")) == learned(made, episodes=1)
    assert "already exists" in cli("run", "default", "--steps=1", "--save-episodes=saved.csv").err
    assert "=1+1" in Path("saved.csv").read_text()
    assert cli("run", "default", "--steps=1", "--save-episodes=saved.csv", "--force").status == 0


PIECES = st.sampled_from(
    [
        *',;\t\n\n "()-.',
        "s1",
        "s2",
        "s18",
        "s23",
        "A",
        "up",
        "0",
        "1",
        "1e999",
        "true",
        "state",
        "reward",
        "next_state",
        "learner",
        "\x00",
        "中",
    ]
)


@settings(max_examples=500)
@given(
    st.sampled_from(["", CLEAN[:60], CLEAN[:120], "state;reward;next_state;learner\n"]),
    st.lists(PIECES, max_size=25),
    st.sampled_from(["default", "cliff", "batch"]),
)
def test_any_text_replays_or_is_refused_in_words(start, pieces, name):
    try:
        assert api.run(api.load(name, {"episodes": start + "".join(pieces), "numbering": 1}))
    except api.BadInput as error:
        assert str(error).endswith((".", "?"))
