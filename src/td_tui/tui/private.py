"""Every use of Textual's private API. tests/test_private.py fails if an upgrade breaks one."""

from rich.console import Console, RenderableType
from rich.control import Control
from textual._compositor import ChopsUpdate
from textual.app import App
from textual.screen import Screen


class _TightUpdate(ChopsUpdate):
    """Textual repaints from a widget's left edge to the change; this, just the change."""

    def render_segments(self, console: Console) -> str:
        parts = []
        for y, first, stop in self.spans:
            for end, (x, strip) in zip(self.chop_ends[y], self.chops[y].items(), strict=False):
                begin = max(x, first)
                if strip is not None and begin < min(end, stop):
                    parts.append(Control.move_to(begin, y).segment.text)
                    parts.append(strip.crop(begin - x, min(end, stop) - x).render(console))
        return "".join(parts)


class FrugalApp(App[None]):
    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        if isinstance(renderable, ChopsUpdate):
            renderable = _TightUpdate(renderable.chops, renderable.spans, renderable.chop_ends)
        super()._display(screen, renderable)
