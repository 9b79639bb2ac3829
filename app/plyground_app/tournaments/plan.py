"""Turns a tournament's settings into a checked plan, before anything is started."""

import contextlib
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from plyground_agents.spec.kinds import AgentSpec, ImageSpec, RemoteSpec
from plyground_app.events import notify, warn
from plyground_app.hosting.confinement import check_confinable
from plyground_app.hosting.settings import IsolationSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.inputs.game_inference import infer_game
from plyground_app.inputs.opening_files import read_openings
from plyground_app.marking.grade_sheet import SEARCH
from plyground_app.marking.grading import read_weights
from plyground_app.marking.joining import joined
from plyground_app.marking.margins import default_rounds
from plyground_app.marking.search_points import weighted_names
from plyground_app.marking.settings import MarkSettings, SearchCheckSettings
from plyground_app.marking.targets import read_targets
from plyground_app.marking.team_roster import read_class_roster
from plyground_app.submissions.finding import entry_rules
from plyground_app.submissions.intake import Intake, Student, unpack_submissions
from plyground_app.submissions.named import read_agent
from plyground_app.tournaments.names import entry_name, named_apart, refuse_namesakes
from plyground_app.tournaments.seeding import EarlierTournament, read_earlier
from plyground_app.tournaments.settings import ComparisonSettings, PlanSettings, RunSettings
from plyground_common.errors import Refusal
from plyground_common.wording import brief
from plyground_games import Game, load_game
from plyground_games.catalogue import GAMES
from plyground_server.fields import check_field, fitted_to
from plyground_server.identity import LOCAL_PREFIX, Version
from plyground_server.records import RankBy, Submission
from plyground_server.schedule.kinds import count_matches
from plyground_server.settings import (
    Capacity,
    Hypotheses,
    TournamentSettings,
    check_openings,
)


@dataclass(frozen=True)
class Plan:
    tournament: TournamentSettings
    agents: list[AgentSpec]  # Those that play, in the order of their seeds, references aside.
    students: list[Student]  # With those that do not play.
    references: list[AgentSpec]  # If there are any, the agents play only these.
    seed: str | None  # None for a secret one.
    capacity: Capacity
    isolation: IsolationSettings
    marking: MarkSettings
    checking: SearchCheckSettings
    weights: dict[str, float]
    targets: dict[str, float]
    has_default_rounds: bool  # True for a class whose rounds were worked out from the weights.
    field_from: EarlierTournament | None  # Set if nobody was named, and its field is taken.

    @property
    def submissions(self) -> list[Submission]:
        """Empty unless it is a class. A field that is taken from a class is a class too."""
        if self.field_from:
            return self.field_from.submissions
        return [student.submission for student in self.students]

    @property
    def submitted(self) -> list[AgentSpec]:
        names = {student.agent.name for student in self.students if student.agent}
        return [agent for agent in self.agents if agent.name in names]

    @property
    def named(self) -> list[AgentSpec]:
        """The agents that are not submitted in this run."""
        submitted = {agent.name for agent in self.submitted}
        return [agent for agent in self.agents if agent.name not in submitted]

    @property
    def everyone(self) -> list[AgentSpec]:
        return [*self.agents, *self.references]

    @property
    def matches(self) -> int:
        seats = load_game(self.tournament.game).traits.seats
        # The references have no versions yet. Only whether each is launched matters here.
        references = [
            Version(id, spec.name, "" if isinstance(spec, RemoteSpec) else LOCAL_PREFIX)
            for id, spec in enumerate(self.references)
        ]
        return count_matches(self.tournament, seats, len(self.agents), references or None)

    def roster(self) -> dict[str, str]:
        """The names in the class list, by id."""
        ids = {id for submission in self.submissions for id in submission.student_ids}
        ids |= {agent.name for agent in self.agents} - {s.student for s in self.submissions}
        path = self.marking.path("roster")
        if path:
            return read_class_roster(path, ids, self.submissions)
        return self.field_from.roster if self.field_from else {}


