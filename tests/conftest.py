import json
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from td_tui.cli.main import main
from td_tui.explain.text import Voice

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a folder of its own, for its files and for the app's."""
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    for name in ("LC_ALL", "LC_MESSAGES", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    monkeypatch.chdir(tmp_path)
    for name, usual in {"language": "en", "ascii": False, "can_be_chinese": True}.items():
        monkeypatch.setattr(Voice, name, usual)
    return tmp_path


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `td-tui` in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["td-tui", *map(str, arguments)])
        monkeypatch.setattr("gc.disable", lambda: None)
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capsys.readouterr())

    return run
