"""A mistake gets status 2 and a message that names the file, the place and the cause."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from td_tui import api
from td_tui.files import builtin

GRID = 'gamma = 0.9\n[world]\nmap = "S.T"\n'
LISTED = 'gamma = 0.9\n[world]\nterminal = "T"\ntransitions = [{}]\n'
LEARNER = GRID + '[[learners]]\nmethod = "td"\n'


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('gamma = 0.9\n[world]\nmap = """\n...\n..\n"""', ["world.map", "row 2 has 2 cells"]),
        (GRID.replace("S.T", "S.t"), ["row 1, column 3", 'Did you mean "T"']),
        (GRID.replace("gamma", "gama"), ["gamma: is missing", "gama", 'Did you mean "gamma"']),
        (
            GRID + "rewards = { stp = 1 }\nslip = 2",
            ["world.rewards.stp", '"step"', "world.slip", "at most 1"],
        ),
        (GRID.replace("0.9", "nan"), ["gamma"]),
        (GRID + "rewards = { step = nan }", ["world.rewards.step", "finite"]),
        (GRID.replace("0.9", '"high"'), ["gamma", "must be a number"]),
        (GRID.replace("0.9", "0,9"), ["line 1", "not valid TOML"]),
        (GRID.replace("0.9", "1") + '[policy]\narrows = "><T"', ["gamma", "from s1, s2"]),
        (GRID + '[policy]\narrows = ">?T"', ["policy.arrows", "column 2"]),
        (GRID + '[policy]\narrows = ">"', ["1×1", "1×3"]),
        (
            GRID + "[policy.states]\ns1 = { rigth = 1 }\ns2 = { up = 0.5 }",
            ['"right"', "sum to 0.5"],
        ),
        (GRID + '[policy]\nfollow = "optmal"', ['Did you mean "optimal"']),
        (GRID + "wind = [1]", ["world.wind", "3 columns"]),
        (GRID + 'start = "s1"', ["world.start", "use S and T"]),
        (GRID + '[world.cells]\n"." = { send_to = "s9" }', ["s1 to s3"]),
        (GRID.replace("S.T", "#T"), ["no cell to start on"]),
        (LISTED.format('{ from = "A", to = "T", p = 0.4 }'), ["A, go", "sum to 0.4"]),
        (LISTED.format('{ from = "A", to = "t" }'), ["transitions[1]", 'Did you mean "T"']),
        (LISTED.format('{ from = "A\\u001b[2J", to = "T" }'), ["transitions[1].from", "one line"]),
        (LEARNER + "alpha = 0", ["learners[1].alpha", "above 0"]),
        (LEARNER + 'alpha = "2/n"', ["starts at 2"]),
        (LEARNER + 'alpha = "__import__(1)"', ["neither a number nor a formula"]),
        (LEARNER + "initial = { s7 = 1 }", ["learners[1].initial", 'no state "s7"']),
        (LEARNER + '[[learners]]\nmethod = "td"', ['two learners are called "TD"']),
        ("gamma = 0.9", ["world: is missing"]),
        (GRID.replace("S.T", "." * 250_001), ["250,001 states", "250,000"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_mistakes_in_a_scenario(cli, text, says):
    Path("mine.toml").write_text(text)
    result = cli("check", "mine.toml")
    assert (result.status, result.out) == (2, "")
    assert all(line.startswith("td-tui: mine.toml: ") for line in result.err.splitlines())
    assert [words for words in says if words not in result.err] == [], result.err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("solve defualt", 'Did you mean "default"'),
        ("slove default", 'Did you mean "solve"'),
        ("solve .", "cannot be read"),
        ("solve", "SCENARIO: is missing"),
        ("solve default --jsno", 'Did you mean "--json"'),
        ("solve default --seed", "has no value"),
        ("solve default --seed -1", "--seed: must be from 0"),
        ("solve default --set gamma", "KEY=VALUE"),
        ("solve default --set gamma=2", "gamma: must be at most 1"),
        ("solve default --set TD.alhpa=1", 'Did you mean "alpha"'),
        ("solve default --set TF.alpha=1", 'Did you mean "TD.alpha"'),
        ("solve default --lang fr", "en, zh"),
        ("run default", "how long"),
        ("run default --steps 1 --episodes 1", "either"),
        ("run default --steps many", "whole number"),
        ("run zhao-2x2 --episodes 1", "continuing task has no episodes"),
        ("run default --episodes 1 --set policy.states.s1.stay=1", "no way out from s1"),
        ("run cliff --episodes 1 --set explore=0", "never explores"),
        ("run default --steps 1 --save-episodes no/such/folder.csv", "cannot be written"),
        ("compare default --runs 0 --steps 1", "--runs: must be from 1"),
        ("compare default --runs 99999999999 --steps 1", "--runs: must be from 1"),
        ("compare default --steps 0", "steps: must be from 1"),
        ("compare default --steps 1 --plot a.gif", ".png, .svg, .pdf"),
        ("compare default --steps 1 --sweep alpha=0.1,7", "starts at 7"),
        ("compare batch --steps 1", "no world"),
        ("", "ssh -t"),
    ],
)
def test_mistakes_on_the_command_line(cli, arguments, says):
    result = cli(*arguments.split())
    assert (result.status, result.out) == (2, "") and says in result.err


def test_episodes_may_be_asked_for_where_a_trap_cannot_be_reached_or_is_cut(cli):
    trapped = ["run", "slippery-4x3", "--episodes=3", "--json", "--set=gamma=0.9"]
    assert (
        cli(*trapped, "--set=world.slip=0", "--set=policy.states.s12.down=1").json["learners"][
            "TD"
        ]["episodes"]
        == 3
    )
    assert (
        cli("run", "zhao-2x2", "--episodes=3", "--set=world.max_steps=2", "--json").json[
            "learners"
        ]["TD"]["steps"]
        == 6
    )


def test_files_too_large_or_not_text(cli):
    with Path("huge.toml").open("wb") as file:
        file.truncate(50_000_001)
    Path("latin.toml").write_bytes(b'gamma = 1\ntitle = "caf\xe9"')
    assert "limit of 50 MB" in cli("check", "huge.toml").err
    assert "line 2: is not UTF-8" in cli("check", "latin.toml").err


def test_a_scenario_as_windows_saves_it_and_people_type_it(cli):
    text = (
        builtin.find("scenarios", "default")
        .read_text()
        .replace('"td"', '"TD"')
        .replace('"optimal"', '"Optimal"')
    )
    Path("mine.toml").write_bytes(
        b"\xef\xbb\xbf" + text.replace(".XX..", "\n  . X X . .").replace("\n", "\r\n").encode()
    )
    assert (
        cli("run", "mine.toml", "--steps=50", "--json").json
        == cli("run", "default", "--steps=50", "--json").json
    )


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield from paths(value[key], (*path, key))


JUNK = st.one_of(
    st.floats(),
    st.integers(),
    st.booleans(),
    st.text("ST.X#s1\n^/n", max_size=6),
    st.just([]),
    st.just({}),
    st.lists(st.integers(-2, 2), max_size=3),
)


@settings(max_examples=400)
@given(st.sampled_from(builtin.names("scenarios")), st.integers(1, 10**6), JUNK)
def test_any_value_anywhere_runs_or_is_refused_in_words(name, pick, junk):
    document = tomllib.loads(builtin.find("scenarios", name).read_text())
    places = list(paths(document))[1:]
    *path, key = places[pick % len(places)]
    table = document
    for part in path:
        table = table[part]
    table[key] = junk
    try:
        assert api.run(api.load(document), steps=20)
    except api.BadInput as error:
        assert str(error).endswith((".", "?"))
