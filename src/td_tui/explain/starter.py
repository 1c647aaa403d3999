"""New scenario files, commented in the user's language."""

from collections.abc import Iterator

import tomlkit

from td_tui.explain.text import Voice, catalogue
from td_tui.files import builtin
from td_tui.files.disk import Document, read_text
from td_tui.files.importing import gym, maps
from td_tui.files.importing.zhao import zhao_arguments
from td_tui.files.scenario import build
from td_tui.problems import located

STARTER: Document = {
    "gamma": 0.9,
    "seed": 0,
    "world": {
        "map": "S...\n.X#.\n...T\n",
        "task": "episodic",
        "actions": ["up", "right", "down", "left", "stay"],
        "slip": 0,
        "rewards": {"step": -1, "boundary": -1, "forbidden": -10, "target": 0},
    },
    "policy": {"follow": "optimal", "epsilon": 0.2},
}
LEARNERS = [{"method": "td", "alpha": 0.1}, {"method": "mc", "alpha": "1/n"}]


def new_scenario(title: str, source: str | None) -> str:
    """The text of a scenario that is known to load."""
    with located(file=source or ""):
        if source and source.lower() in builtin.names("scenarios"):
            return read_text(builtin.find("scenarios", source))
        document = {
            "title": title,
            **(_imported(source) if source else STARTER),
            "learners": LEARNERS,
        }
        build(document, title)
        return "\n".join(_commented(document)) + "\n"


def _imported(source: str) -> Document:
    if source.startswith("gym:"):
        return gym.from_environment(gym.make(source.removeprefix("gym:")))
    text = read_text(builtin.find("scenarios", source))
    if "add_argument" in text:
        return zhao_arguments(text)
    rows = maps.lake_rows(text)
    return maps.frozen_lake(rows) if rows else maps.berkeley(text)


def _commented(table: Document, path: str = "") -> Iterator[str]:
    def comment(key: str) -> list[str]:
        text = catalogue(Voice.language, "starter").get(key.replace(".", "_"), "")
        return [f"# {line}" for line in text.splitlines()]

    sections = {
        key: table[key]
        for key in table
        if (not path and key in ("world", "policy", "learners")) or key == "cells"
    }
    for key, value in table.items():
        if key not in sections:
            yield from comment(path + key)
            yield f"{tomlkit.key(key).as_string()} = {_spelt(value)}"
    for key, value in sections.items():
        for index, one in enumerate(value if isinstance(value, list) else [value]):
            yield from ("", *(comment(path + key) if not index else []))
            yield f"[[{key}]]" if isinstance(value, list) else f"[{path}{key}]"
            yield from _commented(one, "again." if index else f"{path}{key}.")


def _spelt(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_spelt(one)}" for key, one in value.items()) + " }"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"  {_spelt(one)},\n" for one in value) + "]"
    if isinstance(value, str) and value.endswith("\n"):
        return f'"""\n{value}"""'
    return tomlkit.item(value).as_string()
