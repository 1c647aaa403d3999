"""Drawings, places and files survive whatever else happens."""

import asyncio
import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from textual import events

from td_tui import api
from td_tui.files.disk import read_toml
from td_tui.files.episodes import recording
from td_tui.progress import quietly
from td_tui.workspace.editor import editing, world_file
from td_tui.workspace.saving import autosave, walkthrough
from td_tui.workspace.saving.autosave import Autosave, reopen, saved_places
from td_tui.workspace.workspace import Origin, Workspace
from tests.helpers import cursor_after, using
from tests.terminal import DOWN, RIGHT, TD_TUI, Terminal

WORLD = '''# My own words.
gamma = 1

[world]
map = """
. . .
. . .
. . T
"""
rewards = { step = -1 }
'''
FILE = Path("mine.toml")


def opened():
    FILE.write_text(WORLD)
    return Workspace(cursor_after(api.load(FILE)), origin=Origin(FILE, read_toml(FILE)))


def edit(old, new):
    assert old in FILE.read_text()
    FILE.write_text(FILE.read_text().replace(old, new, 1))


def rows(user):
    return " ".join(user.app.main_screen.workspace.draft.grid.rows)


async def test_painted_cells_and_a_change_to_another_row_are_both_kept():
    async with using(opened()) as user:
        await user.press("y", "x", "right", "#")
        edit(". . T", "X . T")
        await user.sees("Reloaded")
        assert rows(user) == "X#. ... X.T" and "not saved" in user.text
        assert user.cursor.scenario.world.grid.rows == ("X#.", "...", "X.T")
        await user.press("u")
        assert rows(user) == "X.. ... X.T"
        await user.press("w", "enter")
    assert FILE.read_text() == WORLD.replace(". . .", "X . .", 1).replace(". . T", "X . T")


@pytest.mark.parametrize(
    ("change", "keys", "kept"),
    [
        ("# . #\n", ["enter"], "X.# ... ..T"),
        ("# . #\n", ["down", "enter"], "#.# ... ..T"),
        ("# . #\n", ["down", "enter", "u"], "X.# ... ..T"),
        (". . .\n. . .\n", ["enter"], "X.. ... ..T"),
        (". . .\n. . .\n", ["down", "enter"], "... ... ... ..T"),
        ("# . #\n", ["q", "w", "enter", "enter"], "X.# ... ..T"),
    ],
)
async def test_where_both_changed_the_same_thing_it_asks(change, keys, kept):
    async with using(opened()) as user:
        await user.press("y", "x")
        edit(". . .\n", change)
        await user.sees("both changed world.map")
        for key in keys:
            await user.press(key)
        assert rows(user) == kept


def test_saving_takes_in_a_change_that_has_not_been_noticed_yet():
    workspace = editing.edited(
        editing.opened(opened()), lambda one: editing.keyed(one, "x", quietly)
    )
    edit(". . T", "# . T")
    world_file.saved(workspace, FILE, False, quietly)
    assert api.load(FILE).world.grid.rows == ("X..", "...", "#.T")
    FILE.write_text("broken [")
    world_file.saved(workspace, Path("other.toml"), False, quietly)
    assert api.load("other.toml").world.grid.rows[0] == "X.."


async def test_the_editors_form_outlives_its_grid():
    async with using(opened()) as user:
        await user.press("y", "r")
        FILE.write_text('gamma = 0.5\n[world]\ntransitions = [{ from = "A", to = "A" }]')
        while user.app.main_screen.workspace.draft:
            await asyncio.sleep(0.05)
        await user.press("5", "enter")
        assert "Only a grid world" in user.text


@pytest.mark.lowest
def test_after_a_hang_up_the_file_and_an_unfinished_drawing_are_remembered(home):
    FILE.write_text(WORLD)
    with Terminal([TD_TUI, FILE]) as terminal:
        terminal.wait_for("step 0")
        terminal.press(f"yx{DOWN * 2}{RIGHT * 2}.", "never reaches an ending")
        terminal.hang_up()
        terminal.status()
    edit("step = -1", "step = -7")
    (home / "elsewhere").mkdir()
    os.chdir(home / "elsewhere")
    with Terminal([TD_TUI, "resume"]) as terminal:
        terminal.wait_for("Reloaded")
        assert "never reaches an ending" in terminal.text()
        terminal.press("q", "Your drawing is not saved")
        terminal.press("\ru", "step −7")
        terminal.press("w\r", "Saved")
    assert (home / FILE).read_text() == WORLD.replace(". . .", "X . .", 1).replace("-1", "-7")


def test_only_ones_own_places_name_a_file(home):
    workspace = opened()
    assert str(home) not in walkthrough.as_text(workspace)
    Path("theirs.json").write_text(json.dumps(walkthrough.as_own_data(workspace)))
    assert reopen(Path("theirs.json"), quietly)[0].origin is None


def saver_at(step):
    start = Workspace(cursor_after("default"))
    saver = Autosave(start, pytest.fail)
    saver.note(start.obeying(f"next {step}"))
    saver.save()
    return saver


@pytest.mark.lowest
def test_an_open_apps_place_is_never_pruned_and_is_the_newest_once_it_ends():
    first = saver_at(7)
    (path,) = saved_places()
    os.utime(path, (0, 0))
    for _ in range(autosave.KEPT + 3):
        saver_at(1).close()
    assert path.exists() and len(saved_places()) == autosave.KEPT + 2
    path.unlink()
    first.close()
    assert reopen(None, quietly)[0].cursor.moment.step == 7


