"""The environment variables that users' code is given, in the sandbox or out of it."""

import os
import re
import site
import sys

from plyground_sandbox.policy import INSIDE_VARIABLE, Policy

LAUNCHED_VARIABLE = "PLYGROUND_LAUNCHED"  # Set in every process whose variables were filtered.
DEFAULTS = {
    LAUNCHED_VARIABLE: "1",
    "PYTHONUNBUFFERED": "1",  # What an agent prints must reach the log of the match that it is in.
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONHASHSEED": "0",  # Keeps the order of sets of strings the same on a rerun.
    "OMP_NUM_THREADS": "1",  # NumPy would take every core.
}
_SEARCH_PATHS = ("PYTHONPATH", "LD_LIBRARY_PATH")
_ALLOWED = re.compile(
    r"""
    PATH | HOME | USER | LOGNAME | LANG | LANGUAGE | LC_[A-Z]+ | TZ | TMPDIR
    | XDG_(CACHE|DATA)_HOME | (DY)?LD_LIBRARY_PATH | JAVA_HOME | [A-Z]+_NUM_THREADS
    | VIRTUAL_ENV | CONDA_PREFIX | PYTHON(PATH|HOME|USERBASE|NOUSERSITE|HASHSEED|UTF8)
    | SYSTEMROOT | SYSTEMDRIVE | WINDIR | COMSPEC | PATHEXT | TEMP | TMP | USERPROFILE
    | (LOCAL)?APPDATA | PLYGROUND_LANDLOCK_ABI
    """,
    re.VERBOSE,
)


def inherited() -> dict[str, str]:
    """Return the defaults, with those of this process's variables that are on the allow-list."""
    kept = {name: value for name, value in os.environ.items() if _ALLOWED.fullmatch(name)}
    # A relative entry would load code from an agent's folder before its sandbox is entered.
    for name in kept.keys() & _SEARCH_PATHS:
        entries = filter(None, kept[name].split(os.pathsep))
        kept[name] = os.pathsep.join(map(os.path.abspath, entries))
    return DEFAULTS | kept


def bypassing_proxies(server: str, variables: dict[str, str]) -> dict[str, str]:
    """Return the variables, with the host of HOST:PORT exempt from any proxy that they name.

    gRPC's libraries differ in which list of exemptions they read, so the host is added to each.
    """
    if not any(name.lower().endswith("_proxy") for name in variables):
        return variables
    host = server.rpartition(":")[0].strip("[]")
    general = variables.get("no_proxy") or variables.get("NO_PROXY", "")
    lists = {}
    for name in ("no_grpc_proxy", "no_proxy", "NO_PROXY"):
        listed = variables.get(name) or general
        # A * means all hosts only if it stands alone. The readers of no_grpc_proxy do not know it.
        is_complete = listed == "*" and name != "no_grpc_proxy"
        lists[name] = listed if is_complete else f"{listed},{host}".lstrip(",")
    return variables | lists


def inside(policy: Policy) -> dict[str, str]:
    """Return the whole environment of a sandboxed command."""
    kept = {name: value for name, value in inherited().items() if not name.startswith("XDG_")}
    places = {
        "HOME": policy.folder,
        "TMPDIR": policy.folder,
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
        "PYTHONUSERBASE": site.getuserbase(),  # Python would look under the new HOME.
        # Java takes neither folder from HOME or TMPDIR.
        "JAVA_TOOL_OPTIONS": f'-Djava.io.tmpdir="{policy.folder}" -Duser.home="{policy.folder}"',
        INSIDE_VARIABLE: "1",
    }
    return kept | places | policy.variables
