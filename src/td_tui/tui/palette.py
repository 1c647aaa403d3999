"""What each style word looks like, in the dark and the light theme."""

from functools import cache

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

from td_tui.views.heat import SHADES

# Blue against orange stays apart for every common kind of colour blindness.
_COLOURS = {  # dark, light
    "paper": ("#12141a", "#fdfdfb"),
    "ink": ("#e6e8ee", "#16181d"),
    "dim": ("#9aa1b2", "#565c6b"),
    "rule": ("#434959", "#b9bdc8"),
    "accent": ("#7cc4ff", "#0a58b0"),
    "warn": ("#ffb07a", "#a83800"),
    "good": ("#6fe0c0", "#00694f"),
    "written": ("#ffd54a", "#8a5a00"),
    "read": ("#6fe0c0", "#00694f"),
    "below": ("#5b9bf0", "#2f6fd0"),
    "above": ("#f09a4a", "#c8620e"),
    "series0": ("#7cc4ff", "#0a58b0"),
    "series1": ("#ff9ec4", "#b0246a"),
    "series2": ("#ffd54a", "#8a5a00"),
    "series3": ("#6fe0c0", "#00694f"),
    "series4": ("#ffb07a", "#a83800"),
    "series5": ("#c3adff", "#5f3dc4"),
}
_GROUNDS = {
    "bar": ("#252a36", "#e4e7ee"),
    "spotlight": ("#3a3a22", "#fff1b8"),
    "floor0": ("#232733", "#e9ebf0"),
    "floor1": ("#2b303e", "#dde0e8"),
    "trodden": ("#4a4730", "#f7e9b0"),
    "forbidden": ("#84451c", "#f5b682"),
    "target": ("#1d6a86", "#8fd3ec"),
    "wall": ("#4c5262", "#9da3b2"),
    "cold": ("#2563c9", "#6ea8f5"),
    "hot": ("#b4560f", "#f5a04e"),
    "neutral": ("#232733", "#eef0f4"),
}
_TAGS = {
    "written_tag": "#ffd54a",
    "read_tag": "#6fe0c0",
    "selected_tag": "#c9cfdd",
    "agent": "#ffd54a",
}


def textual_theme(name: str) -> Theme:
    light = name == "light"
    colours = {key: pair[light] for key, pair in (_COLOURS | _GROUNDS).items()}
    return Theme(
        name=name,
        dark=not light,
        primary=colours["accent"],
        accent=colours["written"],
        warning=colours["warn"],
        error=colours["warn"],
        foreground=colours["ink"],
        background=colours["paper"],
        surface=colours["floor0"],
        panel=colours["bar"],
    )


@cache
def style_of(words: str, theme: str) -> Style:
    light = theme == "light"
    ink, paper = _COLOURS["ink"][light], _COLOURS["paper"][light]
    said = words.split()
    for word in said:
        if word in _COLOURS:
            ink = _COLOURS[word][light]
        elif word in _GROUNDS:
            paper = _GROUNDS[word][light]
        elif word in _TAGS:
            ink, paper = "#12141a", _TAGS[word]
        elif word.startswith("heat"):
            shade = int(word.removeprefix("heat"))
            end = _GROUNDS["cold" if shade < 0 else "hot"][light]
            paper = _blend(_GROUNDS["neutral"][light], end, (abs(shade) / SHADES) ** 0.9)
        elif word == "faint":
            ink = _blend(ink, paper, 0.36)
        elif word == "void":
            ink = _COLOURS["rule"][light]
    bold = "bold" in said or any(word in _TAGS for word in said)
    return Style(color=ink, bgcolor=paper, bold=bold or None, underline="underline" in said or None)


def _blend(first: str, second: str, part: float) -> str:
    return Color.parse(first).blend(Color.parse(second), part).hex6