def test_a_damaged_newest_place_is_passed_over_and_named():
    saver_at(3).close()
    (autosave.folder() / "later.json").write_text("{")
    with Terminal([TD_TUI, "resume"], size=(260, 24)) as terminal:
        terminal.wait_for("later.json: line 1: is damaged")
        assert "step 3" in terminal.text()


@pytest.fixture
def slow_painting(monkeypatch):
    """A stroke waits until this is set, as it does on a very large map."""
    finished, keyed = threading.Event(), editing.keyed

    def slowly(draft, key, progress):
        while not finished.wait(0.01):
            progress(0.5)
        return keyed(draft, key, progress)

    monkeypatch.setattr(editing, "keyed", slowly)
    yield finished
    finished.set()


async def type_ahead(user, *keys):
    for key in keys:
        user.app.post_message(events.Key(key, {"space": " "}.get(key, key[:1] * (len(key) == 1))))
    await user.sees("working, 50%")
    await user.pilot.pause()


@pytest.mark.parametrize(
    ("keys", "shows"),
    [
        (["x", "q"], "Your drawing is not saved"),
        (["x", "enter", "space", "space"], "step 2"),
        (["x", "escape", "space"], "step 1"),
        (["x", "w", *"c.toml", "enter"], "Saved c.toml"),
    ],
)
async def test_keys_mean_what_they_would_once_earlier_ones_are_done(slow_painting, keys, shows):
    async with using(opened()) as user:
        await user.press("y")
        await type_ahead(user, *keys)
        slow_painting.set()
        await user.sees(shows)
        assert rows(user) == "X.. ... ..T"


@pytest.mark.parametrize("keys", [["x", "space", "c"], ["x", "w", "ctrl+g"]])
async def test_the_key_that_is_named_cancels_at_once(slow_painting, keys):
    async with using(opened()) as user:
        await user.press("y")
        await type_ahead(user, *keys[:-1])
        await user.sees(f"{keys[-1]} cancels")
        await user.press(keys[-1])
        assert "Cancelled" in user.text and rows(user) == "... ... ..T"


def test_no_episode_file_is_written_that_replay_would_refuse(cli, monkeypatch, home):
    monkeypatch.setattr(recording, "MOST_BYTES", 1_000_000)
    result = cli("run", "default", "--steps=50000", "--save-episodes=big.csv")
    assert "big.csv: would pass 1 MB" in result.err and not list(home.iterdir())


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("compare default --steps=5 --csv=a.svg --plot=./a.svg", "both --csv and --plot"),
        ("compare default --steps=5 --csv=folder/", "folder/: names a folder"),
        ("run default --steps 5 --steps=6", "--steps: is given twice"),
        ("run --replay a --replay b", "--replay: is given twice"),
        ("run default --steps=5 --set gamma=0.5 --set gamma=0.6", "gamma: is given twice"),
        ("run default --steps=5 --seed 1 --set seed=2", "seed: is given twice"),
        ("compare default --steps=5 --sweep alpha=0.1 --sweep alpha=0.2", "alpha: is given twice"),
        ("list --lang en --lang zh", "--lang: is given twice"),
    ],
)
def test_options_that_would_lose_something_are_refused(cli, home, arguments, says):
    result = cli(*arguments.split())
    assert result.status == 2 and says in result.err and not list(home.iterdir())


def test_a_setting_is_not_undone_by_a_later_choice_of_learners():
    made = api.load("default", {"alpha": 0.5, "learners": [{"method": "sarsa"}]})
    assert str(made.learners[0].alpha) == "0.5"


def test_out_with_a_slash_is_a_folder(cli):
    files = cli("worksheet", "default", "--out=new/sheets/", "--json").json["files"]
    assert "new/sheets/worksheet-5.md" in files and all(Path(one).exists() for one in files)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_no_part_of_a_file(home, number):
    Path("old.csv").write_text("old")
    command = [TD_TUI, "compare", "default", "--steps=1000000", "--runs=4000", "--csv=old.csv"]
    with Terminal([*command, "--force"]) as terminal:
        terminal.wait_for("%")
        terminal.process.send_signal(number)
        assert terminal.status() in (128 + number, -number)
    assert [(one.name, one.read_text()) for one in home.iterdir()] == [("old.csv", "old")]


def test_csv_with_chinese_names_has_a_bom_and_replays(cli):
    Path("mine.txt").write_text("家, 1, 学校, 2")
    saved = cli("run", "--replay=mine.txt", "--save-episodes=saved.csv", "--json").json
    assert cli("run", "--replay=saved.csv", "--json").json == saved
    cli("compare", "default", "--steps=1", "--set=TD.name=甲", "--csv=curves.csv")
    cli("compare", "default", "--steps=1", "--csv=plain.csv")
    starts = [Path(f"{name}.csv").read_bytes()[:3] for name in ("saved", "curves", "plain")]
    assert starts == [b"\xef\xbb\xbf", b"\xef\xbb\xbf", b"lea"]


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "--json >/dev/full", ">&- 2>&-"])
def test_output_that_cannot_be_written_is_said_in_words(redirection):
    result = subprocess.run(
        f"{TD_TUI} solve default {redirection}", shell=True, capture_output=True, text=True
    )
    said = [line.partition(" (")[0] for line in result.stderr.splitlines()]
    assert result.returncode == 1
    assert said == ["td-tui: the output cannot be written"] * ("2>" not in redirection)
