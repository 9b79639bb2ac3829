"""The mean utilities that earn full points, where a class is marked by utility."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from plyground_common.errors import Refusal, SpecError, unknown
from plyground_common.wording import brief, number
from plyground_games import load_game
from plyground_server.identity import normalized_name
from plyground_server.records import RankBy


class UtilityScale(NamedTuple):
    lowest: float  # The game's lowest utility, which earns nothing.
    targets: dict[str, float]  # By the reference's name.

    def share(self, reference: str, utility: float) -> float:
        """The share of the reference's points. It is above 1 for a utility above the target."""
        return (utility - self.lowest) / (self.targets[reference] - self.lowest or 1)


def utility_scale(game: str, references: Sequence[str], given: Mapping[str, float]) -> UtilityScale:
    """Where a game is not zero-sum, its highest utility may need an opponent that gives all away.

    So there the default target is the middle of the game's range.
    """
    traits = load_game(game).traits
    default = traits.max_utility if traits.zero_sum else traits.draw_utility
    return UtilityScale(traits.min_utility, {name: given.get(name, default) for name in references})


def read_targets(
    given: list[str] | dict[str, Any], references: Sequence[str], game: str, rank_by: RankBy | None
) -> dict[str, float]:
    """Read targets from texts like "grim=150", or from a TOML table. There may be none."""
    if not given:
        return {}
    if rank_by is not RankBy.UTILITY:
        raise Refusal("A target is a mean utility, so it needs --rank-by utility.")
    traits, targets = load_game(game).traits, {}
    for typed, value in named_values(given):
        utility = as_number(value)
        if not typed or not traits.min_utility < utility <= traits.max_utility:
            raise SpecError(
                f"Write a target as REFERENCE=UTILITY, above {number(traits.min_utility)} and at "
                f"most {number(traits.max_utility)}, not {brief(typed)}={brief(str(value))}."
            )
        if (name := normalized_name(typed.strip())) not in references:
            raise unknown("reference", name, references)
        if name in targets:
            raise SpecError(f"{name} is given two targets.")
        targets[name] = utility
    return targets


def named_values(given: list[str] | dict[str, Any]) -> list[tuple[str, Any]]:
    """Split each NAME=VALUE. The name may hold an = too, as in alphabeta:depth=4."""
    if isinstance(given, dict):
        return list(given.items())
    return [text.rpartition("=")[::2] for text in given]


def as_number(value: Any) -> float:
    """NaN, which lies in no range, if the value is not a number."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
