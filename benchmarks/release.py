"""Installs release 0.1.0 from the repository's history, as a peer."""

import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

COMMIT = "a93bf8e"
_ROOT = Path(__file__).parents[1]


def released_command() -> tuple[str, ...]:
    """Return the command that runs the release. It is installed once, in the user's cache."""
    folder = platformdirs.user_cache_path("plyground-benchmarks") / COMMIT
    if not (folder / "bin/plyground").exists():
        _install(folder)
    return str(folder / "bin/python"), "-m", "plyground_cli"


def _install(folder: Path) -> None:
    """The libraries have today's versions, so that only Plyground's own code differs."""
    subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
    with tempfile.TemporaryDirectory(prefix="plyground-") as scratch:
        source = Path(scratch, "source.tar.gz")
        archive = ["git", "archive", "--prefix=plyground/", "--output", str(source), COMMIT]
        subprocess.run(archive, cwd=_ROOT, check=True)
        install = ["install", "--quiet", "--constraint", "constraints.txt", str(source)]
        subprocess.run([folder / "bin/pip", *install], cwd=_ROOT, check=True)
