import contextlib
import gc
import os
import signal
import sys

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.postgres import Postgres  # noqa: E402
from support.terminal import Terminal  # noqa: E402

# A run that was started in the background would pass on its deafness to Ctrl-C. This cannot be
# left to a preexec_fn, since that forks a process in which gRPC has threads.
signal.signal(signal.SIGINT, signal.default_int_handler)

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start thousands of processes.
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, on cores that others need.

NEEDING_POSIX_SIGNALS = ["cluster/*", "recovery/*", "agents/test_faults.py"]
NEEDING_POSIX_SIGNALS += ["delivery/test_manual.py", "learning/test_methods.py"]
NEEDING_POSIX_SIGNALS += ["marking/test_containers.py"]
NEEDING_LINUX = ["sandbox/*", "systems/*", "agents/test_afresh.py"]
collect_ignore_glob = [] if sys.platform == "linux" else [*NEEDING_LINUX]
if sys.platform == "win32":
    collect_ignore_glob += NEEDING_POSIX_SIGNALS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "posix_signals: relies on a signal that Windows lacks")


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix_signals"):
        pytest.skip("On Windows, a signal can only end a process outright.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A module's tests that share a costly fixture go to one worker, which makes it once."""
    for item in items:
        if {"played", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


def pytest_collection_finish():
    gc.freeze()  # Each worker has imported everything, and need never look through it again.


@pytest.fixture(autouse=True)
def private_settings(tmp_path, monkeypatch, pytestconfig):
    """No test reads or writes the secrets of whoever runs it."""
    for name in list(os.environ):
        if name.startswith("PLYGROUND_") and name != "PLYGROUND_REFERENCE_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PLYGROUND_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    # The tests share one cache of compiled engines, since each takes a while.
    monkeypatch.setenv("XDG_CACHE_HOME", str(pytestconfig.cache.mkdir("user-cache")))


@pytest.fixture
def terminal(tmp_path):
    with contextlib.closing(Terminal(tmp_path)) as opened:
        yield opened


@pytest.fixture
def server(terminal):
    return terminal.serve()


@pytest.fixture(scope="session")
def postgres():
    with contextlib.closing(Postgres()) as started:
        yield started


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def db(request, terminal, monkeypatch):
    """Runs a test on each kind of database, and has the terminal use it."""
    if request.param == "PostgreSQL":
        terminal.db = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("PLYGROUND_DB", terminal.db)
    return terminal.db
