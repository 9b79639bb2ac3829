"""Evolves weights, and compares them with the hand-written ones."""

import json
import time
from collections.abc import Iterator

from benchmarks.commands import ask, scratch
from benchmarks.figures import Figure
from benchmarks.learning import claim

# For each game: the generations, and the Elo that its weights should gain.
_RUNS = {"othello": (60, 100), "checkers": (24, None)}


def measure() -> Iterator[Figure]:
    for game, (generations, gain) in _RUNS.items():
        with scratch() as folder:
            began = time.perf_counter()
            ask(folder, "evolve", "-g", game, "--generations", generations, "-o", "evolved.json")
            minutes = (time.perf_counter() - began) / 60
            yield Figure(f"Evolving {game}", f"{minutes:.1f} minutes", "15 at most", minutes <= 15)
            yield Figure(
                "Its weights", str(json.loads((folder / "evolved.json").read_text())["weights"])
            )
            yield claim(
                folder, game, "engine:depth=4,eval=evolved.json", "engine:depth=4", gain, rounds=400
            )
