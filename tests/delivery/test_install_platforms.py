"""Asks a resolver whether each platform can install the project with no compiler."""

import subprocess
import sys

import pytest

from support.outside import ROOT

pytestmark = pytest.mark.install

INTEL_MAC = "x86_64-apple-darwin"
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    INTEL_MAC,
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
PYTHONS = ["3.11", "3.13", "3.14", "3.15"]  # Those on each side of a marker.
ONLY_WHEELS = ["--only-binary", ":all:"]


@pytest.fixture(scope="module")
def resolve(tmp_path_factory):
    import uv

    command = [uv.find_uv_bin(), "pip", "compile", "pyproject.toml", "-q"]
    command += ["--no-header", "--no-annotate", "--python", sys.executable, "--system-certs"]
    command += ["--cache-dir", tmp_path_factory.mktemp("uv")]

    def resolve(*options):
        done = subprocess.run([*command, *options], cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, f"{options}\n{done.stderr}"
        return dict(line.split("==") for line in done.stdout.split())

    return resolve


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_dependency_has_a_wheel(resolve, platform):
    for python in PYTHONS:
        target = ["--python-platform", platform, "--python-version", python]
        newest = resolve(*target, *ONLY_WHEELS)
        # pip takes the newest version that is allowed, even if only an older one has a wheel.
        assert resolve(*target) == newest, python
        pinned = resolve(*target, *ONLY_WHEELS, "-c", "constraints.txt", "--extra", "dev")
        has_engine = platform != INTEL_MAC or python < "3.14"
        assert ("numba" in newest) == ("numba" in pinned) == has_engine, python
