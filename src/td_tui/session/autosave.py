"""Keeping the user's place as they work, on a thread of its own."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_state_path

from td_tui.files.disk import write_text
from td_tui.problems import BadInput, bad, located
from td_tui.session import walkthrough
from td_tui.session.desk import Desk

KEPT = 20
PAUSE = 0.15  # seconds between a change and its save, which lets the key be painted first


def folder() -> Path:
    return user_state_path("td-tui") / "places"


def saved_places() -> list[Path]:
    """Newest first."""
    dated = []
    with suppress(OSError):
        for path in folder().glob("*.json"):
            with suppress(OSError):  # another terminal may tidy it away
                dated.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def last_place() -> Path:
    if places := saved_places():
        return places[0]
    raise bad("nothing_to_resume")


class Autosave:
    """Each app has a file of its own, and writes it only once something has changed."""

    def __init__(self, first: Desk, failed: Callable[[BadInput], object]) -> None:
        self._path = folder() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{uuid4().hex[:8]}.json"
        self._desk, self._saved, self._failed = first, walkthrough.as_data(first), failed
        self._changed, self._writing = threading.Event(), threading.Lock()
        self._working: bool | None = None  # None until the first attempt
        threading.Thread(target=self._keep_saving, daemon=True).start()

    def note(self, desk: Desk) -> None:
        if desk is not self._desk:
            self._desk = desk
            self._changed.set()

    def _keep_saving(self) -> None:
        while self._changed.wait():
            time.sleep(PAUSE)
            self._changed.clear()
            began = time.process_time()
            self.save()
            time.sleep(
                min(10 * (time.process_time() - began), 5)
            )  # a huge scenario saves less often

    def save(self) -> None:
        with self._writing:
            desk = self._desk
            if (data := walkthrough.as_data(desk)) == self._saved:
                return
            try:
                if not self._working:
                    self._prepare()
                write_text(self._path, json.dumps(data, ensure_ascii=False), overwrite=True)
                self._saved, self._working = data, True
            except BadInput as error:
                if self._working is not False:  # said once, and again only after it has worked
                    self._failed(error)
                self._working = False

    def _prepare(self) -> None:
        with located(file=str(folder())):
            try:
                folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise bad("unwritable", reason=error.strerror) from None
        for old in saved_places()[KEPT:]:
            with suppress(BadInput, OSError):
                walkthrough.read_data(old)  # a damaged or newer file is left alone
                old.unlink()
