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
from plyground_server.records import ScheduleKind
from plyground_server.schedule.bracket import TIE_BREAKS, Bracket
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
    members: dict[str, str]  # For a team, its students' names by id.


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
    schedule: ScheduleKind
    time_budget: float | None  # Set if it may end the ladder. `matches` are then those sure to fit.
    tie_break_matches: int  # The most that a knockout may add. `longest_seconds` allows for them.


def forecast(plan: Plan) -> Forecast:
    if plan.tournament.open:
        raise Refusal("An open tournament has no set length.")
    concurrency, longest_match = _matches_at_once(plan), _longest_match(plan.tournament)
    steps, matches, budget = _steps(plan), plan.matches, plan.tournament.time_budget
    longest = sum(math.ceil(step / concurrency) for step in steps) * longest_match
    tie_breaks = sum(steps) - matches
    if budget and budget < longest:
        matches = math.ceil(budget / longest_match) * concurrency
        # The groups that were chosen in time still play: one in play, and one that waits for it.
        seats = load_game(plan.tournament.game).traits.seats
        longest = min(longest, budget + 2 * seats * longest_match)
    else:
        budget = None
    return Forecast(
        game=plan.tournament.game,
        agents=[agent.name for agent in plan.agents],
        references=[reference.name for reference in plan.references],
        rounds=plan.tournament.rounds,
        matches=matches,
        concurrency=concurrency,
        longest_match_seconds=round(longest_match, 3),
        longest_seconds=round(longest, 3),
        students=list(map(_listing, plan.students)),
        schedule=plan.tournament.schedule,
        time_budget=budget,
        tie_break_matches=tie_breaks,
    )


def forecast_document(plan: Plan, expected: Forecast) -> Document:
    field = ", ".join(expected.agents)
    if plan.students:
        yield Table(["Id", "Name", "Entry file", "Uploads"], list(map(_cells, expected.students)))
        yield from remarks_on(plan.students)
        if not (plan.tournament.top or plan.tournament.seeding):
            field = count(len(expected.agents), "agent")
    against = f", each against {', '.join(expected.references)}" if expected.references else ""
    yield f"{brief(expected.game)}: {field}{against}."
    yield f"{_describe_matches(expected)}, {expected.concurrency} at a time."
    each = in_words(expected.longest_match_seconds)
    if expected.time_budget:
        budget = in_words(expected.time_budget)
        yield f"It chooses no new match after {budget}. A match may take up to {each}."
    else:
        yield f"At most {in_words(expected.longest_seconds)}: a match may take up to {each}."
    if plan.checking.search:
        yield f"Then each new agent is held to {plan.checking.search}, which takes some seconds."


def _describe_matches(expected: Forecast) -> str:
    matches, rounds = count(expected.matches, "match", "matches"), count(expected.rounds, "round")
    match expected.schedule:
        case ScheduleKind.LADDER if expected.time_budget:
            return f"A ladder of {matches} if each takes its longest, and otherwise more"
        case ScheduleKind.LADDER:
            return f"A ladder of about {matches} in {rounds}"
        case ScheduleKind.SWISS:
            return f"{matches} in {count(expected.rounds, 'Swiss round')}"
        case ScheduleKind.KNOCKOUT:
            return (
                f"A knockout of {matches}, and up to {expected.tie_break_matches:,} in tie-breaks"
            )
    return f"{matches} in {rounds}"


def _steps(plan: Plan) -> list[int]:
    """The most matches in each part of the tournament, where a part waits for the one before."""
    rounds, seats = plan.tournament.rounds, load_game(plan.tournament.game).traits.seats
    if plan.tournament.schedule is ScheduleKind.SWISS:
        return [plan.matches // rounds] * rounds
    if plan.tournament.schedule is not ScheduleKind.KNOCKOUT:
        return [plan.matches]
    steps = []
    for stage in Bracket(range(1, len(plan.agents) + 1), seats, rounds).stages():
        rotation = seats * sum(tie.note != "bye" for tie in stage)
        steps += [rounds * rotation, *[rotation] * TIE_BREAKS]
    return steps


def _listing(student: Student) -> StudentListing:
    s = student.submission
    entry, refusal = s.entry or None, s.problem or None
    return StudentListing(
        s.student, s.name, s.is_late, student.files, entry, refusal, s.notes, s.members
    )


def _cells(student: StudentListing) -> list[str | None]:
    name = f"{student.name} (late)" if student.late else student.name
    entry = "-" if student.refusal else student.entry
    return [student.id, name, entry, brief(", ".join(student.files), 200)]


def in_words(seconds: float) -> str:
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
    if plan.tournament.schedule is ScheduleKind.KNOCKOUT:
        in_a_round = max(_steps(plan))
    return max(1, min(concurrency, in_a_round, capacity.most_processes // traits.seats))
