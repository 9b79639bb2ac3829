"""Tells whether this system can run the sandbox. This module can be imported on any system."""

import functools
import subprocess
import sys
import tempfile

from plyground_sandbox.policy import Policy, SandboxUnavailable


@functools.cache
def why_unavailable() -> str:
    """Start a trial sandbox. Return "" if it works, or else a clause that says why not."""
    if sys.platform != "linux":
        return "it needs Linux"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "the system lacks libseccomp"
    from plyground_sandbox.sandbox import Sandbox

    # `chmod` works only if the supervisor may read the caller's memory.
    trial = [sys.executable, "-S", "-c", "import os; os.chmod('.', 0o700)"]
    with tempfile.TemporaryDirectory(prefix="plyground-") as folder:
        try:
            sandbox = Sandbox(Policy(folder), trial, output=subprocess.DEVNULL)
        except SandboxUnavailable as error:
            return str(error.args[0])
        status = sandbox.process.wait()
        sandbox.kill()
    return "Python fails inside it, or the kernel forbids supervising it" if status else ""
