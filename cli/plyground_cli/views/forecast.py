"""What a plan would play, and the longest that it can take."""

import math

from plyground_agents.spec.kinds import RemoteSpec
from plyground_cli.inputs.plan import Plan
from plyground_cli.output import Format, show, show_csv, show_json
from plyground_cli.views.intake import show_students, student_record
from plyground_games import load_game
from plyground_games.wording import brief, count
from plyground_server.errors import Refusal
from plyground_server.settings import Settings, count_cores

_UNITS = [("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)]


def show_forecast(plan: Plan, format: Format) -> None:
    if plan.settings.open:
        raise Refusal("An open tournament has no set length.")
    at_once, each = _matches_at_once(plan), _longest_match(plan.settings)
    longest = math.ceil(plan.matches / at_once) * each
    agents, references = ([spec.name for spec in specs] for specs in (plan.agents, plan.references))
    record = {
        "game": plan.settings.game,
        "agents": agents,
        "references": references,
        "rounds": plan.settings.rounds,
        "matches": plan.matches,
        "concurrency": at_once,
        "longest_match_seconds": round(each, 3),
        "longest_seconds": round(longest, 3),
    }
    students = list(map(student_record, plan.students))
    if format is Format.JSON:
        show_json(record | {"students": students})
    elif format is Format.CSV and students:
        show_csv(list(students[0]), students)
    elif format is Format.CSV:
        show_csv(list(record), [record])
    else:
        against = f", each against {', '.join(references)}" if references else ""
        if students:
            show_students(plan.students)
        field = count(len(agents), "agent") if students else ", ".join(agents)
        show(f"{brief(plan.settings.game)}: {field}{against}.")
        rounds = count(plan.settings.rounds, "round")
        show(f"{count(plan.matches, 'match', 'matches')} in {rounds}, {at_once} at a time.")
        show(f"At most {_in_words(longest)}: a match may take up to {_in_words(each)}.")


def _longest_match(settings: Settings) -> float:
    moves = load_game(settings.game).traits.max_moves
    by_move = moves * (settings.move_time or math.inf)
    by_match = 2 * (settings.match_time or math.inf) + moves * settings.increment
    return settings.startup_time + min(by_move, by_match)


def _matches_at_once(plan: Plan) -> int:
    """The fewest that there is sure to be room for."""
    if any(isinstance(spec, RemoteSpec) for spec in plan.everyone):
        return 1
    concurrency = plan.capacity.concurrency or count_cores()
    # No pairing may get more than a round ahead, so one round is all that is sure to be playable.
    a_round = plan.matches // plan.settings.rounds
    return max(1, min(concurrency, a_round, (plan.capacity.max_processes or 2 * concurrency) // 2))


def _in_words(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return count(math.ceil(seconds / size), unit)
