"""Other tools' worlds as scenario documents, each with its own dynamics kept."""

from collections.abc import Sequence
from typing import NamedTuple

from td_tui.files.disk import Document


class Imported(NamedTuple):
    """With an account of the source, in the source's own words."""

    document: Document
    used: Sequence[str] = ()
    assumed: Sequence[str] = ()
    ignored: Sequence[str] = ()
    unreachable: int = 0  # states that were left out
