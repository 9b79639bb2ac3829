"""Runs the command in a new process that has made its imports already, which spares a second."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

CAN_FORK = sys.platform == "linux"
if CAN_FORK:
    _CONTEXT = multiprocessing.get_context("forkserver")
    _CONTEXT.set_forkserver_preload(
        [
            "plyground_cli.app",
            "plyground_cli.playing",
            "plyground_app.serving.server",
            "plyground_app.checking.agents",
            "alembic.command",
            "alembic.config",
            "sqlalchemy.dialects.sqlite",
            "rich.table",
            __name__,
        ]
    )


def run_forked(words, folder):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, "stdout"), Path(scratch, "stderr")]
        process = _CONTEXT.Process(target=_main, args=(words, folder, dict(os.environ), outputs))
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        printed = [path.read_text(encoding="utf-8") for path in outputs]
    return subprocess.CompletedProcess(words, process.exitcode, *printed)


class Forked:
    """As much of a `Popen` as the tests use, with both outputs in one pipe."""

    def __init__(self, words, folder):
        reader, writer = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(
            target=_main, args=(words, folder, dict(os.environ), [writer] * 2)
        )
        self._process.start()
        self.pid, self.stdout = (
            self._process.pid,
            os.fdopen(os.dup(reader.fileno()), encoding="utf-8"),
        )
        reader.close(), writer.close()

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("plyground", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _main(words, folder, environment, outputs):
    from plyground_cli.app import main

    gc.freeze()  # A collection would copy every page that is shared with the parent.
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, output in enumerate(outputs, 1):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        os.dup2(os.open(output, flags) if isinstance(output, Path) else output.fileno(), descriptor)
    sys.stdout, sys.stderr = (os.fdopen(n, "w", 1, "utf-8", closefd=False) for n in (1, 2))
    sys.argv, tempfile.tempdir = ["plyground", *words], None
    main()
