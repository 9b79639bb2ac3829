"""Copies what marking needs of a course: its settings, rules, adapter and references."""

import os
import secrets
import shutil
from pathlib import Path
from typing import Any

from plyground_agents.bundles.ecosystems import ECOSYSTEMS
from plyground_agents.spec.kinds import AgentSpec, BuiltInSpec, CommandSpec, LocalSpec, PythonSpec
from plyground_app.autograding.course import Course, plan_for_anyone
from plyground_app.tournaments.plan import Plan
from plyground_app.tournaments.settings import FieldSettings, RunSettings
from plyground_common.errors import SpecError
from plyground_games import load_game
from plyground_games.catalogue import rules_files
from plyground_server.launch.workspace import write_files
from plyground_server.settings import Limits

# The other settings concern the class list, or the instructor's own machine.
_KEPT = {*FieldSettings.declarations(), *Limits.declarations()} - {"agents"}
_KEPT |= {"entry", "adapter", "env", "unaided", "weights", "targets", "search", "strict_ties"}
_RELATIVE = "Name a file or a folder, by a path that starts from the TOML file's folder."


def check_course(file: Path, settings: RunSettings) -> None:
    """Refuse a course whose marks an autograder could not reproduce."""
    if not settings.references:
        raise SpecError(
            f"{file} has no references. An autograder sees one submission at a time, so it needs "
            'opponents, as in references = ["random", "greedy"].'
        )
    if settings.seed is None:
        raise SpecError(
            f"{file} has no seed, so the autograder and your own run would play different matches. "
            "Add this as its first line, and keep it from students:\n"
            f'seed = "{secrets.token_hex(16)}"'
        )
    if settings.passed_names:
        name = settings.passed_names[0]
        raise SpecError(f"The autograder will not have your {name}. In {file}, write {name}=VALUE.")
    if settings.image:
        raise SpecError(f"An autograder cannot run the image that {file} names. Leave it out.")


def write_course(source: Path, file: Path, settings: RunSettings, seconds: float) -> Plan:
    """Write the course into the zip's folder, and return the plan of one submission."""
    plan = plan_for_anyone(settings)
    values: dict[str, Any] = {name: getattr(settings, name) for name in _KEPT & {*settings.given}}
    values["game"] = plan.tournament.game
    if settings.openings:
        values["openings"] = plan.tournament.openings
    write_files(rules_files(load_game(plan.tournament.game)), source / "data")

    # The files keep their relative places, since a reference's name and seeds follow from its path.
    paths = [path for reference in plan.references for path in _files_of(reference)]
    paths += filter(None, [_own_adapter(settings)])
    top = os.path.commonpath([_absolute(path).parent for path in [file, *paths]])
    folder = Path("course") / _absolute(file).parent.relative_to(top)
    (source / folder).mkdir(parents=True)
    for path in paths:
        _copy(path, source / "course" / _absolute(path).relative_to(top))

    course = Course(values, folder.as_posix(), seconds)
    _check_copy(source, course.settings(source), plan)
    course.write(source)
    return plan


def _own_adapter(settings: RunSettings) -> Path | None:
    """A shipped adapter needs no copy, since it is installed with Plyground."""
    return None if settings.adapter in ECOSYSTEMS else settings.path("adapter")


def _files_of(reference: AgentSpec) -> list[Path]:
    match reference:
        case BuiltInSpec():
            return [reference.model_file] if reference.model_file else []
        case PythonSpec():
            adapters = [reference.adapter.path] if reference.adapter else []
            shipped = [ecosystem.adapter for ecosystem in ECOSYSTEMS.values()]
            return [*reference.files.values(), *(path for path in adapters if path not in shipped)]
        case CommandSpec(is_folder=True):
            return list(reference.files.values())
    raise SpecError(
        f"An autograder cannot hold the reference {reference.name}. It takes built-in agents, "
        "Python files, and folders. Put a program in a folder with an agent.toml."
    )


def _copy(path: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(path, copy)
    except OSError as error:
        raise SpecError(f"Cannot read {path}: {error.strerror}.") from None


def _check_copy(source: Path, settings: RunSettings, original: Plan) -> None:
    """Refuse a copy that would play other code, or that still uses files outside the zip."""
    adapter = _own_adapter(settings)
    if adapter and source not in _absolute(adapter).parents:
        raise SpecError(f"An autograder cannot hold the adapter {settings.adapter}. {_RELATIVE}")
    try:
        copies = plan_for_anyone(settings).references
    except SpecError as error:
        missing = str(error).replace(f"{settings.folder_of('references')}{os.sep}", "")
        raise SpecError(
            f"An autograder cannot hold a zip, or a link to a folder. {missing}"
        ) from None
    for reference, copy in zip(original.references, copies, strict=True):
        assert isinstance(reference, LocalSpec)
        assert isinstance(copy, LocalSpec)
        is_inside = all(source in _absolute(path).parents for path in _files_of(copy))
        if not is_inside or copy.snapshot().label != reference.snapshot().label:
            raise SpecError(f"An autograder cannot hold {reference.name}. {_RELATIVE}")


def _absolute(path: Path) -> Path:
    """Resolve a file's folder. A file that is a link keeps its own name."""
    return path.parent.resolve() / path.name
