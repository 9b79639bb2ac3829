"""Searches as students write them, correct and faulty, for testing `check --search`.

Each file in `styles` is a correct agent. Every other entry is a few edits of one of those files.
"""

from .bugs import BUGS
from .correct import CORRECT
from .entry import Entry

__all__ = ["BUGS", "CORRECT", "Entry"]
