"""Screens as SVG that needs no other file, font or host."""

from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from rich.cells import cell_len

from td_tui.explain.text import harmless
from td_tui.tui.colours import colours_of
from td_tui.views.drawing.lines import Block, fit

CELL, ROW, MARGIN = 10, 20, 10
_STYLE = (
    "text{font:16.6px 'DejaVu Sans Mono',Menlo,Consolas,monospace;white-space:pre}"
    ".b{font-weight:bold}.u{text-decoration:underline}"
)


def svg(screens: Sequence[Block], width: int, theme: str, seconds: float = 1.0) -> str:
    """Several screens take turns, each for so many seconds."""
    size = f'width="{width * CELL + 2 * MARGIN}" height="{len(screens[0]) * ROW + 2 * MARGIN}"'
    box = f"0 0 {width * CELL + 2 * MARGIN} {len(screens[0]) * ROW + 2 * MARGIN}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{box}" xml:space="preserve">',
        f'<style>{_STYLE}</style><rect {size} rx="8" fill="{colours_of("", theme)[1]}"/>',
    ]
    for index, lines in enumerate(screens):
        parts.append(
            f'<g shape-rendering="crispEdges" visibility="{"hidden" if index else "visible"}">'
        )
        if len(screens) > 1:
            turns = ";".join(
                "visible" if turn == index else "hidden" for turn in range(len(screens))
            )
            timing = f'dur="{seconds * len(screens):g}s" repeatCount="indefinite"'
            parts.append(f'<animate attributeName="visibility" values="{turns}" {timing}/>')
        parts += [*_shapes(lines, width, theme), "</g>"]
    return "\n".join([*parts, "</svg>", ""])


def _shapes(lines: Block, width: int, theme: str) -> Iterator[str]:
    for row, line in enumerate(lines):
        x, y = MARGIN, MARGIN + row * ROW
        for span in fit(line, width):
            text, (ink, paper) = harmless(span.text), colours_of(span.style, theme)
            length, words = cell_len(text) * CELL, span.style.split()
            if length and paper != colours_of("", theme)[1]:
                yield f'<rect x="{x}" y="{y}" width="{length}" height="{ROW}" fill="{paper}"/>'
            if "edge" in words and "▄" in text:  # as a shape, since fonts leave seams
                half = f'width="{text.count("▄") * CELL}" height="{ROW // 2}"'
                yield f'<rect x="{x}" y="{y + ROW // 2}" {half} fill="{ink}"/>'
            elif text.strip():
                # Braille, blocks and Chinese come from other fonts, so each gets its own place.
                places = [
                    x + cell_len(text[:at]) * CELL
                    for at in range(1 if text.isascii() else len(text))
                ]
                classes = " ".join(word[0] for word in ("bold", "underline") if word in words)
                look = f'fill="{ink}"' + (f' class="{classes}"' if classes else "")
                xs = " ".join(map(str, places))
                yield f'<text x="{xs}" y="{y + 15}" {look}>{escape(text)}</text>'
            x += length
