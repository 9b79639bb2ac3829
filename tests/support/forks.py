"""Runs the command in a new process that has made its imports already, which spares a second."""

import functools
import multiprocessing.forkserver
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

CAN_FORK = sys.platform == "linux"


@functools.cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.preloaded"])
    # The fork server of Python 3.11 does not take this process's search path.
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent.parent)):
        multiprocessing.forkserver.ensure_running()
    return context


def run_forked(words, folder):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, "stdout"), Path(scratch, "stderr")]
        process = _context().Process(target=_main, args=(words, folder, dict(os.environ), outputs))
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
        reader, writer = _context().Pipe(duplex=False)
        self._process = _context().Process(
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

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, output in enumerate(outputs, 1):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        os.dup2(os.open(output, flags) if isinstance(output, Path) else output.fileno(), descriptor)
    sys.stdout, sys.stderr = (os.fdopen(n, "w", 1, "utf-8", closefd=False) for n in (1, 2))
    sys.argv, tempfile.tempdir = ["plyground", *words], None
    main()
