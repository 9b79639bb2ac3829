"""What a curious submission cannot do. `support.curious` lists its attempts."""

import json
import os
import subprocess
import sys

import pytest

from support.outside import ROOT, need_program, need_root

CURIOUS = ROOT / "tests/support/curious.py"
slow = pytest.mark.slow


def attempts(user, abi, *options):
    command = [sys.executable, "-P", CURIOUS, *options]
    if abi:
        command = [need_program("env"), f"PLYGROUND_LANDLOCK_ABI={abi}", *command]
    if user == "root":
        need_root()
    elif not os.geteuid():
        switch = [sys.executable, "-P", CURIOUS.with_name("ordinary_user.py")]
        command = [need_program("unshare"), "--mount", *switch, *command]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr or "--no-sandbox" in options
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("user", "abi"),
    [
        ("root", 1),
        ("ordinary", None),
        pytest.param("root", None, marks=slow),
        pytest.param("ordinary", 1, marks=slow),
    ],
)
def test_every_attempt_is_denied(user, abi):
    assert [name for name, worked in attempts(user, abi).items() if worked] == []


@slow
@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_every_attempt_works_with_no_sandbox(user):
    failed = [name for name, worked in attempts(user, None, "--no-sandbox").items() if not worked]
    assert failed == ([] if os.cpu_count() > 1 else ["use all cores"])
