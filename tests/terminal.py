"""A program in a real pty, with an emulated screen. The benchmarks use it too."""

import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

import pyte

TD_TUI = shutil.which("td-tui", path=Path(sys.executable).parent)
UP, DOWN, RIGHT, LEFT, PAGE_UP, PAGE_DOWN = (
    f"\x1b[{code}" for code in ("A", "B", "C", "D", "5~", "6~")
)
QUERY = b"\x1b[6n"
# Makes the pty its controlling terminal, as a login does, and then becomes the program.
_LOGIN = 'exec <>"$0"; exec "$@"'


class Terminal:
    """`rate` limits how many bytes a second are read. In `env`, None removes a variable.

    A pty that is not `controlling` sends no SIGHUP when it closes.
    """

    def __init__(self, command, size=(80, 24), env=None, answers=True, rate=None, controlling=True):
        self.screen = pyte.Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        self.answers, self.rate, self.output, self._drawn = answers, rate, b"", 0
        self.fd, slave = pty.openpty()
        self.resize(size)
        self.modes = termios.tcgetattr(self.fd)
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        unset = dict.fromkeys(("COLUMNS", "LINES", "LC_ALL", "NO_COLOR"))
        variables = {**os.environ, **unset, **usual, **(env or {})}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [*["sh", "-c", _LOGIN, os.ttyname(slave)] * controlling, *map(str, command)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={name: value for name, value in variables.items() if value is not None},
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        self.process.kill()
        self.process.wait()

    def hang_up(self):
        if self.fd is not None:
            os.close(self.fd)
        self.fd = None

    def resize(self, size):
        self.screen.resize(size[1], size[0])
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))

    def send(self, keys):
        os.write(self.fd, keys if isinstance(keys, bytes) else keys.encode())

    def read(self, wait):
        """One read, of whatever comes within `wait` seconds."""
        data = b""
        if select.select([self.fd], [], [], wait)[0]:
            with suppress(OSError):
                data = os.read(self.fd, self.rate // 50 if self.rate else 1 << 16)
        if self.rate:
            time.sleep(len(data) / self.rate)
        queries = (self.output[1 - len(QUERY) :] + data).count(QUERY)
        self.output += data
        if self.answers and queries:
            self.send("\x1b[1;1R" * queries)
        return data

    def read_for(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def text(self):
        self.stream.feed(self.output[self._drawn :])
        self._drawn = len(self.output)
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def wait_for(self, text, limit=90):
        end = time.perf_counter() + limit
        while text not in self.text():
            assert time.perf_counter() < end, f"{text!r} never appeared on:\n{self.text()}"
            self.read(0.05)

    def press(self, keys, until):
        self.send(keys)
        self.wait_for(until)

    def status(self, limit=30):
        """The exit status, once the program has ended."""
        end = time.perf_counter() + limit
        while self.process.poll() is None:
            assert time.perf_counter() < end, "the program is still running"
            if self.fd is None or not self.read(0.02):
                time.sleep(0.005)
        while self.fd is not None and self.read(0):
            pass
        return self.process.returncode

    @property
    def is_restored(self):
        left_the_app = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        shows_cursor = self.output.rfind(b"\x1b[?25h") > self.output.rfind(b"\x1b[?25l")
        return left_the_app and shows_cursor and termios.tcgetattr(self.fd) == self.modes
