"""Collects the matches that are read from files, in the form that ratings are fitted to."""

import re
from array import array
from collections import Counter, defaultdict
from functools import cache

import numpy as np

from plyground_common.errors import SpecError
from plyground_server.identity import Version, normalized_name
from plyground_server.limits import VERSIONS_PER_FIT
from plyground_server.ratings.evidence import Evidence, evidence_of_duels

_WORDS = {"win": 1, "won": 1, "draw": 0.5, "drawn": 0.5, "tie": 0.5, "loss": 0, "lost": 0}
_SCORE = re.compile(r"(?P<win>1([.,]0*)?)|(?P<loss>0([.,]0*)?)|(?P<draw>0?[.,]50*|½|1[/\u2044]2|=)")
_DASH = re.compile(r"[-\u2010-\u2015−:]")
_UNRATED = ("0-0", "*")
_LIKE_A_DATE = re.compile(r"\d+[./-]\d+[./-]\d+.*|\d+[-. ]+[^\W\d]{3,}.*|[^\W\d]{3,}[-. ]+\d+")


class ResultCollector:
    def __init__(self) -> None:
        self.players: dict[tuple[str, str], int] = {}  # Their numbers, by name and version.
        self.games: set[str] = set()
        self.unrated = 0  # The number of matches with no result.
        self._as_typed: dict[tuple[str, str], int] = {}  # A cache of `player`.
        # Each array has an item for each match. The two matches of a pair have one pair number.
        self._first, self._second, self._pair = array("q"), array("q"), array("q")
        self._score = array("d")
        self._pairs = 0
        self._unpaired: defaultdict[object, list[int]] = defaultdict(list)
        self._fingerprints: set[int] = set()
        self._repeats: Counter[tuple[int, int]] = Counter()

    def player(self, name: str, version: str = "") -> int:
        """Return the player's number, and add the player if it is new."""
        if (number := self._as_typed.get((name, version))) is None:
            tidied = (normalized_name(" ".join(name.split())), version.strip())
            if tidied[0] in ("", "?"):
                raise SpecError("a player has no name.")
            number = self.players.setdefault(tidied, len(self.players))
            self._as_typed[name, version] = number
            if number >= VERSIONS_PER_FIT:
                raise SpecError(f"there are over {VERSIONS_PER_FIT:,} players, which is the limit.")
        return number

    def add(
        self, first: int, second: int, result: str, round: object = None, moves: str = ""
    ) -> None:
        """Add a match. Two matches of one `round`, with the seats swapped, form a pair."""
        if first == second:
            raise SpecError("both seats have the same name. Give each player its own.")
        if (score := score_of(result)) is None:
            self.unrated += 1
            return
        if waiting := self._unpaired.get((round, second, first)):
            pair = waiting.pop()
        else:
            pair, self._pairs = self._pairs, self._pairs + 1
            if round:
                self._unpaired[round, first, second].append(pair)
        if moves:
            fingerprint = hash((first, second, score, moves))
            if fingerprint in self._fingerprints:
                self._repeats[min(first, second), max(first, second)] += 1
            self._fingerprints.add(fingerprint)
        self._first.append(first)
        self._second.append(second)
        self._score.append(score)
        self._pair.append(pair)

    def evidence(self) -> tuple[list[Version], Evidence]:
        """The players and their results. Players are sorted, so the file's order has no effect."""
        names = sorted(self.players)
        rank = np.argsort([self.players[name] for name in names])  # By a player's number.
        evidence = evidence_of_duels(
            len(names),
            seated=rank[np.column_stack([self._first, self._second])],
            score=np.asarray(self._score),
            pair=np.asarray(self._pair),
            repeats={(rank[one], rank[other]): n for (one, other), n in self._repeats.items()},
        )
        return [Version(i, *name) for i, name in enumerate(names)], evidence


@cache
def score_of(result: str) -> float | None:
    """The first seat's score. None for a match that was not finished, or that both forfeited."""
    parts = _DASH.split(result.strip().lstrip("'").lower())
    text = "-".join(part.strip() for part in parts)
    if text in _UNRATED:
        return None
    if text in _WORDS:
        return _WORDS[text]
    found = [_SCORE.fullmatch(part) for part in text.split("-")]
    scores = [_WORDS[score.lastgroup or ""] for score in found if score]
    is_one_result = len(scores) == 1 or (len(scores) == 2 and sum(scores) == 1)
    if all(found) and is_one_result:
        return scores[0]
    hint = " A spreadsheet may have made it a date." if _LIKE_A_DATE.fullmatch(text[:40]) else ""
    what = f"{result[:40]!r} is not a result" if text else "the result is missing"
    raise SpecError(f"{what}.{hint} Write 1-0, 0-1 or ½-½, or the first seat's score: 1, 0 or 0.5.")
