"""The smallest Textual apps: an empty one, and one that changes one character for each key."""

import sys

from textual.app import App
from textual.widgets import Static


class OneCharacter(App):
    presses = 0

    def compose(self):
        yield Static("@")

    def on_key(self):
        self.presses += 1
        self.query_one(Static).update(str(self.presses % 10), layout=False)


(App if sys.argv[1:] == ["empty"] else OneCharacter)().run()
