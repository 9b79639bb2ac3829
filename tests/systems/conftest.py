"""Each test here imposes a behaviour of macOS or Windows, so that it runs on Linux."""

import os
import subprocess
import sys
import types

import pytest

CREATE_NEW_PROCESS_GROUP = 0x200


@pytest.fixture
def pretend(monkeypatch):
    """Tell the given modules, and no library, that they run on another platform."""

    def set_platform(platform, *modules):
        other = types.SimpleNamespace(**vars(sys) | {"platform": platform})
        for module in modules:
            monkeypatch.setattr(module, "sys", other, raising=False)

    return set_platform


@pytest.fixture
def popen_of_windows(monkeypatch):
    """Make `Popen` ignore the options of POSIX, and heed the flag of Windows."""
    start = subprocess.Popen.__init__

    def start_as_on_windows(self, words, *arguments, creationflags=0, **options):
        options["start_new_session"] = bool(creationflags & CREATE_NEW_PROCESS_GROUP)
        options["process_group"] = None
        if "/" in str(words[0]):  # A relative program is found from the parent's folder.
            words = [os.path.abspath(words[0]), *words[1:]]  # noqa: PTH100
        start(self, words, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", start_as_on_windows)
    monkeypatch.setattr(
        subprocess, "CREATE_NEW_PROCESS_GROUP", CREATE_NEW_PROCESS_GROUP, raising=False
    )
