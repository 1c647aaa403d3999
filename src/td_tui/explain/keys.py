"""Which keys run which named actions."""

from collections.abc import Mapping, Sequence

from td_tui.explain.text import say

# Groups and order are those of the help screen. Key names are Textual's, or the character.
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "run": {
        "next": ("space", "pagedown"),
        "back": ("b", "pageup", "backspace"),
        "episode": ("e",),
        "play": ("p",),
        "faster": ("+", "="),
        "slower": ("-",),
        "forward": ("f",),
        "goto": ("g",),
        "cancel": ("c",),
        "restart": ("r",),
        "seed": ("n",),
    },
    "look": {
        "up": ("up",),
        "down": ("down",),
        "left": ("left",),
        "right": ("right",),
        "history": ("enter",),
        "table": ("v",),
        "focus": ("tab",),
        "sign": ("d",),
        "main": ("0", "escape"),
    },
    "theory": {
        "bellman": ("1",),
        "robbins": ("2",),
        "convergence": ("3",),
        "bias": ("4",),
        "versus": ("5",),
        "family": ("6",),
        "control": ("7",),
        "less": ("[",),
        "more": ("]",),
    },
    "change": {
        "settings": ("s",),
        "steering": ("m",),
        "stay": (".",),
        "scenarios": ("o",),
    },
    "app": {
        "theme": ("t",),
        "palette": (":", "ctrl+p"),
        "help": ("?",),
        "quit": ("q", "ctrl+c"),
    },
}
DEFAULT_KEYS = {action: keys for group in GROUPS.values() for action, keys in group.items()}
_LABELS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "pagedown": "PgDn", "pageup": "PgUp"}


class Keys:
    def __init__(self, rebound: Mapping[str, Sequence[str]] | None = None) -> None:
        rebound = rebound or {}
        taken = {key for keys in rebound.values() for key in keys}
        self.of = {
            action: tuple(rebound.get(action, [key for key in keys if key not in taken]))
            for action, keys in DEFAULT_KEYS.items()
        }
        self.actions = {key: action for action, keys in self.of.items() for key in keys}

    def labels(self, action: str) -> list[str]:
        return [
            say("keys.space") if key == "space" else _LABELS.get(key, key)
            for key in self.of[action]
        ]

    def label(self, action: str) -> str:
        return next(iter(self.labels(action)), "")
