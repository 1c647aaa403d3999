"""The architecture page's recipes, followed in a copy of the source."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT
from tests.terminal import Terminal

TD_TUI = [sys.executable, "-m", "td_tui"]


@pytest.fixture
def followed(home):
    """The environment in which the copy runs."""
    for folder in ("src", "scenarios", "lessons"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    source, page = home / "src" / "td_tui", (ROOT / "docs" / "architecture.md").read_text()
    blocks = re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL)
    for name, text in blocks:
        for path in source.rglob(f"locales/*/{name}") if name.endswith("toml") else [source / name]:
            with path.open("a") as file:
                file.write(text)
    steps = re.findall(r"Import `(\w+)` in `(\S+)`, and add it to `(\w+)`", page)
    for record, name, registry in steps:
        (module,) = (name[:-3].replace("/", ".") for name, text in blocks if f"{record} =" in text)
        opening, path = f"\n{registry} = (", source / name
        imported = f"\nfrom td_tui.{module} import {record}"
        path.write_text(path.read_text().replace(opening, f"{imported}{opening}{record},"))
    assert len(steps) == 2
    return {"PYTHONPATH": str(home / "src")}


def test_a_new_method_runs_compiles_and_shows_its_own_equation(followed):
    def run(*options):
        command = [*TD_TUI, "run", "zhao-2x2", "--set=method=cautious", *options]
        done = subprocess.run(command, env=os.environ | followed, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    told = run("--steps=1", "--explain")
    assert "r + γ·min q(s" in told and "Cautious Q" in told
    # At the target, the worst move bumps into the edge for ever: −1 / (1 − 0.9).
    learned = json.loads(run("--steps=100000", "--set=policy.epsilon=1", "--json"))["learners"]
    assert min(learned["Cautious"]["q"]["s4"].values()) == pytest.approx(-10, abs=0.01)


def test_a_new_view_has_its_key_its_title_and_its_help(followed):
    with Terminal(TD_TUI, env=followed) as terminal:
        terminal.wait_for("step 0")
        terminal.press(" 8", "It has been left 1 times.")
        assert "Visits to s1" in terminal.text()
        terminal.press(":visits", "8      Visits")
