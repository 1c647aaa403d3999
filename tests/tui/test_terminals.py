"""The installed app in a real pty, on the terminals and links that students have."""

import re
import signal
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from td_tui.workspace.saving.autosave import saved_places
from td_tui.workspace.saving.walkthrough import resume
from tests.helpers import cursor_after, shown
from tests.terminal import DOWN, PAGE_DOWN, PAGE_UP, QUERY, TD_TUI, Terminal

READY = "episode 1 · step 0"


def saved_step():
    return resume(saved_places()[0]).cursor.moment.step


def test_the_screen_is_exactly_what_was_drawn_however_the_keys_come():
    with Terminal([TD_TUI]) as terminal:
        terminal.wait_for(READY)
        terminal.press(f"gepisode 3\r {PAGE_DOWN} {PAGE_UP}{DOWN}", "episode 4")
        terminal.wait_for(shown(cursor_after("default", "goto episode 3", "next 2", "down")))
        terminal.send("q")
        assert terminal.status() == 0 and terminal.is_restored


def test_idle_sends_nothing_and_saves_nothing():
    with Terminal([TD_TUI]) as terminal:
        terminal.wait_for(READY)
        terminal.read_for(1)
        assert terminal.read(1) == b"" and saved_places() == []


@pytest.mark.parametrize("answers", [True, False])
def test_playing_over_a_slow_link_drops_frames_rather_than_queue_them(answers):
    with Terminal([TD_TUI], answers=answers, rate=8_000) as terminal:
        terminal.wait_for("q quit")
        terminal.press("++++++p", "pause")
        terminal.read_for(3)
        before = len(terminal.output)
        terminal.press("p", "space next")
        assert len(terminal.output) - before < 8_000  # a frame or two, of the sixty played
        terminal.send("q")
        assert terminal.status() == 0 and saved_step() > 20 * terminal.output.count(QUERY) / 4


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_signal_saves_the_place_and_restores_the_terminal(number):
    with Terminal([TD_TUI]) as terminal:
        terminal.wait_for(READY)
        terminal.press("   ", "step 3")
        terminal.process.send_signal(number)
        assert terminal.status() == 128 + number and terminal.is_restored and saved_step() == 3


@pytest.mark.parametrize("keys", ["  ", "  p"], ids=["idle", "playing"])
def test_a_closed_pty_ends_it_though_no_signal_comes(keys):
    with Terminal([TD_TUI], controlling=False) as terminal:
        terminal.wait_for(READY)
        terminal.press(keys, "step 2")
        terminal.hang_up()
        assert terminal.status() == 129 and saved_step() >= 2


def test_after_a_kill_it_resumes_at_the_same_event():
    with Terminal([TD_TUI]) as terminal:
        terminal.wait_for(READY)
        terminal.press("e  ", "step 16")
        while not saved_places() or saved_step() != 16:
            terminal.read(0.05)
    with Terminal([TD_TUI, "resume"]) as terminal:
        terminal.wait_for(shown(cursor_after("default", "episode", "next 2")))


@pytest.mark.parametrize(
    "shell",
    ['"$0" </dev/null', '"$0" 2>errors; status=$?; cat errors; exit $status', 'TERM=dumb "$0"'],
)
def test_without_a_terminal_it_says_what_to_do(shell):
    with Terminal(["sh", "-c", shell, TD_TUI]) as terminal:
        assert (
            terminal.status() == 2
            and b"ssh -t" in terminal.output
            and b"--explain" in terminal.output
        )


def test_bytes_that_are_not_utf8_are_passed_over_and_ctrl_c_quits():
    with Terminal([TD_TUI]) as terminal:
        terminal.wait_for(READY)
        terminal.press(b"\xff\xfe\xc3 ", "step 1")
        terminal.press("?", "Help")
        terminal.send("\x03")
        assert terminal.status() == 0 and terminal.is_restored


def test_a_crash_exits_with_failure_and_the_place_saved():
    code = "from td_tui.cli.main import main; from td_tui.workspace import commands; "
    code += "commands.COMMANDS['restart'] = None; main()"
    with Terminal([sys.executable, "-c", code]) as terminal:
        terminal.wait_for(READY)
        terminal.send("  r")
        assert terminal.status() == 1 and terminal.is_restored and saved_step() == 2


def test_a_tiny_window_asks_for_room_and_recovers():
    with Terminal([TD_TUI], size=(30, 8)) as terminal:
        terminal.wait_for("72×20")
        terminal.resize((120, 40))
        terminal.wait_for("values of the policy")


