"""How long work reports on itself, and is stopped."""

from collections.abc import Callable

Progress = Callable[[float], None]  # told the fraction done; may raise to cancel


def quietly(fraction: float) -> None:
    """Progress that nobody watches."""


class Cancelled(Exception):
    """Raised from a Progress to stop the work that reports to it."""
