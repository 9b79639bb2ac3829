"""Gathers a file's matches, one by one, into evidence for a fit."""

import math
import re
from array import array
from collections import Counter, defaultdict
from functools import cache

import numpy as np

from plyground_games import SpecError
from plyground_server.identity import Version, composed
from plyground_server.limits import VERSIONS_PER_FIT
from plyground_server.ratings.evidence import Evidence

_WORDS = {
    "win": 1.0,
    "won": 1.0,
    "draw": 0.5,
    "drawn": 0.5,
    "tie": 0.5,
    "=": 0.5,
    "loss": 0.0,
    "lost": 0.0,
}
_SCORE = re.compile(r"(?P<win>1([.,]0*)?)|(?P<loss>0([.,]0*)?)|(?P<draw>0?[.,]50*|½|1[/\u2044]2|=)")
_DASH = re.compile(r"[-\u2010-\u2015−:]")
_UNRATED = ("0-0", "*")
_LIKE_A_DATE = re.compile(r"\d+[./-]\d+[./-]\d+.*|\d+[-. ]+[^\W\d]{3,}.*|[^\W\d]{3,}[-. ]+\d+")


class Ledger:
    def __init__(self) -> None:
        self.players: dict[tuple[str, str], int] = {}  # By name and version.
        self.games: set[str] = set()
        self.unrated = 0
        self._as_typed: dict[tuple[str, str], int] = {}
        self._first, self._second = array("q"), array("q")
        self._score, self._mate_score = array("d"), array("d")
        self._unpaired: defaultdict[object, list[int]] = defaultdict(list)
        self._seen: set[int] = set()
        self._repeats: Counter[tuple[int, int]] = Counter()

    def player(self, name: str, version: str = "") -> int:
        if (number := self._as_typed.get((name, version))) is None:
            tidied = (composed(" ".join(name.split())), version.strip())
            if tidied[0] in ("", "?"):
                raise SpecError("a player has no name.")
            number = self.players.setdefault(tidied, len(self.players))
            self._as_typed[name, version] = number
            if number >= VERSIONS_PER_FIT:
                raise SpecError(f"there may be {VERSIONS_PER_FIT:,} players, and this is one more.")
        return number

    def add(
        self, first: int, second: int, result: str, round: object = None, moves: str = ""
    ) -> None:
        """Two matches of one `round`, with the seats swapped, are a pair."""
        if first == second:
            raise SpecError("both seats have the same name. Give each player its own.")
        if (score := score_of(result)) is None:
            self.unrated += 1
            return
        mate_score = math.nan
        if round and (waiting := self._unpaired.get((round, second, first))):
            mate = waiting.pop()
            mate_score, self._mate_score[mate] = self._score[mate], score
        elif round:
            self._unpaired[round, first, second].append(len(self._score))
        if moves:
            if (mark := hash((first, second, score, moves))) in self._seen:
                self._repeats[min(first, second), max(first, second)] += 1
            self._seen.add(mark)
        self._first.append(first)
        self._second.append(second)
        self._score.append(score)
        self._mate_score.append(mate_score)

    def evidence(self) -> tuple[list[Version], Evidence]:
        """The players in the order of their names, so that the file's order does not matter."""
        names = sorted(self.players)
        place = np.argsort([self.players[name] for name in names])
        return [Version(i, *name) for i, name in enumerate(names)], Evidence(
            len(names),
            first=place[np.asarray(self._first)],
            second=place[np.asarray(self._second)],
            score=np.asarray(self._score),
            mate_score=np.asarray(self._mate_score),
            count=np.ones(len(self._score)),
            repeats={(place[one], place[other]): n for (one, other), n in self._repeats.items()},
        )


@cache
def score_of(result: str) -> float | None:
    """The first seat's. None for a match that was not finished, or that both forfeited."""
    parts = _DASH.split(result.strip().lstrip("'").lower())
    text = "-".join(part.strip() for part in parts)
    if text in _UNRATED:
        return None
    if text in _WORDS:
        return _WORDS[text]
    found = [_SCORE.fullmatch(part) for part in text.split("-")]
    scores = [_WORDS[score.lastgroup or ""] for score in found if score]
    if len(scores) == len(found) and (len(scores) == 1 or (len(scores), sum(scores)) == (2, 1)):
        return scores[0]
    hint = " A spreadsheet may have made it a date." if _LIKE_A_DATE.fullmatch(text[:40]) else ""
    what = f"{result[:40]!r} is not a result" if text else "the result is missing"
    raise SpecError(f"{what}.{hint} Write 1-0, 0-1 or ½-½, or the first seat's score: 1, 0 or 0.5.")
