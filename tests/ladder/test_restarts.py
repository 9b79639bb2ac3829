"""An acknowledged upload survives whatever becomes of the referee."""

import signal

import psutil
import pytest

from support.ladder import MAKE, Ladder, agent_source, built, needs_sandbox
from support.terminal import wait_until

pytestmark = [needs_sandbox, pytest.mark.slow]


def test_an_upload_survives_a_kill_or_a_stop_at_each_step(terminal):
    ladder = Ladder(terminal, "--rounds", 1)
    token = ladder.team("ada").token
    slow_start = agent_source(before="time.sleep(1)")
    for state, content, signal_number in [
        ("queued", agent_source(), signal.SIGKILL),
        ("building", built(f"sleep 1; {MAKE}"), signal.SIGKILL),
        ("building", built(f"sleep 1.1; {MAKE}"), signal.SIGTERM),
        ("checking", slow_start, signal.SIGKILL),
        ("checking", f"{slow_start}\n", signal.SIGTERM),
    ]:
        ada = ladder.caller(token)
        upload = ada.send(content)
        if state != "queued":
            assert any(each.state == state for each in ada.watch_upload(upload.id))
        children = psutil.Process(ladder.server.process.pid).children(recursive=True)
        ladder.server.stop(signal_number)
        wait_until(lambda children=children: not any(map(is_alive, children)))

        ladder.start()
        ada = ladder.caller(token)
        upload = ada.verdict(upload)
        assert upload.state == "entered", upload.report
        assert [v.upload_id for v in ada.team().versions if v.is_current] == [upload.id]
    assert {match["reason"] for match in terminal.read("matches")} <= {"rules"}
    terminal.run("verify")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
