"""Starting, finding and measuring child processes."""

import asyncio
import contextlib
import ctypes
import io
import math
import os
import re
import struct
import subprocess
import sys
import types
import urllib.request
import zipfile

import psutil
import pytest

from plyground_app.hosting.pages_config import WebConfig
from plyground_app.hosting.pages_process import serve_pages
from plyground_common import processes
from plyground_server.identity import Program
from plyground_server.launch import local, macos, process_trees
from plyground_server.launch.machine import Launch
from plyground_server.launch.process_trees import ProcessScanner, ProcessTree
from plyground_server.referee import rules_worker
from plyground_server.referee.worker_processes import start_worker
from plyground_server.store.database import Database
from support.outside import ROOT


@contextlib.contextmanager
def waiting_process():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process.pid


def scanner_of(root):
    scanner = ProcessScanner(known=set(psutil.pids()))
    tree = scanner.trees["mark"] = ProcessTree("mark")
    tree.adopt(root)
    return scanner, tree


def test_on_windows_no_child_shares_the_group_that_gets_ctrl_c(pretend, popen_of_windows):
    pretend("win32", processes, local)
    with zipfile.ZipFile(snapshot := io.BytesIO(), "w") as archive:
        script = zipfile.ZipInfo("bot")
        script.external_attr = 0o755 << 16
        archive.writestr(script, "#!/bin/sh\nexec tail -f /dev/null\n")

    async def groups_of_children():
        earlier = psutil.Process().children()
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback((machine := local.LocalMachine("localhost:1")).close)
            await stack.enter_async_context(
                machine.run(Launch(Program(("./bot",), snapshot.getvalue())))
            )
            worker = await start_worker(rules_worker.serve)
            stack.push_async_callback(worker.wait)
            stack.callback(worker.kill)
            children = set(psutil.Process().children()) - set(earlier)
            return {child.pid: os.getpgid(child.pid) for child in children}

    groups = asyncio.run(groups_of_children())
    assert len(groups) == 3  # The reaper, the agent and the worker.
    assert all(pid == group for pid, group in groups.items())


def test_no_module_asks_for_a_group_in_a_way_that_windows_ignores():
    sources = ROOT.glob("*/plyground_*/**/*.py")
    pattern = re.compile(rb"\b(start_new_session|process_group)\b")
    askers = [path for path in sources if pattern.search(path.read_bytes())]
    assert {path.name for path in askers} == {"processes.py", "sandbox.py"}  # It needs Linux.


@pytest.mark.slow
def test_on_windows_the_pages_get_no_ctrl_c_and_import_numpy_with_no_pipe_for_input(
    pretend, popen_of_windows, tmp_path, monkeypatch
):
    pretend("win32", processes)
    # On Windows, this import would wait for ever behind the server's read of the pipe.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, stat, sys\n"
        "if '--multiprocessing-fork' in sys.orig_argv and stat.S_ISFIFO(os.fstat(0).st_mode):\n"
        "    os._exit(1)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    Database(db := str(tmp_path / "plyground.db"), exclusive=True).close()

    async def search():
        async with serve_pages(WebConfig(db, port=0)) as server:
            assert os.getpgid(server._process.pid) == server._process.pid
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with await asyncio.to_thread(opener.open, f"{server.url}/api/explore") as answer:
                return answer.status

    assert asyncio.run(search()) == 200


@pytest.mark.parametrize("error", [OSError(0, "Undefined error"), SystemError()])
def test_on_macos_an_environment_that_cannot_be_read_stops_no_scan(monkeypatch, error):
    def environ(process):
        asked.append(process.pid)
        raise error

    asked = []
    monkeypatch.setattr(psutil.Process, "environ", environ)
    with waiting_process() as agent:
        scanner, tree = scanner_of(agent)
        with waiting_process() as unrelated, waiting_process() as later:
            scanner.refresh()
    assert {unrelated, later} <= set(asked)
    assert list(tree.members) == [agent]


@pytest.mark.parametrize("is_older", [True, False])
def test_on_windows_an_orphan_is_no_child_of_a_later_process_with_its_parents_id(
    pretend, monkeypatch, is_older
):
    pretend("win32", process_trees)
    with waiting_process() as agent:
        scanner, tree = scanner_of(agent)
        with waiting_process() as other:
            births = {agent: 2, other: 1 if is_older else 3}
            monkeypatch.setattr(psutil.Process, "ppid", lambda p: agent if p.pid == other else 0)
            monkeypatch.setattr(psutil.Process, "create_time", lambda p: births.get(p.pid, 0))
            scanner.refresh()
    assert (other in tree.members) is not is_older


def test_on_macos_the_cpu_time_of_children_that_no_scan_saw_counts(pretend, monkeypatch):
    def proc_pid_rusage(pid, flavor, usage):
        assert (pid, flavor) == (agent, 1)
        ticks = [7] * 10 + [48_000_000, 24_000_000] + [7] * 4  # Two seconds, and one.
        filled = struct.pack("16x16Q", *ticks)
        assert ctypes.sizeof(usage._obj) == len(filled)
        ctypes.memmove(usage, filled, len(filled))
        return 0

    def mach_timebase_info(fraction):
        fraction[:] = 125, 3  # As on Apple silicon.

    library = types.SimpleNamespace(
        proc_pid_rusage=proc_pid_rusage, mach_timebase_info=mach_timebase_info
    )
    monkeypatch.setattr(macos, "_system_library", lambda: library)
    pretend("darwin", process_trees)
    with waiting_process() as agent:
        _, tree = scanner_of(agent)
        assert tree.measure(math.inf).cpu_seconds == pytest.approx(3, abs=0.1)


def test_on_windows_a_later_ctrl_c_ends_a_referee_that_is_stuck():
    script = """if True:
        import asyncio, signal, sys, time
        from plyground_cli import signals

        async def work():
            for now in (0, 1, 4):
                time.monotonic = lambda: now
                signal.raise_signal(signal.SIGINT)
                print(now, flush=True)

        asyncio.new_event_loop().close()  # Makes asyncio choose this system's kind of loop.
        sys.platform = "win32"
        signals.run_async(work())
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (130, ["0", "1"])
    assert "Stopped at once" in done.stderr