@contextlib.contextmanager
def planned(settings: RunSettings, db: str) -> Iterator[Plan]:
    """Yield a run's checked plan. The submissions stay unpacked until the block ends."""
    with _intake_of(settings) as intake:
        roster, teams = settings.path("roster"), settings.path("teams")
        students = joined(intake.by_export, roster, teams, settings.dropped)
        plan = plan_of(settings, students, db)
        plan.roster()  # A fault in the roster must show now, and not after hours of play.
        if plan.references or plan.submissions or plan.marking.asks_for_marks:
            plan.marking.check_paths()
        yield plan


@contextlib.contextmanager
def students_of(settings: RunSettings) -> Iterator[list[Student]]:
    """Yield the submissions as they were handed in, with no regard to a roster or teams."""
    with _intake_of(settings) as intake:
        yield intake.students


@contextlib.contextmanager
def _intake_of(settings: RunSettings) -> Iterator[Intake]:
    if "" in settings.submissions:
        raise Refusal("A path of the submissions is empty. Name a folder or a zip.")
    paths = [path for text in settings.submissions if (path := settings.path("submissions", text))]
    game = open_game(settings.game, settings.folder_of("game")) if settings.game else None
    rules = entry_rules(settings, game)
    with unpack_submissions(paths, rules, runs_here=not settings.is_isolated) as intake:
        if intake.skipped:
            skipped = brief(", ".join(intake.skipped), 300)
            notify(f"Skipped (no student id in the file name): {skipped}")
        for export in intake.single_student_exports:
            warn(
                f"{export} holds one student. If that student's folder or zip is really the whole "
                "class, give that as the submissions."
            )
        yield intake


def plan_of(settings: PlanSettings, students: Sequence[Student] = (), db: str = "") -> Plan:
    """`db` is read only if the settings name a tournament to seed from."""
    marking = settings.part(MarkSettings)
    agents, references = _entrants(settings)
    if not references:
        marking.check_without_references()
    earlier = read_earlier(db, settings.seeding) if settings.seeding else None
    if earlier:
        settings = settings.with_limits_of(earlier.settings)
    elif students and settings.top:
        raise Refusal("A class has no order of its own, so --top needs --seeding TOURNAMENT.")
    default_game = earlier.game if earlier else infer_game([*agents, *references])
    tournament = tournament_settings(settings, default_game)
    settings.check_for(tournament)
    game = load_game(tournament.game)
    taken = {agent.name for agent in [*agents, *references]}
    ids = {student.submission.student for student in students}
    students = [_admitted(student, game, taken, ids) for student in students]
    field_from = None if agents or students else earlier
    agents += [student.agent for student in students if student.agent]
    if earlier:
        agents = earlier.agents if field_from else earlier.in_order(agents)
    agents = agents[: tournament.top]
    tournament = fitted_to(tournament, len(agents))

    names = [reference.name for reference in references]
    checking = settings.part(SearchCheckSettings)
    if checking.search is not None:
        _check_search(checking, settings.part(IsolationSettings), game, names if students else [])
    weights = read_weights(marking.weights, weighted_names(names, checking.search))
    targets = read_targets(marking.targets, names, tournament.game, tournament.rank_by)
    has_default_rounds = bool(students and references) and "rounds" not in settings.given
    if has_default_rounds:
        rounds = default_rounds([weights.get(name, 1) for name in names], game.traits.seats)
        tournament = replace(tournament, rounds=rounds)
    plan = Plan(
        tournament=tournament,
        agents=agents,
        students=students,
        references=references,
        seed=settings.seed,
        capacity=settings.part(Capacity),
        isolation=settings.part(IsolationSettings),
        marking=marking,
        checking=checking,
        weights=weights,
        targets=targets,
        has_default_rounds=has_default_rounds,
        field_from=field_from,
    )
    _check(plan, game)
    return plan


