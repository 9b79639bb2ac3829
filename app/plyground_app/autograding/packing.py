"""Writes the zip from which Gradescope builds an autograder."""

import json
import math
import stat
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from plyground_app.autograding.course_files import check_course, write_course
from plyground_app.autograding.requirements import write_requirements
from plyground_app.autograding.results import not_marked
from plyground_app.autograding.settings import AutograderSettings
from plyground_app.events import notify, warn
from plyground_app.marking.platforms.archives import Entry, write_zip
from plyground_app.saving import writing_bytes
from plyground_app.tournaments.forecast import forecast
from plyground_app.tournaments.plan import Plan
from plyground_app.tournaments.settings import RunSettings
from plyground_common.errors import SpecError
from plyground_common.wording import count, megabytes

_SCRIPTS = ("setup.sh", "run_autograder")
_STOPPED = "stopped.json"
# Gradescope gives 0 and no message at its timeout, so marking ends this much sooner.
_SECONDS_TO_STOP, _SECONDS_TO_KILL = 40, 10
_OWN_MEMORY = 400 * 2**20  # Roughly, of the referee and of built-in references.
_SHORTEST_SECRET = 16
_PACKAGE_OF_GAME = {"chess": "chess", "openspiel": "open_spiel"}


def write_autograder(path: Path, options: AutograderSettings) -> None:
    file = options.autograder
    assert file
    _check_path(path)
    settings = RunSettings.from_file(file, concurrency=1)
    check_course(file, settings)
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        source = Path(scratch).resolve()
        plan = write_course(source, file, settings, options.timeout - _SECONDS_TO_STOP)
        for_game = _PACKAGE_OF_GAME.get(plan.tournament.game.partition(":")[0])
        write_requirements(source, filter(None, [for_game, *options.packages]))
        _write_scripts(source, options.timeout - _SECONDS_TO_KILL)
        with writing_bytes(path, is_private=True) as stream:
            write_zip(stream, _entries(source))
    notify(f"Wrote {path}. It holds the seed and the references, so keep it from students.")
    for line in _advice(plan, options.timeout):
        notify(line)
    if len(str(plan.seed)) < _SHORTEST_SECRET:
        warn(f"an agent could guess so short a seed. Use {_SHORTEST_SECRET} random characters.")


def _check_path(path: Path) -> None:
    """Refuse to replace anything but an earlier autograder of ours."""
    if path.suffix.lower() != ".zip":
        raise SpecError(f"An autograder is a zip, so end its name with .zip, unlike {path}.")
    is_ours = zipfile.is_zipfile(path) and zipfile.Path(path, _STOPPED).exists()
    if path.exists() and not is_ours:
        raise SpecError(f"{path} is there already. Name another: plyground init new.zip …")


def _write_scripts(source: Path, seconds: float) -> None:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    for name in _SCRIPTS:
        text = Path(__file__).with_name(name).read_text(encoding="utf-8")
        text = text.replace("@PYTHON@", python).replace("@SECONDS@", f"{seconds:.0f}")
        (source / name).write_bytes(text.encode())
    stopped = not_marked("The autograder was stopped, probably for lack of memory or time.")
    (source / _STOPPED).write_text(json.dumps(stopped), encoding="utf-8")


def _entries(source: Path) -> Iterator[Entry]:
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source).as_posix()
        if path.is_dir():  # Even an empty one is needed, if a path leads out of it by "..".
            yield Entry(f"{name}/", b"", 0o755)
        else:
            is_executable = name in _SCRIPTS or path.stat().st_mode & stat.S_IXUSR
            yield Entry(name, path.read_bytes(), 0o755 if is_executable else 0o644)


def _advice(plan: Plan, timeout: float) -> Iterator[str]:
    expected, seconds = forecast(plan), timeout - _SECONDS_TO_STOP
    matches = count(plan.matches, "match", "matches")
    yield f"Each submission plays {matches}, one at a time."
    if expected.longest_seconds > seconds:
        yield (
            f"They must average under {seconds / plan.matches:.1f} s, though the limits allow "
            "longer. A slower submission is told that it was not marked. For more time, lower the "
            "rounds. If you raise Gradescope's timeout, give it here too, as in --timeout 40m."
        )
    memory = megabytes(plan.tournament.memory + _OWN_MEMORY)
    yield (
        f"In the assignment's settings, choose a timeout of {math.ceil(timeout / 60)} minutes, "
        f"and a container with a whole CPU and at least {memory}."
    )
