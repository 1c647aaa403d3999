"""Starting the app, and ending it cleanly however it ends."""

import asyncio
import gc
import os
import signal
import sys
import threading
import traceback
from typing import NoReturn

from td_tui.explain.complaints import complaints
from td_tui.explain.keys import Keys
from td_tui.explain.text import say
from td_tui.problems import BadInput
from td_tui.session.autosave import Autosave
from td_tui.session.desk import Desk
from td_tui.tui.app import TdApp

GRACE = 0.8  # seconds to restore a terminal that may have stopped reading
HUNG_UP = 129  # the status that a shell gives for SIGHUP


class Launched(TdApp):
    """The app as a process of its own."""

    autosave: Autosave | None = None

    def on_load(self) -> None:
        if os.name == "posix":
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self.stop, 128 + number)
        if not self.stage.is_guest:
            self.autosave = Autosave(self.stage.desk, self._saving_failed)
            self.stage.changed = self.autosave.note

    def on_ready(self) -> None:
        gc.freeze()  # all that start-up made is here to stay, and need not be scanned between keys
        gc.enable()

    def _saving_failed(self, error: BadInput) -> None:
        self.call_later(
            self.stage.tell, say("main.not_saving", reason=complaints(error)[0]), "warn"
        )

    def on_hung_up(self) -> None:
        self.stop(HUNG_UP)

    def stop(self, status: int) -> None:
        threading.Timer(GRACE, self.finish, [status]).start()
        self.exit(return_code=status)

    def finish(self, status: int) -> NoReturn:
        try:
            if self.autosave:
                self.autosave.save()
        finally:
            os._exit(status)  # without waiting for a compile or an experiment


def launch(desk: Desk, keys: Keys, theme: str, is_guest: bool) -> NoReturn:
    app = Launched(desk, keys, theme, is_guest)
    status = 1
    sys.setswitchinterval(0.001)  # so that keys are answered while another thread computes
    try:
        app.run()
        status = app.return_code or 0
        sys.stdout.flush()
    except OSError:  # the terminal has gone
        status = HUNG_UP
    except Exception:
        traceback.print_exc()
    app.finish(status)
