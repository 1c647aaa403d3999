"""Short ways to build a scenario and to read a screen."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from textual import events

from td_tui import api
from td_tui.session.commands import perform
from td_tui.session.desk import Desk
from td_tui.session.place import Place
from td_tui.tui.app import TdApp
from td_tui.views.frame import Frame
from td_tui.views.lines import text_of
from td_tui.views.screen import screen

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"


def chain(*steps, terminal=("T",), **world):
    """A world from (from, to, reward) or (from, to, reward, p)."""
    keys = ("from", "to", "reward", "p")
    transitions = [dict(zip(keys, step, strict=False)) for step in steps]
    return {"start": steps[0][0], "terminal": list(terminal), "transitions": transitions, **world}


def scenario(world=None, *learners, gamma=1, **others):
    document = {"gamma": gamma, **others}
    document |= {"world": world} if world else {}
    return api.load(document | ({"learners": list(learners)} if learners else {}))


def by_name(made, values):
    return dict(zip(made.world.names, values.tolist(), strict=True))


def learned(made, **length):
    """Each learner's final values, by its name and the state's."""
    return {name: by_name(made, one.values) for name, one in api.run(made, **length).items()}


def refusal(make, *arguments, **keywords):
    with pytest.raises(api.BadInput) as caught:
        make(*arguments, **keywords)
    return str(caught.value)


def place_after(made, *commands):
    place = Place.start(api.load(made) if isinstance(made, str) else made)
    for command in commands:
        place = perform(place, command)
    return place


def shown(place, size=(80, 24)):
    desk = place if isinstance(place, Desk) else Desk(place)
    return "\n".join(map(text_of, screen(Frame(desk, *size))))


class User:
    """Presses real keys in the running app."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def place(self):
        return self.app.stage.place

    @property
    def text(self):
        """All that the terminal shows, dialogs included."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def type(self, characters):
        for character in characters:
            self.app.post_message(events.Key(character, character))
        await self.settle()

    async def enter(self, text):
        await self.press(*text, "enter")

    async def settle(self):
        await self.pilot.pause()
        while self.app.is_running and not (self.app.stage.settled or self.app.stage.playing):
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def sees(self, text):
        async with asyncio.timeout(60):
            while text not in self.text:
                await asyncio.sleep(0.02)


@asynccontextmanager
async def using(desk="default", size=(80, 24), **options):
    desk = desk if isinstance(desk, Desk) else Desk(place_after(desk))
    async with TdApp(desk, **options).run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