def tour(terminal, home):
    """Through every kind of screen and dialog."""
    terminal.wait_for(home)
    terminal.press("gs90\r ", "91")
    for keys, leave in (
        ("?", "q"),
        ("s", "\x07"),
        ("o", "q"),
        (":", "\x1b"),
        ("1", "0"),
        ("2 ", "0"),
        ("3", "0"),
        ("y", "\r"),
    ):
        for sent in (keys, leave):
            terminal.send(sent)
            terminal.read(30)
            terminal.read_for(0.25)
    terminal.send("\x03")
    assert terminal.status() == 0
    return terminal.output


@pytest.mark.parametrize(
    ("term", "allowed", "shades"), [("xterm-256color", rb"[34]8;5;\d+", 6), ("xterm", rb"(?!)", 3)]
)
def test_fewer_colours_still_show_several_shades(term, allowed, shades):
    with Terminal([TD_TUI], env={"TERM": term, "COLORTERM": None}) as terminal:
        terminal.wait_for(READY)
        terminal.press("f2000\r", "episode 2,000")
        terminal.read_for(0.3)
        terminal.text()
        cells = [terminal.screen.buffer[y][x] for y in range(4, 13, 2) for x in range(21, 47, 6)]
        assert len({cell.bg for cell in cells}) >= shades and all(
            cell.fg != cell.bg for cell in cells
        )
        assert not re.search(rb"[34]8;[25];", re.sub(allowed, b"", terminal.output))


def test_no_color_sends_no_colour_and_still_marks_the_update():
    with Terminal([TD_TUI], env={"NO_COLOR": "1"}) as terminal:
        output = tour(terminal, READY)
    codes = {
        code for group in re.findall(rb"\x1b\[([\d;]*)m", output) for code in group.split(b";")
    }
    assert codes <= {
        b"",
        b"0",
        b"1",
        b"2",
        b"3",
        b"4",
        b"7",
        b"22",
        b"23",
        b"24",
        b"27",
        b"39",
        b"49",
    }
    assert "■".encode() in output and b"7" in codes


@pytest.mark.parametrize(
    ("arguments", "env"),
    [(["--ascii"], {}), ([], {"LC_ALL": "C"}), (["--lang=zh"], {"PYTHONIOENCODING": "latin-1"})],
)
def test_pure_ascii(arguments, env):
    with Terminal([TD_TUI, *arguments], env=env) as terminal:
        output = tour(terminal, "gamma 0.9")
    assert output.isascii() and b"\\u" not in output and b"??" not in output


def test_commands_follow_the_outputs_encoding():
    output = subprocess.check_output(
        [TD_TUI, "run", "default", "--steps=2", "--explain"], env={"LC_ALL": "C"}
    )
    assert output.isascii() and b"v(s1)  <- v(s1) - alpha*error" in output


def test_ascii_with_chinese_uses_only_unambiguous_widths():
    with Terminal([TD_TUI, "--ascii", "--lang", "zh"]) as terminal:
        text = tour(terminal, "第 0 步").decode()
    assert {unicodedata.east_asian_width(one) for one in text if not one.isascii()} == {"W", "F"}


def test_a_bad_key_in_the_config_is_reported(home):
    config = Path(home, "xdg_config_home", "td-tui", "config.toml")
    config.parent.mkdir(parents=True)
    config.write_text('[keys]\nnxet = "j"\nback = "hyper"')
    with Terminal([TD_TUI]) as terminal:
        assert terminal.status() == 2
        assert (
            b'Did you mean "next"' in terminal.output and b'"hyper" is not a key' in terminal.output
        )


@pytest.mark.parametrize("keys", ["zz", "\x7f" * 3 + "q"])
def test_a_click_and_keys_in_one_write_in_the_palette(keys):
    with Terminal([TD_TUI]) as terminal:
        terminal.wait_for("step 0")
        terminal.press(":", "type to search")
        terminal.send(f"\x1b[<0;20;12M\x1b[<0;20;12m{keys}")
        terminal.read_for(0.5)
        assert terminal.process.poll() is None and b"Traceback" not in terminal.output


@pytest.mark.parametrize("name", ["xx_YY.UTF-8", "xx_YY"])
def test_chinese_where_the_named_locale_is_not_installed(name):
    with Terminal([TD_TUI, "--lang", "zh"], env={"LC_ALL": name}) as terminal:
        terminal.wait_for("回合")
