"""Writing moves as an episode file that replays to the same numbers."""

import csv
import io
from typing import IO

import numpy as np

from td_tui.files.cells import as_cell, as_csv_bytes
from td_tui.files.disk import MOST_BYTES
from td_tui.files.scenario import Scenario
from td_tui.learning.engine.records import CUT, ENDED, Records
from td_tui.problems import bad


class Recording:
    def __init__(self, scenario: Scenario, file: IO[bytes], shared: bool = False) -> None:
        world = scenario.world
        self.file = file
        self.states = np.array([as_cell(name) for name in world.names], dtype=object)
        actions = np.array([as_cell(name) for name in world.action_names], dtype=object)
        self.actions = np.append(actions[world.action], "")  # NONE reads the last
        self.heads = ["episode", "state", "action", "reward", "next_state"]
        self.heads += ["terminated", "truncated"]
        if any(learner.method.needs_next_action for learner in scenario.learners):
            self.heads.append("next_action")
        if not (shared or scenario.shares_experience):
            self.heads.append("learner")
        names = (*world.names, *world.action_names, *(one.name for one in scenario.learners))
        self.size = file.write(as_csv_bytes(",".join(self.heads) + "\n", "".join(names)))

    def add(self, learner: str, moves: Records) -> None:
        rewards, which = np.unique(moves["reward"], return_inverse=True)
        spelt = np.array([repr(one).removesuffix(".0") for one in rewards.tolist()], dtype=object)
        words = np.array(["false", "true"], dtype=object)
        columns = {
            "episode": moves["episode"],
            "state": self.states[moves["state"]],
            "action": self.actions[moves["choice"]],
            "reward": spelt[which],
            "next_state": self.states[moves["next_state"]],
            "terminated": words[(moves["ending"] == ENDED).astype(int)],
            "truncated": words[(moves["ending"] == CUT).astype(int)],
            "next_action": self.actions[moves["next_choice"]],
            "learner": np.full(len(moves), as_cell(learner), dtype=object),
        }
        text = io.StringIO()
        rows = zip(*(columns[head].tolist() for head in self.heads), strict=True)
        csv.writer(text, lineterminator="\n").writerows(rows)
        self.size += self.file.write(text.getvalue().encode())
        if self.size > MOST_BYTES and self.file.seekable():
            raise bad("too_long_to_replay", most=MOST_BYTES // 1_000_000)
