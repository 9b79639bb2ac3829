"""Runs the command in a new process that has made its imports already, which spares a second."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CAN_FORK = sys.platform == "linux"
if CAN_FORK:
    _CONTEXT = multiprocessing.get_context("forkserver")
    _CONTEXT.set_forkserver_preload(
        ["plyground_cli.app", "plyground_cli.playing", "alembic.command", "rich.table", __name__]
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


def _main(words, folder, environment, outputs):
    from plyground_cli.app import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.argv, tempfile.tempdir = ["plyground", *words], None
    main()
