"""Runs as root in Gradescope's container. Only the instructor sees what it prints.

python -m plyground_app.autograding check    (when the image is built)
python -m plyground_app.autograding mark     (for each submission)
"""

import json
import os
import stat
import subprocess
import sys
import time
import traceback
from pathlib import Path

import plyground_agents
from plyground_agents.unaided import WITHHELD
from plyground_app.autograding.course import Course, plan_for_anyone
from plyground_app.autograding.marking import mark
from plyground_app.autograding.results import not_marked
from plyground_app.events import Event, Notice, listening, notify
from plyground_app.saving import writing
from plyground_common.errors import HostError, PlygroundError
from plyground_common.wording import printable
from plyground_sandbox import users
from plyground_sandbox.availability import why_unavailable

_ROOT = Path("/autograder")
_SOURCE = _ROOT / "source"
_SHARED_FOLDERS = (Path("/tmp"), Path("/var/tmp"))
_NOBODY = 65534


def check() -> None:
    try:
        plan = plan_for_anyone(Course.read(_SOURCE).settings(_SOURCE))
    except PlygroundError as error:
        sys.exit(f"{error}\nIf a package is missing, write the zip again with --package NAME.")
    notify(f"Each submission will play {plan.matches:,} matches of {plan.tournament.game}.")


def write_results() -> None:
    began = time.monotonic()
    try:
        if reason := why_unavailable():
            notify(f"An unprivileged user takes the place of the sandbox, because {reason}.")
            _use_own_users()
        results = mark(_SOURCE, _ROOT / "submission")
    except Exception as error:
        # The cause may quote a model solution, so the student does not see it.
        notify(str(error) if isinstance(error, PlygroundError) else traceback.format_exc())
        results = not_marked("The autograder failed.")
    with writing(_ROOT / "results/results.json") as file:
        json.dump(results | {"execution_time": round(time.monotonic() - began)}, file)


def _use_own_users() -> None:
    """Close to other users what Landlock would have closed, and give each sandbox such a user."""
    _ROOT.chmod(0o700)
    for folder in _SHARED_FOLDERS:
        folder.chmod(folder.stat().st_mode & ~stat.S_IWOTH)
    if Course.read(_SOURCE).settings(_SOURCE).unaided:
        for name in WITHHELD:
            Path(plyground_agents.__file__).with_name(name).chmod(0o700)
    # gVisor shows every process's variables to any user, and some of them hold tokens.
    if _can_others_read(Path(f"/proc/{os.getpid()}/environ")):
        Path("/proc").chmod(0o700)
    users.switch_on()
    why_unavailable.cache_clear()
    if reason := why_unavailable():
        raise HostError(
            f"No code was run, since this container cannot confine it: {reason}. "
            "Export the submissions, and mark them with `plyground run`."
        )


def _can_others_read(path: Path) -> bool:
    reader = subprocess.run(["cat", path], capture_output=True, user=_NOBODY, group=_NOBODY)
    return not reader.returncode


def _print_notice(event: Event) -> None:
    if isinstance(event, Notice):
        print(printable(event.text), flush=True)


if __name__ == "__main__":
    with listening(_print_notice):
        {"check": check, "mark": write_results}[sys.argv[1]]()
