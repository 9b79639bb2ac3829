"""Things outside the project that a test may need."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# It has no wheels for some platforms, where the dev extra leaves it out.
needs_openspiel = pytest.mark.skipif(not importlib.util.find_spec("pyspiel"), reason="no OpenSpiel")


def lack(reason):
    """Skips on a user's machine. CI must have everything, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need_program(name):
    return shutil.which(name) or lack(f"{name} is not installed")


def need_docker():
    if subprocess.run([need_program("docker"), "info"], capture_output=True).returncode:
        lack("no Docker engine is running")


def need_gnu_go():
    return shutil.which("gnugo") or shutil.which("/usr/games/gnugo") or lack("no GNU Go")


def need_stockfish():
    return shutil.which("stockfish") or shutil.which("/usr/games/stockfish") or lack("no stockfish")


def need_node_example():
    need_program("node")
    if not (ROOT / "examples/node/node_modules").exists():
        lack("the Node.js example's packages are not installed: npm install --prefix examples/node")


def reference_file(name):
    """Other people's data, which is not distributed with the project."""
    folder = os.environ.get("PLYGROUND_REFERENCE_DATA")
    if not folder:
        pytest.skip("PLYGROUND_REFERENCE_DATA is not set")
    return Path(folder, name)


def need_root():
    if os.geteuid():
        pytest.skip("it needs root")
