"""The web server's process, and its pool of workers."""

import asyncio
import contextlib
import os
import socket
import sys
import time

import psutil
import pytest

from plyground_app.browsing import limits
from plyground_app.browsing.backend import Backend
from plyground_app.browsing.workers import WorkerPool
from plyground_app.hosting.pages_config import WebConfig
from plyground_common.errors import HostError, OverLimit
from support.browser import api, fetch, pages_of
from support.processes import is_alive
from support.terminal import wait_until


def test_a_search_that_overruns_is_killed_and_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "WAITING_JOBS", 2)

    async def ask():
        with contextlib.closing(WorkerPool(1)) as workers:
            jobs = [workers.run(1, time.sleep, 999), *(workers.run(60, abs, -n) for n in (1, 2))]
            return await asyncio.gather(*jobs, return_exceptions=True)

    stopped, answer, refused = asyncio.run(ask())
    assert (type(stopped), answer, type(refused)) == (OverLimit, 1, OverLimit)
    assert "stopped after 1 s" in str(stopped)


def test_an_answer_that_comes_as_the_pool_closes_is_delivered():
    async def ask():
        with contextlib.closing(WorkerPool(1)) as workers:
            job = asyncio.ensure_future(workers.run(60, abs, -1))
            await asyncio.sleep(0)
            wait_until(lambda: all(future.done() for future in workers._running))
        return await job

    assert asyncio.run(ask()) == 1


@pytest.mark.slow
def test_the_pool_outlives_a_worker_and_a_cancelled_or_closed_job_ends(tmp_path):
    async def start_endless_job(workers):
        pid = await workers.run(60, os.getpid)
        started = tmp_path / str(pid)
        code = f"import time; open({str(started)!r}, 'w').close(); time.sleep(999)"
        job = asyncio.ensure_future(workers.run(999, exec, code))
        await asyncio.to_thread(wait_until, started.exists)
        return pid, job

    async def ask():
        with contextlib.closing(WorkerPool(1)) as workers:
            with pytest.raises(HostError):
                await workers.run(60, os._exit, 1)
            psutil.Process(await workers.run(60, os.getpid)).kill()  # While it is idle.
            wait_until(lambda: not workers._pool.active)

            pid, job = await start_endless_job(workers)
            job.cancel()
            await asyncio.to_thread(wait_until, lambda: not is_alive(pid))
            pid, job = await start_endless_job(workers)
        with pytest.raises(HostError):
            await job
        assert not is_alive(pid)

    asyncio.run(ask())


@pytest.mark.slow
def test_a_busy_worker_ends_when_its_parent_is_killed(terminal):
    script = """
        import asyncio
        from plyground_app.browsing.workers import WorkerPool
        code = "import os\\nprint('Busy in', os.getpid(), flush=True)\\nwhile True: pass"
        if __name__ == "__main__":
            asyncio.run(WorkerPool(1).run(999, exec, code))
    """
    terminal.command = (sys.executable, terminal.write("parent.py", script))
    parent = terminal.start()
    worker = int(parent.wait_for(r"Busy in (\d+)\n")[1])
    parent.process.kill()
    wait_until(lambda: not is_alive(worker))


def test_shared_work_is_done_once_and_dropped_when_nobody_waits_for_it(monkeypatch):
    async def ask():
        backend, began = Backend(None, WebConfig("")), []
        gate, both = asyncio.Event(), asyncio.Event()

        async def work(*_):
            began.append(asyncio.current_task())
            if began[1:]:
                both.set()
            return await gate.wait()

        monkeypatch.setattr(WorkerPool, "run", work)
        staying, leaving, lone = (asyncio.ensure_future(backend.explore(key)) for key in "aab")
        await both.wait()
        leaving.cancel()
        lone.cancel()
        await asyncio.wait([began[1]])
        gate.set()
        return await staying, [task.cancelled() for task in began], await backend.explore("b")

    assert asyncio.run(ask()) == (True, [False, True], True)


@pytest.mark.slow
def test_the_pages_come_back_if_killed_and_never_outlive_the_referee(terminal):
    server = terminal.serve(web=True)
    site = pages_of(server)
    assert "There is no tournament yet" in fetch(site)[1]
    (pages,) = psutil.Process(server.process.pid).children()
    pages.kill()
    server.wait_for("Starting it again")

    def answers():
        with contextlib.suppress(OSError):
            return api(f"{site}/api/explore")

    wait_until(answers)
    family = psutil.Process(server.process.pid).children(recursive=True)
    assert len(family) == 2 + limits.SEARCH_PROCESSES  # The server and multiprocessing's tracker.
    server.kill()
    wait_until(lambda: not any(is_alive(process.pid) for process in family))


@pytest.mark.slow
@pytest.mark.posix_signals
def test_read_only_shows_results_beside_a_run_and_changes_nothing(results):
    before = (results.folder / "plyground.db").read_bytes()
    shown = results.start("serve", "--read-only", "--web-port", 0, "--web-name", "course.example")
    site = pages_of(shown)
    assert "36 of 36 matches" in fetch(site, host="course.example")[1]
    assert "only shows results" in api(f"{site}/api/play", {}, 409)["detail"]
    assert (results.folder / "plyground.db").read_bytes() == before
    results.duel("greedy")
    assert api(f"{site}/api/tournaments/2")["matches_played"] == 2
    assert shown.stop() == 0


@pytest.mark.slow
def test_run_shows_its_tournament_as_it_goes(terminal):
    terminal.write_agent(
        "gated.py",
        f"while not os.path.exists({str(terminal.folder / 'go')!r}): time.sleep(0.02)\nreturn 1",
    )
    words = "run -g coins:n=4 -a gated.py random --rounds 1 --move-time 3m --web --web-port 0"
    run = terminal.start(*words.split())
    site = pages_of(run)
    wait_until(lambda: api(f"{site}/api/live")["items"])
    assert "takes no agents" in fetch(f"{site}/connect")[1]
    terminal.write("go", "")
    assert run.wait() == 0
    assert "plyground serve --read-only" in run.output


def test_what_cannot_be_served_is_refused(terminal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = ["serve", "--port", 0, "--web-port", taken.getsockname()[1]]
        assert "Choose another with --web-port" in terminal.refused(*words, status=1)
    assert "no database at" in terminal.refused("serve", "--read-only", "--db", "none.db")
    assert "only shows pages" in terminal.refused("serve", "--read-only", "-g", "coins")
