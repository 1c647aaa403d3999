"""Q-learning on the cliff, beside bettermdptools, whose old NumPy needs a venv of its own."""

import subprocess
import venv

from benchmarks import FOLDER, report
from benchmarks.bulk import rate
from td_tui import api

THEIRS = """
import time, gymnasium
from bettermdptools.algorithms.rl import RL

class Counted(gymnasium.Wrapper):
    steps = 0
    def step(self, action):
        self.steps += 1
        return super().step(action)

name = next(name for name in gymnasium.registry if name.startswith("CliffWalking-"))
cliff, began = Counted(gymnasium.make(name)), time.perf_counter()
steady = dict(init_alpha=0.5, min_alpha=0.5, init_epsilon=0.1, min_epsilon=0.1)
RL(cliff).q_learning(gamma=1, n_episodes=5000, **steady)
print(cliff.steps / (time.perf_counter() - began) / 1e6)
"""


def main():
    venv.create(FOLDER / "rival", with_pip=True)
    python = FOLDER / "rival" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "-q", "bettermdptools"], check=True)
    theirs = float(
        subprocess.check_output([python, "-c", THEIRS], stderr=subprocess.DEVNULL).split()[-1]
    )
    cliff = api.load(
        "cliff", {"learners": [{"method": "q-learning", "alpha": 0.5, "explore": 0.1}]}
    )
    ours = rate(10**7, api.run, cliff, steps=10**7)
    report(
        "Q-learning, cliff, against bettermdptools",
        f"{ours:.0f} / {theirs:.2f} M/s = {ours / theirs:.0f}×",
    )


if __name__ == "__main__":
    main()
