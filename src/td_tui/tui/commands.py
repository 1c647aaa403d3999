"""The command palette's list."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from td_tui.explain.keys import Keys
from td_tui.explain.text import say


def provider_for(keys: Keys, act: Callable[[str], object]) -> type[Provider]:
    def names() -> dict[str, str]:
        return {
            action: f"{say(f'keys.does_{action}')}  ({keys.label(action)})" for action in keys.of
        }

    class Actions(Provider):
        async def discover(self) -> Hits:
            for action, name in names().items():
                yield DiscoveryHit(Content(name), partial(act, action))

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            scores = {action: matcher.match(name) for action, name in names().items()}
            for action, name in names().items():
                if scores[action]:
                    yield Hit(scores[action], Content(name), partial(act, action))
            if not any(scores.values()):  # Textual's own words for this are English only
                yield Hit(0, say("dialog.no_match"), lambda: None)

    return Actions
