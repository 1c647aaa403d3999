"""The views of why TD works. Each topic holds its own figures, pages and keys."""

from td_tui.theory.bellman import BELLMAN
from td_tui.theory.bias import BIAS
from td_tui.theory.control import CONTROL
from td_tui.theory.convergence import CONVERGENCE
from td_tui.theory.family import FAMILY
from td_tui.theory.robbins import ROBBINS
from td_tui.theory.versus import VERSUS

TOPICS = (
    BELLMAN,
    ROBBINS,
    CONVERGENCE,
    BIAS,
    VERSUS,
    FAMILY,
    CONTROL,
)
PAGES = {page.name: page for topic in TOPICS for page in topic.pages}
TOPIC_OF = {page.name: topic for topic in TOPICS for page in topic.pages}
