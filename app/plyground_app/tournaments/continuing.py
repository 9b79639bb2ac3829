"""Decides whether a class's run goes on with an earlier tournament, and refuses where in doubt."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy.orm import Session

from plyground_agents.bundles.adapter_files import adapter_in
from plyground_agents.spec.kinds import PythonSpec
from plyground_app.events import Notice
from plyground_app.hosting.settings import IsolationSettings
from plyground_app.marking.appeals.later_runs import corrected_hashes, has_lasting_appeals
from plyground_app.marking.margins import default_rounds
from plyground_app.marking.search_points import weighted_names
from plyground_app.tournaments.plan import Plan
from plyground_common.errors import Refusal
from plyground_common.wording import brief
from plyground_server.identity import Version
from plyground_server.records import RankBy, ScheduleKind, State, Submission
from plyground_server.schedule.seeds import Seed, Seeding
from plyground_server.settings import TournamentSettings
from plyground_server.store import classes, tournaments
from plyground_server.store.models import TournamentRow


def continuation(
    session: Session,
    plan: Plan,
    hashes: Mapping[str, str],
    continues: int | None,
    agents: Sequence[Version] = (),
) -> tuple[int, list[Notice]]:
    """Return the id of the tournament to go on with, or 0 for a new one, and notices about it.

    `hashes` has the hash of each agent's code, by the agent's name. `continues` is the
    tournament that the user named, if any. `agents` are the plan's versions, except in a dry run.
    """
    earlier = classes.class_tournaments(session)
    if continues:
        earlier = [row for row in earlier if row.id == continues]
        if not earlier:
            raise Refusal(f"There is no class's tournament {continues} to go on with.")
    if not earlier:
        return 0, []

    def differences(row: TournamentRow) -> str:
        in_settings = _differences(session, plan, row, was_named=bool(continues))
        return in_settings or _change_of_fixed_field(session, plan, row, hashes, agents)

    row = next((row for row in earlier if not differences(row)), None)
    last = next((each for each in earlier if each.settings["name"] == plan.tournament.name), row)
    marks_afresh = last is not row and plan.references and not continues
    if last and marks_afresh and has_lasting_appeals(session, last.id):
        raise Refusal(
            f"Tournament {last.id} differs in {differences(last)}, so its appeals would not count "
            "in this run. If that is a slip, undo it. If this is another assignment, or everyone "
            "is to be marked afresh, give a new --name, and make any appeals again. To list them: "
            f"plyground appeal --tournament {last.id}"
        )
    if row is None:
        differs = f"Tournament {earlier[0].id} differs in {differences(earlier[0])}"
        if continues:
            raise Refusal(f"{differs}, so this run cannot go on with it.")
        if earlier[0].id == plan.tournament.seeding:
            return 0, []
        return 0, [Notice(f"{differs}, so everyone plays afresh.")]

    _check_options(session, plan, row, was_named=bool(continues))
    changes = _Changes(session, plan, row.id, corrected_hashes(session, row.id, hashes))
    if not continues:
        changes.refuse_if_in_doubt()
    return row.id, list(changes.notices())


def _check_options(session: Session, plan: Plan, row: TournamentRow, *, was_named: bool) -> None:
    """Refuse to go on with a tournament if the run lacks an option that it needs."""
    if row.seeding != Seeding.SHARED and not was_named:
        raise Refusal(
            f"Tournament {row.id} was begun by Plyground 0.1.0, where the same code can get "
            f"different marks. Should this go on with it? Add --tournament {row.id}. Or should "
            "everyone be marked afresh, with the same luck? Give a new --name."
        )
    # An option that was merely forgotten must not change marks, or run code unconfined.
    forgotten = sorted(classes.options_of(session, row.id) - _options_of(plan.isolation))
    if _stored_adapter(session, row.id) and not _adapter_of(plan):
        forgotten.append("--adapter")
    if row.search and not plan.checking.search:
        forgotten.append("--search")
    if row.has_strict_ties and "strict_ties" not in plan.checking.given:
        forgotten.append("--strict-ties")
    if forgotten and not plan.field_from:  # Stored versions keep their options.
        raise Refusal(
            f"Tournament {row.id} was run with {forgotten[0]}. Give it again, or a new --name."
        )
    names = weighted_names([reference.name for reference in plan.references], plan.checking.search)
    if row.weights and not plan.weights and row.weights.keys() != set(names):
        raise Refusal(
            f"Tournament {row.id} has weights for {_listed(row.weights)}, and the parts of its "
            f"marks have changed. Give each of them a --weight: {_listed(names)}."
        )


def _differences(session: Session, plan: Plan, row: TournamentRow, *, was_named: bool) -> str:
    """List what keeps the tournament's matches from counting for the plan. Empty if nothing."""
    stored = TournamentSettings.from_stored(row.settings)
    keys = tournaments.differing_settings(stored, plan.tournament)
    if plan.targets and stored.rank_by is RankBy.ELO and "rank_by" not in keys:
        keys.append("rank_by")
    # The default rounds depend on the weights, but new weights must not make the class play afresh.
    if plan.has_default_rounds and "rounds" in keys:
        least_default = default_rounds([1] * len(plan.references), row.seats)
        if was_named or stored.rounds >= least_default:
            keys.remove("rounds")
    wordings = {"game": "the game's rules", "rounds": f"rounds (it has {stored.rounds:,})"}
    wordings["rank_by"] = f"its ranking (by {stored.rank_by}; `report --rank-by` needs no play)"
    names = [wordings.get(key, key) for key in keys]
    if plan.seed is not None and Seed.from_text(plan.seed).secret != row.seed:
        names.append("its seed")
    if bool(plan.references) != any(e.is_reference for e in tournaments.entries(session, row.id)):
        names.append("having references")
    return ", ".join(names)


