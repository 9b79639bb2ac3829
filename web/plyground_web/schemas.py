"""What the API takes and gives. The pages are drawn from the same."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.reviewing import Grade
from plyground_games.outcomes import Reason, Result
from plyground_server.records import State
from plyground_web import limits

T = TypeVar("T")

Seat = Literal["first", "second"]
Text = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]


class Page(BaseModel, Generic[T]):
    items: list[T]
    page: int = Field(description="From 1.")
    pages: int
    total: int = Field(description="Of the items on all pages.")


class Tournament(BaseModel):
    id: int
    name: str
    game: str
    state: State
    open: bool
    rounds: int
    matches_played: int
    matches_scheduled: int
    void_attempts: int
    agents: list[str]
    references: list[str]


class Player(BaseModel):
    """One version of an agent."""

    id: int = Field(description="The version's. It is 0 among live matches, and in a person's.")
    name: str = Field(description="The agent's, with @VERSION if it has several in the tournament.")
    agent: str
    version: str


class Record(BaseModel):
    wins: int
    draws: int
    losses: int
    score: float | None = Field(description="The share of the points, from 0 to 1.")


class Standing(Player, Record):
    place: int = Field(description="From 1, within its group.")
    elo: float
    elo_low: float
    elo_high: float
    bound: Literal["at_least", "at_most"] | None = Field(description="Set with all points or none.")
    group: int = Field(description="Ratings can be compared only within one. 0 if it has none.")
    tier: int = Field(description="Between two tiers of a group, every match went one way.")
    reference: bool
    retired: bool
    superiority: float | None = Field(description="How likely it is stronger than the next.")
    mean_utility: float | None = None


class Leaderboard(Page[Standing]):
    matches: int
    first_move_advantage: float
    notes: list[str]


class CrossTable(BaseModel):
    """A block of it, in the leaderboard's order."""

    rows: Page[Standing]
    columns: Page[Standing]
    cells: list[list[Record | None]] = Field(description="Each row's record against each column.")


class Trend(Player):
    elo: dict[int, float] = Field(description="By round, leaving out those where it was a bound.")


class Opponent(Player, Record):
    """With the record against it."""


class TimeUse(BaseModel):
    matches: int = Field(description="How many of its latest matches these figures cover.")
    moves: int
    mean_seconds: float | None
    slowest_move_seconds: float | None
    allowed_seconds: float | None = Field(description="For one move.")
    mean_cpu_seconds: float | None = Field(description="For one match.")
    peak_memory_bytes: int | None


class VersionEntry(BaseModel):
    id: int
    version: str
    tournament: int
    game: str


class AgentReport(BaseModel):
    standing: Standing
    opponents: list[Opponent]
    forfeits: dict[Reason, int]
    time: TimeUse
    versions: list[VersionEntry] = Field(description="The agent's latest entries in tournaments.")


class MatchSummary(BaseModel):
    id: int
    tournament: int
    round: int
    game: str
    first: Player
    second: Player
    result: Result | None = Field(description="Null while it is in play.")
    reason: Reason | None
    detail: str
    plies: int


class LiveMatch(BaseModel):
    id: int
    tournament: int
    round: int
    first: Player
    second: Player


class PlayedMove(BaseModel):
    text: str
    seat: Seat | None = Field(description="Null for chance.")
    seconds: float
    value: float | None = Field(description="The utility that the mover said it expected.")
    depth: int
    nodes: int


class Frame(BaseModel):
    """A position, with what it takes to draw it."""

    mover: Seat | Literal["chance", "nobody"]
    rows: list[str] | None = Field(None, description="Of a board, from the top down.")
    state: str | None = None
    view: str | None = None
    legal: list[str] | None = Field(None, description="Set where there is no board.")


class Clocks(BaseModel):
    """In seconds. 0 stands for no limit."""

    move: float = 0
    match: float = 0
    increment: float = 0
    thinking: float = Field(0, description="How long the mover of a live match has thought.")


class Replay(MatchSummary):
    opening_plies: int
    moves: list[PlayedMove] = Field(description="Empty while any of them is hidden.")
    frames: list[Frame] = Field(description="The start, and the position after each move.")
    utilities: tuple[float, float] | None
    parameters: dict[str, object] = Field(description="The game's.")
    utility_range: tuple[float, float]
    zero_sum: bool
    clocks: Clocks


class GradedMove(BaseModel):
    ply: int
    grade: Grade
    best_move: str
    loss: float
    exact: bool


class Review(BaseModel):
    search: str
    turning_point: int | None = Field(description="The ply at which the result turned.")
    moves: list[GradedMove]


class Challenge(BaseModel):
    game: Text = "connect4"
    opponent: Text = Field("alphabeta", description="The kind of a built-in agent.")
    time: Literal["", "100ms", "1s"] = Field("", description="Empty for its usual 2,000 nodes.")
    seat: Seat = Field("first", description="The person's.")


class Choice(BaseModel):
    ply: int = Field(description="The match's plies so far, so that a move is never made twice.")
    move: Text


class Exhibition(BaseModel):
    """A person's unrated match."""

    key: str = Field(description="Whoever has it can move.")
    seat: Seat
    legal: list[str] = Field(description="Empty unless it is the person's turn.")
    match: Replay


class Search(BaseModel):
    model_config = ConfigDict(frozen=True)

    game: Text = "tree"
    tree: Text = Field("", description="The notation, if the game is `tree`.")
    position: Text = Field("", description="A state to start from.")
    moves: Text = Field("", description="Played from the start, or from the position.")
    algorithm: Literal["alphabeta", "minimax", "expectimax", "maxn"] = "alphabeta"
    order: Order = Order.GIVEN
    depth: Annotated[
        Annotated[int, Field(ge=1, le=20)] | None, BeforeValidator(lambda text: text or None)
    ] = Field(None, description="By default, as deep as is easy to see.")
    symmetry: bool = False


class Exploration(BaseModel):
    title: str
    summary: str
    notes: list[str]
    steps: list[str]
    svg: str = Field(description="A part shows from the step in data-from, until data-until.")
    game: str
    parameters: dict[str, object]
    frame: Frame
    legal: list[str]
    moves: list[str]
