"""Episodes as coursework, scripts and other tools write them. Right values are worked by hand."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from td_tui import api
from tests.helpers import learned, refusal

pytestmark = pytest.mark.lowest


def loaded(text, name=None, encoding="utf-8", **settings):
    Path("mine.txt").write_bytes(text.encode(encoding))
    return api.load(name, settings, replay="mine.txt")


def values(text, name=None, learner="TD", **settings):
    return learned(loaded(text, name, **settings))[learner]


def q_values(cli, text, *options):
    Path("mine.txt").write_text(text)
    result = cli("run", "--replay=mine.txt", "--set=method=q-learning", "--json", *options)
    return result.json["learners"]["Q-learning"]["q"]


def test_a_last_state_with_an_initial_value_is_no_ending():
    for initial in ({"R": 10}, {"r": 10, "P": 0, "elsewhere": 4}):
        found = learned(loaded("P, east, -3, Q, east, -3, R", alpha=0.5, initial=initial))
        assert (found["TD"]["Q"], found["MC"]["Q"]) == (3.5, 0)
    assert values("A, 0, B, 1, T", learner="MC", initial={"A": 5, "T": 0})["A"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "A, 1, B, 2, A, 1, B",
        "state,reward,next_state,done\nA,1,B,False\nB,2,A,False\nA,1,B,False",
        "state,reward,next_state\nA,1,B\nB,2,A\nA,1,B",
        "state,reward\nA,1\nB,2\nA,1\nB,",
        "A, 1, B\nB, 2, A\nA, 1, B",
    ],
)
def test_a_last_state_that_is_left_elsewhere_is_no_ending(text):
    found = learned(loaded(text, gamma=0.5, alpha=0.5))
    assert (found["TD"]["A"], found["MC"]["A"]) == (1.03125, 0)


@pytest.mark.parametrize(
    "text",
    [
        "s,r,s',done\nA,1,B,0",
        "(A, go, 1, B, False)",
        "[('A', 'go', 1, 'B', False, True)]",
        "A, 1, B, ...",
        "A, 1, B …",
        "A, 1, B (it is cut short)",
        "A, go, 1, B, go",
        '{"s": "A", "r": 1, "next_state": "B", "done": false}',
    ],
)
def test_a_last_state_that_is_marked_not_done_is_no_ending(text):
    assert values(text, alpha=1, initial=5)["A"] == 6


def test_any_other_last_state_is_an_ending():
    assert values("A, 0, B, 1, T", alpha=1, initial=5) == {"A": 5, "B": 1, "T": 0}


# Two episodes: P, -2, Q, 6 and R, -2, Q, 10.
SPELLINGS = """\
Episode 1: P, -2, Q, 6 ⏎ Episode 2: R, -2, Q, 10
Episode 1: ⏎ P, east, Q, -2 ⏎ Q, exit, x, +6 ⏎ Episode 2: ⏎ R, north, Q, -2 ⏎ Q, exit, x, +10
EPISODE #1 ⏎ P east Q -2 ⏎ Q exit x +6 ⏎  ⏎ EPISODE #2 ⏎ R north Q -2 ⏎ Q exit x +10
P, east, Q, -2 ⏎ Q, exit, x, +6 ⏎ R, north, Q, -2 ⏎ Q, exit, x, +10
P, east, Q, -2, Q, exit, x, 6 ⏎ R, north, Q, -2, Q, exit, x, 10
Ep. 1 - P, -2, Q, 6 ⏎ Ep. 2 - R, -2, Q, 10
Episode 1 P, -2, Q, 6 ⏎ Episode 2 R, -2, Q, 10
Episode 1,P,-2,Q,6 ⏎ Episode 2,R,-2,Q,10
**Trial 1:** P, -2, Q, 6. ⏎ **Trial 2:** R, -2, Q, 10, T.
First episode: P, -2, Q, 6 ⏎ Second episode: R, -2, Q, 10
Episode 1 (Monday): P, -2, Q, 6 ⏎ Episode 2 (Tuesday): R, -2, Q, 10
Alice: P, -2, Q, 6 ⏎ Bob: R, -2, Q, 10
E1:P,-2,Q,6 ⏎ E2:R,-2,Q,10
τ1 = (P, -2, Q, 6) ⏎ τ2 = (R, -2, Q, 10)
1. P, -2, Q, 6 ⏎ 2. R, -2, Q, 10
1) P, -2, Q, 6 ⏎ 2) R, -2, Q, 10
1: P, -2, Q, 6 ⏎ 2: R, -2, Q, 10
1 P, -2, Q, 6 ⏎ 2 R, -2, Q, 10
(a) P, -2, Q, 6 ⏎ (b) R, -2, Q, 10
- P, -2, Q, 6 ⏎ - R, -2, Q, 10  # the second
• P −2 Q 6 ⏎ • R −2 Q 10
Homework 3 ⏎ P, -2, Q, 6 ⏎ R, -2, Q, 10
Homework 3, Problem 2 ⏎ P -2 Q 6 ⏎ R -2 Q 10
CS188 (Fall 2019) ⏎ gamma = 1 ⏎ Episodes: ⏎ P, -2, Q, 6 ⏎ R, -2, Q, 10
回合1：P，-2，Q，6 ⏎ 回合2：R，-2，Q，10
第一个回合：P→-2→Q→6 ⏎ 第二个回合：R→-2→Q→10。
第1条轨迹 ⏎ （P，东，-2，Q） ⏎ （Q，东，6，终点） ⏎ 第2条轨迹 ⏎ （R，北，-2，Q） ⏎ （Q，东，10，终点）
① P、-2、Q、6 ⏎ ② R、-2、Q、10
1、P，-2，Q，6 ⏎ 2、R，-2，Q，10
(P, go, -2, Q, go, 6, end) ⏎ (R, go, -2, Q, go, 10, end)
<P, go, -2, Q> <Q, go, 6, end> ⏎ <R, go, -2, Q> <Q, go, 10, end>
P, go, -2, Q ⏎ Q, go, 6, end ⏎ R, go, -2, Q ⏎ Q, go, 10, end
P, -2, Q ⏎ Q, 6 ⏎ R, -2, Q ⏎ Q, 10
P, Q, -2 ⏎ Q, T, 6 ⏎ R, Q, -2 ⏎ Q, T, 10
P: go, -2, Q ⏎ Q: go, 6, end ⏎ R: go, -2, Q ⏎ Q: go, 10, end
P,go,-2,Q,0 ⏎ Q,go,6,T,1 ⏎ R,go,-2,Q,0 ⏎ Q,go,10,T,1
P, -2, Q; Q, 6, T ⏎ R, -2, Q; Q, 10, T
P, -2, Q, 6; R, -2, Q, 10
P; -2,0; Q; 6,0 ⏎ R -2,0 Q 10,0
Step 1: P, go, -2 ⏎ Step 2: Q, go, 6 ⏎ Step 1: R, go, -2 ⏎ Step 2: Q, go, 10
t=0: P, -2 ⏎ t=1: Q, 6 ⏎ t=0: R, -2 ⏎ t=1: Q, 10
# Episode 1 ⏎ P, -2 ⏎ Q, 6 ⏎ # Episode 2 ⏎ R, -2 ⏎ Q, 10 ⏎ T
--- Episode 1 --- ⏎ P, -2 ⏎ Q, 6 ⏎ --- Episode 2 --- ⏎ R, -2 ⏎ Q, 10
(P,-2)->(Q,6) ⏎ (R,-2)->(Q,10)->T
(P, go, -2) → (Q, go, 6) ⏎ (R, go, -2) → ⏎ (Q, go, 10)
P(-2) => Q(6) ⏎ R(-2) => Q(10) => T
P -> Q, -2 ⏎ Q -> T, 6 ⏎ R -> Q, -2 ⏎ Q -> T, 10
P -> Q (r=-2) -> T (r=6) ⏎ R -> Q (r=-2) -> T (r=10)
P → Q, reward -2 ⏎ Q → T, reward 6 ⏎ R → Q, reward -2 ⏎ Q → T, reward 10
P -(-2)-> Q -(6)-> T ⏎ R -(-2)-> Q -[+10]-> T
P ---2--> Q --6--> T ⏎ R -- -2 --> Q -- 10 --> T
P --go,-2--> Q --go/6--> T ⏎ R --(go, -2)--> Q --(a=go, r=10)--> T
P, -2, Q, 6, T (terminal) ⏎ R, -2, Q, 10, T (terminal)
s=P a=go r=-2 s'=Q ⏎ s=Q a=go r=6 s'=T ⏎ s=R a=go r=-2 s'=Q ⏎ s=Q a=go r=10 s'=T
S0=P, R1=-2, S1=Q, R2=6, S2=T ⏎ S0=R, R1=-2, S1=Q, R2=10, S2=T
state: P, next state: Q, reward: -2 ⏎ state: Q, next state: T, reward: 6 ⏎ state: R, next state: Q, reward: -2 ⏎ state: Q, next state: T, reward: 10
[('P', 'go', -2, 'Q'), ('Q', 'go', 6, 'z')] ⏎ [('R', 'go', -2, 'Q'), ('Q', 'go', 10, 'z')]
[('P', 'go', -2.0, 'Q', False), ('Q', 'go', 6.0, 'z', True), ('R', 'go', -2.0, 'Q', False), ('Q', 'go', 10.0, None, True)]
[[('P', 'go', -2), ('Q', 'go', 6)], [('R', 'go', -2), ('Q', 'go', 10)]]
[('P', -2), ('Q', 6)] ⏎ [('R', -2), ('Q', 10), ('T', None)]
episodes = [ ⏎ ['P', -2, 'Q', 6], ⏎ ['R', -2, 'Q', 10], ⏎ ]
{1: [('P', -2), ('Q', 6)], 2: [('R', -2), ('Q', 10)]}
[('P', np.int64(0), np.float64(-2.0), 'Q', np.False_), ('Q', np.int64(0), np.float64(6.0), 'T', np.True_)] ⏎ [('R', np.int64(1), np.float64(-2.0), 'Q', np.False_), ('Q', np.int64(0), np.float64(10.0), 'T', np.True_)]
Transition(state='P', reward=-2, next_state='Q') ⏎ Transition(state='Q', reward=6, next_state=None) ⏎ Transition(state='R', reward=-2, next_state='Q') ⏎ Transition(state='Q', reward=10, next_state=None)
{"states": ["P", "Q", "T"], "rewards": [-2, 6]} ⏎ {"states": ["R", "Q"], "rewards": [-2, 10]}
{"episode": 1, "s": "P", "r": -2} ⏎ {"episode": 1, "s": "Q", "r": 6} ⏎ {"episode": 2, "s": "R", "r": -2} ⏎ {"episode": 2, "s": "Q", "r": 10}
{"episode": 1, "steps": [["P", "go", -2, "Q"], ["Q", "go", 6, "T"]]} ⏎ {"episode": 2, "steps": [["R", "go", -2, "Q"], ["Q", "go", 10, "T"]]}
["P", "go", -2, "Q"] ⏎ ["Q", "go", 6, "T"] ⏎ ["R", "go", -2, "Q"] ⏎ ["Q", "go", 10, "T"]
episode,state,action,reward ⏎ 1,P,go,-2 ⏎ 1,Q,go,6 ⏎ 2,R,go,-2 ⏎ 2,Q,go,10
state,action,reward,done ⏎ P,go,-2,0 ⏎ Q,go,6,1 ⏎ R,go,-2,0 ⏎ Q,go,10,1
t,S_t,R_{t+1} ⏎ 0,P,-2 ⏎ 1,Q,6 ⏎ 0,R,-2 ⏎ 1,Q,10
s,a,s',r ⏎ Episode 1 ⏎ P,go,Q,-2 ⏎ Q,go,T,6 ⏎ Episode 2 ⏎ R,go,Q,-2 ⏎ Q,go,T,10
| s | r | s' | ⏎ |---|---|---| ⏎ | P | -2 | Q | ⏎ | Q | 6 | T | ⏎ | R | -2 | Q | ⏎ | Q | 10 | T |
  state reward next_state ⏎ 0 P -2 Q ⏎ 1 Q 6 T ⏎ 2 R -2 Q ⏎ 3 Q 10 T