def _change_of_fixed_field(
    session: Session,
    plan: Plan,
    row: TournamentRow,
    hashes: Mapping[str, str],
    agents: Sequence[Version],
) -> str:
    """Say that the field differs, if the tournament can take no other. Otherwise empty."""
    schedule = plan.tournament.schedule
    has_no_time = plan.tournament.time_budget and row.state == State.FINISHED
    if not (schedule.has_stages or has_no_time):
        return ""
    entries = tournaments.entries(session, row.id)
    versions = {e.version.id: e.version for e in entries if schedule.has_stages or not e.retired}
    field = [versions[id] for id in tournaments.ids_by_seed(session, row.id) if id in versions]
    arranged = list if schedule is ScheduleKind.KNOCKOUT else sorted
    has_same_names = arranged(v.agent for v in field) == arranged(a.name for a in plan.agents)
    has_same_code = all(hashes.get(v.agent, v.code_hash) == v.code_hash for v in field)
    if has_same_names and has_same_code and all(agent.id in versions for agent in agents):
        return ""
    why = "its time budget is spent" if has_no_time else f"a {schedule} tournament's are fixed"
    return f"its agents or their code ({why})"


class _Changes:
    """How the plan's students and code differ from a tournament's."""

    def __init__(self, session: Session, plan: Plan, id: int, hashes: Mapping[str, str]) -> None:
        self._plan, self._id = plan, id
        entries = tournaments.entries(session, id)
        present = {e.version.agent: e.version.code_hash for e in entries if not e.retired}
        # Each agent's code hashes, oldest first. The same code may have been run in several ways.
        history: defaultdict[str, list[str]] = defaultdict(list)
        for version in (entry.version for entry in entries):
            if version.code_hash not in history[version.agent]:
                history[version.agent].append(version.code_hash)

        self._students = {student.name for student in plan.submitted}
        # These four hold agents' names. Returning code has played before, but is not in play now.
        self._new = [name for name, hash in hashes.items() if hash not in history[name]]
        self._resubmitted = [name for name in self._new if history[name]]
        self._returning = [
            name
            for name, hash in hashes.items()
            if hash in history[name] and hash != present.get(name)
        ]
        self._reverted = [
            name
            for name in self._returning
            if name in self._students and hashes[name] != history[name][-1]
        ]
        self._has_new_adapter = _stored_adapter(session, id) != _adapter_of(plan)
        self._enrolled = classes.submissions_of(session, id)
        # A submission takes its team's name once teams are given, and is not missing for that.
        named = {name for submission in plan.submissions for name in _names_of(submission)}
        self._missing = sorted(s.student for s in self._enrolled if named.isdisjoint(_names_of(s)))

    def refuse_if_in_doubt(self) -> None:
        id, new = self._id, self._students.intersection(self._new)
        if 2 * len(self._missing) > len(self._enrolled):
            raise Refusal(
                f"{len(self._missing)} of tournament {id}'s {len(self._enrolled)} students are not "
                "among these. Give their export too, as in --submissions export.zip late; or for "
                "another class, a new --name."
            )
        if self._reverted:
            raise Refusal(
                f"This would bring back code that was replaced, for {_listed(self._reverted)}. Was "
                "a resubmission left out? Add it at the end of --submissions. Or should the older "
                f"code count again? Add --tournament {id}."
            )
        is_mostly_new = 2 * len(new) > len(self._students) and new.intersection(self._resubmitted)
        if is_mostly_new and not self._plan.tournament.name:
            raise Refusal(
                f"Tournament {id} has the same settings, and the code of {len(new)} of these "
                f"{len(self._students)} students is new to it. Is this another assignment? Give it "
                f"a --name. Or are these resubmissions? Add --tournament {id}."
            )

    def notices(self) -> Iterator[Notice]:
        yield Notice(f"This run goes on with tournament {self._id}, and plays only what is new.")
        yield Notice(f"New code from {_listed(self._new)}." if self._new else "No code is new.")
        if self._has_new_adapter and self._students:
            yield Notice("The adapter has changed, so every submission plays with the new one.")
        if self._returning:
            yield Notice(f"Code from an earlier run counts again for {_listed(self._returning)}.")
        if self._missing:
            missing = f"no longer in the submissions, and so not marked: {_listed(self._missing)}."
            yield Notice(missing, is_warning=True)


def _adapter_of(plan: Plan) -> str:
    """The part of a label that names the adapter of the plan's submissions. Empty if none."""
    adapters = (agent.adapter for agent in plan.submitted if isinstance(agent, PythonSpec))
    return next((adapter.label for adapter in adapters if adapter), "")


def _stored_adapter(session: Session, id: int) -> str:
    """The same as `_adapter_of`, for the submissions that play in a tournament now."""
    students = {submission.student for submission in classes.submissions_of(session, id)}
    active = (entry.version for entry in tournaments.entries(session, id) if not entry.retired)
    labels = (adapter_in(version.label) for version in active if version.agent in students)
    return next(filter(None, labels), "")


def _names_of(submission: Submission) -> set[str]:
    return {submission.student, submission.platform_file, *submission.student_ids} - {""}


def _options_of(isolation: IsolationSettings) -> set[str]:
    """The options that were given, among those that bear on results."""
    flags = {"--unaided": isolation.unaided, "--isolate": isolation.is_isolated}
    given = {flag for flag, is_given in flags.items() if is_given}
    return given | {f"--env {name}" for name in [*isolation.variables, *isolation.passed_names]}


def _listed(names: Collection[str]) -> str:
    return brief(", ".join(names), 200)
