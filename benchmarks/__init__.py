"""Speed, measured side by side with a baseline. Run one with `python -m benchmarks.NAME`."""

import os
import random
import tempfile
from pathlib import Path

# A benchmark must not touch the user's saved places or read their preferences.
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
os.environ |= {"XDG_STATE_HOME": SCRATCH.name, "XDG_CONFIG_HOME": SCRATCH.name}
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode


def p95(values):
    return sorted(values)[int(0.95 * (len(values) - 1))]


def report(name, figure, goal=""):
    print(f"{name:52} {figure:>34}  {goal}", flush=True)


def random_grid(side, extra="", policy='follow = "optimal"\nepsilon = 0.2', gamma=0.99):
    """A scenario file: a square with scattered forbidden cells, and a target near the middle."""
    draw = random.Random(side)
    cells = [["X" if draw.random() < 0.1 else "." for _ in range(side)] for _ in range(side)]
    cells[side // 2][side // 3] = "T"
    rows = "\n".join(map("".join, cells))
    world = f'map = """\n{rows}\n"""\nrewards = {{ step = -1, forbidden = -10 }}\n{extra}'
    text = f"gamma = {gamma}\n[world]\n{world}\n[policy]\n{policy}\n"
    path = FOLDER / f"grid-{side}-{abs(hash(text))}.toml"
    path.write_text(text)
    return path
