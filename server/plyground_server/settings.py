"""What a tournament plays, checked once for every way of asking: flags, files and gRPC."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Self

import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from plyground_games import IllegalMove, load_game
from plyground_games.openings import opening_moves
from plyground_games.options import parse_duration, parse_size
from plyground_server import limits
from plyground_server.errors import Refusal
from plyground_server.identity import checked_name

DEFAULT_MOVE_SECONDS = 10.0
_LEAST_MEMORY = 16 * 2**20
_MOST_PROCESSES = 20_000


def _seconds(value: object) -> object:
    return parse_duration(value) if isinstance(value, str) else value


def _bytes(value: object) -> object:
    size = parse_size(value) if isinstance(value, str) else value
    if isinstance(size, int) and size < _LEAST_MEMORY:
        raise ValueError(f"memory must be at least 16MB, written with its unit, not {value!r}.")
    return size


Duration = Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=86_400, allow_inf_nan=False)]


class Checked(BaseModel):
    """A model whose errors read as one sentence."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Values that are None take their default."""
        try:
            return cls(**{key: value for key, value in values.items() if value is not None})
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            if problem["type"] == "value_error":
                raise Refusal(str(problem["ctx"]["error"])) from None
            key, message = problem["loc"][0], problem["msg"].removeprefix("Input ")
            if problem["type"] == "missing":
                raise Refusal(f"{key} is required.") from None
            raise Refusal(f"{key} {message}, not {problem['input']!r}.") from None


class Hypotheses(Checked):
    """Of a sequential test: is the difference `elo0` or less, or `elo1` or more?"""

    elo0: float = Field(default=0, ge=-400, le=400)
    elo1: float = Field(default=50, ge=-400, le=400)
    alpha: float = Field(default=0.05, ge=1e-6, le=0.25)  # How often `elo0` may pass for `elo1`.
    beta: float = Field(default=0.05, ge=1e-6, le=0.25)  # And the reverse.
    normalized: bool = False

    @property
    def stops(self) -> tuple[float, float]:
        """The logs of the likelihood ratios at which it ends.

        Wald's usual ones are a little nearer, and only approximate the error rates.
        """
        return math.log(self.beta), -math.log(self.alpha)

    @pydantic.model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError(
                f"elo1 must be above elo0, and {self.elo1:g} is not above {self.elo0:g}."
            )
        if self.normalized and max(-self.elo0, self.elo1) > 150:
            raise ValueError("In normalized Elo, elo0 and elo1 must lie within ±150.")
        return self


class Settings(Checked):
    name: str = ""
    game: str
    rounds: int = Field(default=5, ge=1, le=limits.ROUNDS)
    opening_plies: int = Field(default=0, ge=0, le=100)
    # In place of random ones. Each round takes the next, and after the last comes the first.
    openings: list[str] = Field(default=[], max_length=limits.OPENINGS)
    move_time: Annotated[Duration, Field(gt=0)] | None = None
    match_time: Annotated[Duration, Field(gt=0)] | None = None
    increment: Duration = 0.0
    startup_time: Annotated[Duration, Field(gt=0)] = 30.0
    cpu_time: Annotated[Duration, Field(gt=0)] | None = None
    memory: Annotated[int, BeforeValidator(_bytes), Field(le=2**50)] = 2 * 2**30
    open: bool = False
    test: Hypotheses | None = None  # Ends a gauntlet of one against one as soon as it can.

    @classmethod
    def stored(cls, values: dict[str, Any]) -> "Settings":
        """For a reader, who may not have the game's rules."""
        values = values | {"test": values["test"] and Hypotheses(**values["test"])}
        return cls.model_construct(**values)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _fill_in_what_depends_on_the_rest(cls, values: dict[str, Any]) -> dict[str, Any]:
        if isinstance(values.get("game"), str):
            game = load_game(values["game"])
            has_secrets = game.traits.hidden_information
            if has_secrets and (values.get("openings") or values.get("opening_plies")):
                raise ValueError(
                    f"{game} takes no openings: a round's matches share one, so "
                    "each match would give away the secrets of the next."
                )
            plies = 0 if has_secrets or values.get("openings") else game.opening_plies
            values = {"opening_plies": plies, **values, "game": game.spec}
        if values.get("match_time") is None:
            values = {"move_time": DEFAULT_MOVE_SECONDS, **values}
        return values

    @pydantic.field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        return name and checked_name(name, "A tournament's name")

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.increment and self.match_time is None:
            raise ValueError("An increment is added to a match time, so give one of those too.")
        if self.openings and self.opening_plies:
            raise ValueError("Give openings, or plies of random opening, but not both.")
        return self


def check_openings(settings: Settings) -> None:
    game = load_game(settings.game)
    for number, opening in enumerate(settings.openings, 1):
        limits.check_length("An opening", opening)
        try:
            opening_moves(game, opening)
        except IllegalMove as error:
            raise Refusal(f"Opening {number}: {error}") from None


def check_field(settings: Settings, names: Sequence[str], references: Sequence[str] = ()) -> None:
    limits.check_length(
        "A tournament", [*names, *references], limits.VERSIONS_PER_TOURNAMENT, "agents"
    )
    for name, count in Counter([*names, *references]).items():
        if count > 1:
            why = ", with the same code" if "@" in name else ""
            raise Refusal(f"{name!r} is entered twice{why}. Give one another name, with NAME=….")
    if settings.open:
        return
    if references and not names:
        raise Refusal("A gauntlet needs an agent to play its references. Name one with --agent.")
    if len(names) < 2 and not references:
        raise Refusal(f"A round robin needs at least two agents, not {len(names)}.")


class Capacity(Checked):
    """How much a referee plays at once. It has no bearing on a seeded tournament's matches."""

    concurrency: int | None = Field(default=None, ge=1, le=10_000)
    slots: int = Field(default=1, ge=1, le=limits.SLOTS)  # For each process that it starts.
    max_processes: int | None = Field(default=None, ge=2, le=_MOST_PROCESSES)
    ray: str | None = None  # The address of a cluster to start them on.

    @property
    def launched_matches(self) -> int:
        """One seat of a match thinks at a time, so the agents that we start get a core a match."""
        return self.concurrency or (_MOST_PROCESSES if self.ray else count_cores())

    @property
    def most_processes(self) -> int:
        """Some are kept between matches, since a start costs most of a second."""
        return self.max_processes or max(4 * self.launched_matches, 12)

    def check_for(self, settings: Settings) -> None:
        if settings.cpu_time and self.slots > 1:
            raise Refusal("A CPU time needs --slots 1: matches that share a process share its CPU.")


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