def tournament_settings(settings: PlanSettings, default_game: str | None) -> TournamentSettings:
    """The settings to store, with the files of the game and of the openings read."""
    if settings.game is not None:
        rules = open_game(settings.game, settings.folder_of("game"))
    elif default_game:
        rules = load_game(default_game)
    else:
        raise Refusal(f"Name a game with --game. Choose from: {', '.join(GAMES)}.")
    stored = TournamentSettings.declarations()
    values = {name: getattr(settings, name) for name in settings.given if name in stored}
    values |= {"game": rules.spec, "open": settings.open}
    if isinstance(settings, ComparisonSettings):
        values |= {"test": settings.part(Hypotheses), "rounds": settings.rounds}
    if isinstance(settings.openings, str):
        book = settings.folder_of("openings") / settings.openings
        values["openings"] = read_openings(book, rules, settings.seed)
        return TournamentSettings.of(**values)
    tournament = TournamentSettings.of(**values)
    check_openings(tournament)
    return tournament


def _entrants(settings: PlanSettings) -> tuple[list[AgentSpec], list[AgentSpec]]:
    """The named agents and the references, each with a name of its own."""
    references = [read_agent(t, settings.folder_of("references")) for t in settings.references]
    agents = [read_agent(text, settings.folder_of("agents")) for text in settings.agents]
    if references:
        refuse_namesakes(agents)
    # References are named first, so that no agent can change their names, and so their seeds.
    named = named_apart([*references, *agents])
    return named[len(references) :], named[: len(references)]


def _admitted(student: Student, game: Game[Any], taken: Set[str], ids: Set[str]) -> Student:
    """Rename a student whose id is an agent's name, and refuse one who cannot play the game."""
    id = student.submission.student
    if id in taken:
        while id in taken or id in ids:
            id = f"{id} (student)"
        student = student.renamed(id)
    reason = student.agent and student.agent.refusal(game)
    return student.refused(f"The agent cannot play {game}: {reason}.") if reason else student


def _check_search(
    checking: SearchCheckSettings, isolation: IsolationSettings, game: Game[Any], names: list[str]
) -> None:
    """`names` are those of a class's references."""
    from plyground_agents.analysis.diagnosis.standards import read_standard
    from plyground_app.probing.asking import refuse_isolation

    if not names:
        raise Refusal(
            "In a run, --search gives points, so it needs --submissions and --reference. To check "
            "an agent with no marks, use `plyground check`."
        )
    refuse_isolation(isolation)
    read_standard(str(checking.search), game, checking.strict_ties)
    if SEARCH in names:
        raise Refusal(f"The weight {SEARCH} is for --search. Rename that reference: NAME=AGENT.")
    if "unaided" not in isolation.given:
        raise Refusal(
            "A student could pass --search by calling Plyground's own. Add --unaided, or in the "
            "TOML file, unaided = true. To allow that, write unaided = false."
        )


def _check(plan: Plan, game: Game[Any]) -> None:
    if plan.students and not plan.agents:
        first = plan.students[0].submission
        raise Refusal(f"No submission can be entered. As for {first.student}: {first.problem}")
    test, is_by_elo = plan.tournament.test, plan.tournament.rank_by is RankBy.ELO
    if test and test.normalized and not (is_by_elo and game.traits.seats == 2):
        raise Refusal(
            "Normalized Elo is for two seats, ranked by Elo. Leave out --normalized here."
        )
    names, references = list(map(entry_name, plan.agents)), list(map(entry_name, plan.references))
    check_field(plan.tournament, names, references)
    named = [*plan.references, *plan.named]
    for agent in named:
        if reason := agent.refusal(game):
            raise Refusal(f"{agent.name} cannot play {game}: {reason}.")
    for agent in plan.agents:
        check_confinable(agent, plan.isolation)
    has_containers = plan.isolation.is_isolated or any(isinstance(a, ImageSpec) for a in named)
    if has_containers and plan.capacity.ray:
        raise Refusal("Containers run on the referee's own machine, so they cannot go with --ray.")
