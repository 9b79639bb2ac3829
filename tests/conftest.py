import contextlib
import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.terminal import Terminal  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_settings(tmp_path, monkeypatch):
    """No test reads or writes the secrets of whoever runs it."""
    for name in list(os.environ):
        if name.startswith("PLYGROUND_") and name != "PLYGROUND_REFERENCE_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PLYGROUND_CONFIG", str(tmp_path / "config"))


@pytest.fixture
def terminal(tmp_path):
    with contextlib.closing(Terminal(tmp_path)) as opened:
        yield opened


@pytest.fixture
def server(terminal):
    return terminal.serve()