(s, a, s', r) ⏎ (P, go, Q, -2) ⏎ (Q, go, T, 6) ⏎ (R, go, Q, -2) ⏎ (Q, go, T, 10)
状态，奖励，下一状态 ⏎ P，-2，Q ⏎ Q，6，T ⏎ R，-2，Q ⏎ Q，10，T
""".replace(" ⏎ ", "⏎").splitlines()
STEPS = [[("P", -2, "Q"), ("Q", 6, "T")], [("R", -2, "Q"), ("Q", 10, "T")]]
RECORDS = [[dict(zip(("state", "reward", "next_state"), s, strict=True)) for s in e] for e in STEPS]
SPELLINGS += [
    json.dumps(data, indent=indent)
    for data in (STEPS, RECORDS, {"note": "mine", "episodes": RECORDS}, RECORDS[0] + RECORDS[1])
    for indent in (None, 2)
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_every_spelling_of_two_episodes(text):
    made = loaded(text.replace("⏎", "\n"), alpha="1/n")
    found = learned(made)
    assert {name: found["MC"].pop(name) for name in "PQR"} == {"P": 4, "Q": 8, "R": 8}
    assert set(found["MC"]) <= {"T", "x", "z", "end", "终点", "None"} and found["TD"]["R"] == 4
    assert api.how_read(made).startswith("Read 2 episodes, 4 steps, as ")


@pytest.mark.parametrize(
    ("text", "settings", "right"),
    [
        ("Episode 1: X, 0, Y, 0\nEpisode 2: Y, 1\nEpisode 3: Y, 1", {}, {"X": 0, "Y": 2 / 3}),
        ("(u, go, 0, v, go, 2, end)\n(v, go, 4, end)", {}, {"u": 2, "v": 3}),
        ("A, go, 1, B\nB, go, 2, C\nC, go, 5, end", {}, {"A": 8}),
        (
            "[('a', 'go', 0, 'b'), ('b', 'go', 4, 'z')]\n[('b', 'go', 2, 'z')]",
            {"gamma": 0.5},
            {"a": 2, "b": 3},
        ),
        ("S, 1, A, 2, R, 3", {}, {"S": 6, "A": 5, "R": 3}),
        ("at home, 1, room (east), 2, x=1, 3, 12:00, 4", {}, {"at home": 10, "x=1": 7, "12:00": 4}),
        ("Step 1, 1, Step 2, 2", {}, {"Step 1": 3}),
        ("[((0,0), 'r', -1, (0,1)), ([0, 1], 'r', 5, (0,2))]", {}, {"(0,0)": 4, "(0,1)": 5}),
        ("[((14, 10, False), 1, 0.0), ((19, 10, False), 0, 1.0)]", {}, {"(14, 10, False)": 1}),
        ("(1,1)-.04→(1,2)-.04→(1,3)+1", {}, {"(1,1)": 0.92}),
        ("(1,1)_{-.04} → (1,2)_{+1}", {}, {"(1,1)": 0.96}),
        ("[(0, 1, 0, 1), (1, 1, 5, 2)]", {}, {"0": 5, "1": 5}),
        ("[(3, 0), (4, -1), (5, 2)]", {}, {"3": 1, "5": 2}),
        ("1, right, 0, 2, right, 4, 3", {}, {"1": 4}),
        ("1, right, 2, -1\n2, right, 3, 4", {}, {"1": 3}),
        ("[[ 0.  1. -1.  1.]\n [ 1.  1.  4.  2.]]", {}, {"0.": 3}),
        ("1, 0, 2, 1", {"order": "srs"}, {"1": 1, "2": 1}),
    ],
)
def test_monte_carlos_values(text, settings, right):
    found = values(text, learner="MC", **settings)
    assert {name: found[name] for name in right} == pytest.approx(right)


@pytest.mark.parametrize(
    "text", ["(C,0)->(D,0)->(E,1)", "C -0-> D -0-> E --1--> R", "c, 0, d, 0, e, 1, terminal"]
)
def test_the_random_walk(text):
    assert values(text, "random-walk")["E"] == 0.55


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1, 0, 2, 1", "srs: 1 → 2 (r = 0); sars: 1 ─0→ 1 (r = 2); sasr: 1 ─0→ 2 (r = 1)"),
        ("1, right, 0, 2", "--order"),
        ("A -1-> B", "could be a minus"),
        ("A, 0, B, 0\nB, 1 ×6", "line 2: stands for several"),
        ("Episodes 2-7: B, 1", "stands for several"),
        ("[(A, 0), (B, 1)", 'line 1: "[" is never closed'),
        ("A, 0\nB, 1)", 'line 2: ")" closes no bracket'),
        ("A, 0, B\nB, 1, A\nC, 1, A\nA, 0, T", "line 3: this step starts in C"),
        ("A, 0, B, 1\nB, one", "line 2: must go state, reward"),
        ("A, B, C\nA, 0, B", "line 1: must go state, reward"),
        ("state,reward,done\nA,1,false", "nothing says where"),
        ("state,reward\nA,\nB,1\nT,2", "line 2: this step has no reward"),
        ("A, 0, B, 1\nB", "line 2: must go"),
        ("[" * 99, "more than 20 deep"),
    ],
)
def test_what_is_unclear_is_refused(text, says):
    assert says in refusal(loaded, text)


def states_of(made):
    (script,) = made.episodes.all_recorded
    return [made.world.names[state] for state in (*script["state"], script["next_state"][-1])]


def test_pairs_that_fit_two_ways_are_asked_about(cli):
    text = "(1,1), -0.04, (1,2), -0.04, (1,3)"
    message = refusal(loaded, text, "slippery-4x3")
    assert "row-column: s1 → s2; xy: s1 → s5; xy-up: s9 → s5" in message
    assert states_of(loaded(text, "slippery-4x3", coordinates="xy-up")) == ["s9", "s5", "s1"]
    shown = cli("run", "slippery-4x3", "--replay=mine.txt", "--coordinates=xy").out
    assert "Pairs are (x, y), from 1 at the top left." in shown
    assert "only if pairs are (x, y)" in refusal(loaded, "(1,1), down, -1, (1,2)", "default")


def test_rewards_and_endings_settle_pairs_and_a_stored_scenario_never_asks():
    assert states_of(loaded("(5,4), -1, (5,3), 0, (4,3)", "default")) == ["s24", "s23", "s18"]
    stored = api.load("slippery-4x3").document | {"episodes": "(1,1), -0.04, (1,2)"}
    assert states_of(api.load(stored)) == ["s1", "s2"]


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("s1, E, -1, s2, W, -1, s1, S, -1, s6, N, -1, s1", "right left down up"),
        ("s1 south -1 s6 North -1 s1 东 -1 s2", "down up right"),
        ("s1, S, -1, s6", "down"),
        ("s1, S, -1, s1, R, -1, s2", "stay right"),
        ("s1 → -1 s2 ↓ -10 s7", "right down"),
        ("[(s1, →, -1, s2)]", "right"),
    ],
)
def test_compass_actions(text, actions):
    made = loaded(text, "default")
    assert [*map(made.world.action_name, made.episodes.shared["choice"])] == actions.split()


SAMPLES = "s,a,r,sp\n1,1,0,2\n2,1,4,3\n1,1,0,2\n3,1,2,1\n"


def test_samples_that_do_not_chain(cli):
    assert "line 4: " in (message := refusal(loaded, SAMPLES)) and "--samples" in message
    q = q_values(cli, SAMPLES, "--set=alpha=1/2", "--samples")
    assert q == {"1": {"1": 1}, "2": {"1": 2}, "3": {"1": 1.5}}
    told = cli("run", "--replay=mine.txt", "--samples", "--explain").out
    assert "4 samples" in told and "cut" not in told and "MC" not in told
    for learner in ({"method": "mc"}, {"method": "td", "n": 2}, {"method": "td", "lambda": 0.5}):
        assert "one-step" in refusal(loaded, SAMPLES, samples=True, learners=[learner])


def test_a_sample_ends_only_if_it_says_so():
    text = "A, 1, B\nC, 1, end\nD, 1\nE, 1, B, True"
    found = values(text, samples=True, alpha=1, initial=5)
    assert [found[state] for state in "ACDE"] == [6, 1, 1, 1]


def test_an_exam_question_with_a_starting_table(cli):
    table = "--set=initial={A={back=3}, C={on=4, back=2}}"
    q = q_values(cli, "A, back, 6, C", table, "--set=gamma=0.5", "--set=alpha=0.5")
    assert q == {"A": {"back": 5.5}, "C": {"on": 4, "back": 2}}
    assert "learns state values" in cli("run", "--replay=mine.txt", table).err
    made = api.load("cliff", {"initial": {"s37": {"N": 2}, "s1": 7}})
    assert api.run(made, steps=0)["Sarsa"].q[[36, 0]].tolist() == [[2, 0, 0, 0], [7] * 4]


def test_an_untried_action_is_asked_about_only_where_it_changes_a_target(cli):
    text, options = "B, left, -4, A\nA, right, 0, B", ("--set=alpha=1", "--samples")
    assert q_values(cli, text.replace("-4", "4"), *options)["A"] == {"right": 4}
    assert q_values(cli, text, *options, "--actions=left,right")["A"]["right"] == 0
    assert q_values(cli, text, *options, "--actions=seen")["A"]["right"] == -4
    asked = cli("run", "--replay=mine.txt", "--set=method=q-learning", *options).err
    assert "B is never seen to take right" in asked and "--actions left,right" in asked


def test_how_it_was_read_is_said_by_run_check_and_grade(cli):
    Path("mine.txt").write_text("Lab 2\nEp 1: P, east, Q, -2\nQ, exit, x, 6\nEp 2: Q, west, P, 1")
    Path("values.txt").write_text("P = 0")
    said = (
        "Read 2 episodes, 3 steps, as state, action, next state, reward. 1 ends, at x. The last is "
        "unfinished: P is no ending. No world. γ 0.5. Line 1 is taken for a title."
    )
    for command in (
        ["run", "--replay=mine.txt"],
        ["check", "mine.txt"],
        ["grade", "--replay=mine.txt", "--values=values.txt"],
    ):
        assert said in cli(*command, "--set=gamma=0.5").out.splitlines()
    assert "Ignored: Note." in api.how_read(loaded("state,reward,Note\nA,1,hello"))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", ["状态,奖励,下一状态\r\n家,1,学校\r\n", "家→1→学校", "家，1"])
def test_encodings(text, encoding):
    assert learned(loaded(text, encoding=encoding))["MC"]["家"] == 1


def test_windows_latin():
    assert learned(loaded("Zürich;1,5;Genève\n", encoding="cp1252"))["MC"]["Zürich"] == 1.5


@pytest.mark.parametrize(
    ("written", "at_1", "at_4"),
    [
        ("1/2", 0.5, 0.5),
        ("1/(1+n)", 0.5, 0.2),
        ("60/(59+n)", 1, 60 / 63),
        ("1 / N(s)", 1, 0.25),
        ("1/sqrt(n)", 1, 0.5),
        ("1/√n", 1, 0.5),
        ("n^-0.5", 1, 0.5),
        ("1/(2n)", 0.5, 0.125),
        ("1/(1+0.5*n)²", 1 / 2.25, 1 / 9),
        ("0.99^n", 0.99, 0.99**4),
        ("0.5*0.9**(n-1)", 0.5, 0.5 * 0.9**3),
        ("10%", 0.1, 0.1),
        ("0,1", 0.1, 0.1),
    ],
)
def test_step_sizes(written, at_1, at_4):
    made = api.load({"gamma": 1, "episodes": "A, 1\n" * 4}, {"alpha": written})
    alphas = [update.alpha for update in api.updates(made) if update.learner == "TD"]
    assert alphas[::3] == pytest.approx([at_1, at_4])
    again = made.changed({"alpha": str(made.learners[0].alpha)}).learners[0].alpha
    assert again.at(4) == pytest.approx(at_4)


@pytest.mark.parametrize("written", ["n", "1/2n", "1/t", "2^n", "1/n+1", "1/0", "(-1)^.5", "9^9^9"])
def test_formulas_that_are_no_step_size(written):
    assert "alpha: " in refusal(api.load, "default", {"alpha": written})


def test_exploring_less_by_a_factor_each_episode():
    made = api.load("cliff", {"method": "sarsa", "explore": "0.5^n"})
    run = made.new_run(made.learners[0]).start()
    moves = run.all_moves(episodes=30)
    shares = [moves["explored"][moves["episode"] == episode].mean() for episode in (1, 30)]
    assert shares == pytest.approx([0.5, 0], abs=0.1)


def test_a_world_of_bare_numbers_whose_terminal_state_loops():
    steps = [(1, 2, 3), (2, 0, 4), (0, 0, 0)]
    listed = [dict(zip(("from", "to", "reward"), step, strict=True), action=0) for step in steps]
    world = {"start": 1, "terminal": [0], "transitions": listed}
    assert api.solve(api.load({"gamma": 1, "world": world})).values.tolist() == [7, 4, 0]
    listed[-1]["reward"] = 1
    assert "0 is terminal" in refusal(api.load, {"gamma": 1, "world": world})


BITS = [*"()[]{},;:=\n\n '\"AB01", "->", "--", "→", "-1", "Episode 1", "state", "reward", "True"]
BITS += ["rewards", "None", "(1,2)", "s1", "go", "# ", "...", "done", "t=1", "next_state"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(BITS), max_size=16), st.sampled_from([None, "default"]))
def test_any_text_replays_or_is_refused(bits, name):
    try:
        made = loaded("".join(bits), name)
    except api.BadInput as error:
        assert str(error).endswith((".", "?"))
    else:
        assert api.run(made) and api.how_read(made)
        assert not any(
            name.count("(") != name.count(")")
            for name in made.world.names
            if "'" not in bits and '"' not in bits
        )
