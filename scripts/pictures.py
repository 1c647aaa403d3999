"""Regenerates the README's pictures by pressing keys in the real app."""

import asyncio
from pathlib import Path

from td_tui import api
from td_tui.session.cursor import Cursor
from td_tui.tui.app import TdApp
from td_tui.tui.guest import Guest
from td_tui.tui.svg import svg
from td_tui.workspace.workspace import Workspace

DOCS = Path(__file__).parents[1] / "docs"
HUNDRED_EPISODES = ["f", "enter"]
# Each inner list is the keys pressed before one frame.
PICTURES = {
    "screenshot.svg": ((120, 36), [[*HUNDRED_EPISODES, *["space"] * 5]]),
    "demo.svg": (
        (80, 24),
        [
            [],
            *[["space"]] * 5,
            ["space"] * 8,
            *[["space"]] * 5,
            ["e"],
            HUNDRED_EPISODES,
            ["f", *"2000", "enter"],
            ["4"],
            ["[", "["],
            ["[", "["],
            ["3", "3"],
            [],
        ],
    ),
}


async def frames(size, presses):
    app, taken = TdApp(Workspace(Cursor.start(api.load("default"))), guest=Guest(1_000, 60)), []
    async with app.run_test(size=size) as pilot:
        for keys in presses:
            await pilot.press(*keys)
            await pilot.pause(0.05)
            while not app.main_screen.settled:
                await pilot.pause(0.05)
            taken.append(list(app.main_screen.canvas.lines))
    return taken


for name, (size, presses) in PICTURES.items():
    (DOCS / name).write_text(svg(asyncio.run(frames(size, presses)), size[0], "dark", seconds=1.3))
