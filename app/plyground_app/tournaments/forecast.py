"""For a dry run: who would play, and the longest that it can take."""

import math
from dataclasses import dataclass

from plyground_agents.spec.kinds import RemoteSpec
from plyground_app.submissions.intake import Student, remarks_on
from plyground_app.tournaments.plan import Plan
from plyground_common.documents import Document, Table
from plyground_common.errors import Refusal
from plyground_common.wording import brief, count
from plyground_games import load_game
from plyground_server.settings import TournamentSettings, count_cores

_UNITS = [("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)]


@dataclass(frozen=True)
class StudentListing:
    """Which files became one student's agent."""

    id: str
    name: str
    late: bool
    files: tuple[str, ...]
    entry: str | None
    refusal: str | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Forecast:
    game: str
    agents: list[str]
    references: list[str]
    rounds: int
    matches: int
    concurrency: int
    longest_match_seconds: float
    longest_seconds: float
    students: list[StudentListing]


def forecast(plan: Plan) -> Forecast:
    if plan.tournament.open:
        raise Refusal("An open tournament has no set length.")
    concurrency, longest_match = _matches_at_once(plan), _longest_match(plan.tournament)
    return Forecast(
        game=plan.tournament.game,
        agents=[agent.name for agent in plan.agents],
        references=[reference.name for reference in plan.references],
        rounds=plan.tournament.rounds,
        matches=plan.matches,
        concurrency=concurrency,
        longest_match_seconds=round(longest_match, 3),
        longest_seconds=round(math.ceil(plan.matches / concurrency) * longest_match, 3),
        students=list(map(_listing, plan.students)),
    )


def forecast_document(plan: Plan, expected: Forecast) -> Document:
    field = ", ".join(expected.agents)
    if plan.students:
        yield Table(["Id", "Name", "Entry file", "Uploads"], list(map(_cells, expected.students)))
        yield from remarks_on(plan.students)
        field = count(len(expected.agents), "agent")
    against = f", each against {', '.join(expected.references)}" if expected.references else ""
    yield f"{brief(expected.game)}: {field}{against}."
    matches = count(expected.matches, "match", "matches")
    yield f"{matches} in {count(expected.rounds, 'round')}, {expected.concurrency} at a time."
    each = _in_words(expected.longest_match_seconds)
    yield f"At most {_in_words(expected.longest_seconds)}: a match may take up to {each}."


def _listing(student: Student) -> StudentListing:
    s = student.submission
    entry, refusal = s.entry or None, s.problem or None
    return StudentListing(s.student, s.name, s.is_late, student.files, entry, refusal, s.notes)


def _cells(student: StudentListing) -> list[str | None]:
    name = f"{student.name} (late)" if student.late else student.name
    entry = "-" if student.refusal else student.entry
    return [student.id, name, entry, brief(", ".join(student.files), 200)]


def _in_words(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return count(math.ceil(seconds / size), unit)


def _longest_match(settings: TournamentSettings) -> float:
    traits = load_game(settings.game).traits
    by_move = traits.max_moves * (settings.move_time or math.inf)
    # Seats that move at once each get an increment, and may spend it in different turns.
    increments = traits.max_moves * (traits.seats if traits.simultaneous else 1)
    by_match = traits.seats * (settings.match_time or math.inf) + increments * settings.increment
    return settings.startup_time + min(by_move, by_match)


def _matches_at_once(plan: Plan) -> int:
    """The fewest matches that there is sure to be room for."""
    if any(isinstance(spec, RemoteSpec) for spec in plan.everyone):
        return 1
    traits, capacity = load_game(plan.tournament.game).traits, plan.capacity
    concurrency = (capacity.concurrency or count_cores()) // capacity.cores_for(traits)
    # No pairing may get more than a round ahead, so one round is all that is sure to be playable.
    in_a_round = plan.matches // plan.tournament.rounds
    return max(1, min(concurrency, in_a_round, capacity.most_processes // traits.seats))
