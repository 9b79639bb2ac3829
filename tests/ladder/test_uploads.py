"""What becomes of an upload: its verdict, its limits, and what it may touch."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from plyground.v1 import teams_pb2 as pb
from plyground.v1.teams_pb2_grpc import TeamServiceStub
from plyground_agents.transport.wire import bearer
from plyground_common.wording import ordinal
from support.ladder import MAKE, Ladder, agent_source, built, needs_sandbox, zipped
from support.raw_agent import RawAgent
from support.terminal import refusal, wait_until

pytestmark = needs_sandbox


def playing(ladder):
    return {row.agent: row.version for row in ladder.admin.leaderboard().standings}


@pytest.mark.slow
def test_a_failed_upload_says_why_and_replaces_nothing(terminal):
    ladder = Ladder(terminal, "--rounds", 1, "--unaided")
    ada = ladder.team("ada")
    good = ada.enter(agent_source("print('taking'); return turn.moves[0]"))
    loss = ada.first_loss()
    assert (loss.opponents, loss.is_rated) == (["minimax:depth=9"], True)
    assert "taking" in ada.logs(loss.id)[0].output

    second_seat = agent_source("return turn.moves[0] if turn.seat == 0 else 1 / 0")
    engine = agent_source(before="from plyground_agents.search import alphabeta")
    for content, words in [
        (second_seat, ["In the second seat", "after the moves", "ZeroDivisionError"]),
        ("def choose(:", ["SyntaxError"]),
        (engine, ["imports what is withheld"]),
        ({"notes.txt": "hello", "report.pdf": ""}, ["holds no agent.py", "report.pdf"]),
        ({"a.py": agent_source(), "b.py": agent_source()}, ["several agents"]),
        ({"../agent.py": agent_source()}, ["leads out of its folder"]),
        (built(r'printf "\033[2J"; false'), ["build failed", r"\x1b[2J"]),
        ({"agent.toml": "run = 'stdio:.x/a'\nbuild = 'mkdir .x; cp /bin/sh .x/a'"}, ["hidden"]),
        (built("true"), ["There is no program ./bot"]),
        (built(f"{MAKE}; ln -s /etc/passwd stolen"), ["is a link"]),
        (built(rf"{MAKE}; touch $(printf 'a\377')"), ["name is not plain text"]),
    ]:
        failed = ada.submit(content)
        assert failed.state == "failed"
        assert all(word in failed.report for word in words), failed.report
        assert "plyground-" not in failed.report, "a report names the server's folders"
    assert "not a zip file" in ada.submit("no archive", "agent.zip").report

    assert playing(ladder)["ada"] == good.version
    assert [version.upload_id for version in ada.team().versions] == [good.id]
    assert len(ladder.admin.course().failures) == 12


def test_a_build_reaches_neither_the_network_nor_the_hosts_files(terminal):
    secret = terminal.write("answers.txt", "forty-two")
    eve = Ladder(terminal, "--rounds", 1).team("eve")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()!r})"
        tries = f'cat {secret} {terminal.db}; echo x >> {secret}; python -c "{connect}"'
        report = eve.submit(built(f"{tries}; false")).report
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert report.count("Permission denied") >= 3
    assert "forty-two" not in report
    assert secret.read_text() == "forty-two"

    # In the sandbox this link stays in the agent's folder. In the referee it leads to the host's.
    terminal.write("agent/bot.in", "forty-two")
    linked = eve.submit(built(f"{MAKE}; ln -s /proc/self/cwd/agent/bot.in copy"))
    assert "copy is a link out of the agent's folder" in linked.report


@pytest.mark.slow
def test_files_from_another_system_are_built_and_run_all_the_same(terminal):
    files = built("if [ bot.in -nt bot ]; then " + MAKE + "; fi") | {"bot": b"\xcf\xfa\xed\xfe\0"}
    ada = Ladder(terminal, "--rounds", 1).team("ada")
    upload = ada.enter(files)
    assert ada.download(upload.id) == zipped(files)
    assert ada.download(upload.id, as_built=True) != zipped(files)

    ada.enter({"agent.py": agent_source(before="open('book.zip')"), "book.zip": zipped({"a": ""})})
    from_windows = built("./build.sh") | {"build.sh": f"\ufeff{MAKE}\n"}
    ada.enter({name: text.replace("\n", "\r\n") for name, text in from_windows.items()})


@pytest.mark.slow
def test_a_team_goes_back_to_a_version_and_only_a_new_name_replaces_the_ladder(terminal):
    ladder = Ladder(terminal, "--rounds", 1)
    ada = ladder.team("ada")
    first = ada.enter()
    wait_until(lambda: ada.team().trend)
    second = ada.enter(agent_source("return turn.moves[-1]"))
    failed = ada.submit("broken")
    assert "was not entered" in refusal(ada.use_upload, failed.id)

    ada.use_upload(first.id)
    team = wait_until(lambda: (team := ada.team()).place and team)
    assert [(v.upload_id, v.is_current) for v in team.versions] == [
        (second.id, False),
        (first.id, True),
    ]
    assert team.versions[1].elo is not None
    assert team.describe_place(datetime.now(UTC)).startswith(f"{ordinal(team.place)} of 2")

    ladder.server.stop()
    changed = ["serve", "--port", 0, "--no-web", *ladder.options, "--move-time", "3s"]
    assert "with another move_time" in terminal.run(*changed, status=2).stderr
    ladder.start("--name", "second term", "--game", "coins:n=10")
    ada = ladder.caller(ada.token)
    assert ada.team().tournament == 2
    assert not ada.tournament(1).open
    wait_until(lambda: playing(ladder).get("ada") == first.version)

    ladder.server.stop()
    no_uploads = ["serve", "--port", 0, "--no-web", "-g", "coins", "--name", "second term"]
    assert "Start it as before" in terminal.run(*no_uploads, status=2).stderr
    third = ["--name", "third", "--game", "tictactoe"]
    ladder.start(*third)
    assert "another game, and must upload again: ada." in ladder.server.output
    assert "another game" in refusal(ladder.caller(ada.token).use_upload, first.id)
    ladder.admin.steer_tournament("cancel", 3)
    ladder.server.stop()
    ladder.start(*third)
    assert "The ladder is closed" in refusal(ladder.caller(ada.token).send)


@pytest.mark.slow
def test_each_limit_is_refused_by_name(terminal):
    limits = ["--upload-size", "20KB", "--uploads-per-day", 2, "--team-disk", "30KB"]
    limits += ["--build-time", "1s"]
    ladder = Ladder(terminal, "--rounds", 1, *limits)
    ada, padded = ladder.team("ada"), agent_source(before="#" * 19_000)
    assert "limit on an upload's size is 20 KB" in refusal(ada.send, "#" * 5_000_000)
    ada.enter(padded)
    assert "limit on a team's disk is 30 KB" in refusal(ada.send, padded)
    assert "The build took over 1 s" in ada.submit(built("sleep 30")).report
    assert "RESOURCE_EXHAUSTED: The limit is 2 uploads a day" in refusal(ada.send)
    assert "2 uploads a day" in ada.team().upload_refusal

    quota = ladder.admin.update_team("ada", uploads_per_day=9, team_disk=10**6).quota
    assert (quota.uploads_today, quota.uploads_per_day, quota.team_disk) == (2, 9, 10**6)
    ada.enter(padded)
    for name in ("../agent.py", "a\nb.py", ".py", "bot.exe"):
        assert "Upload a .py file" in refusal(ada.send, file_name=name)
    assert "may have 200 bytes" in refusal(ada.send, file_name="é" * 100 + ".py")

    def send(*parts):
        stub = TeamServiceStub(ladder.server.channel)
        requests = (pb.CreateUploadRequest(**part) for part in parts)
        return refusal(stub.CreateUpload, requests, metadata=bearer(ada.token))

    header = {"header": {"file_name": "agent.py", "size": 4}}
    assert "must begin with its header" in send({"data": b"x"})
    assert "Only 2 of the upload's 4 bytes" in send(header, {"data": b"xx"})
    assert "4 bytes and nothing else" in send(header, {"data": b"xxxxx"})
    assert [upload.id for upload in ada.uploads()] == [1, 2, 3]


@pytest.mark.slow
def test_a_deadline_stops_every_change_until_an_extension(terminal):
    ladder = Ladder(terminal, "--rounds", 1, "--deadline", "2020-06-01 17:00 Europe/London")
    ada, bob = ladder.team("ada"), ladder.team("bob")
    late = "FAILED_PRECONDITION: The deadline passed at 2020-06-01 17:00 UTC+01:00."
    assert refusal(ada.send).startswith(late)

    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    assert ladder.admin.update_team("ada", deadline=tomorrow).quota.has_extension
    upload, invitation = ada.enter(), ada.create_invitation()
    assert refusal(bob.send).startswith(late)
    connecting = RawAgent(ladder.server.channel, "bob", bob.token)
    connecting.open()
    assert refusal(connecting.next_event).startswith(late)

    assert "one time zone" in refusal(ladder.admin.update_team, "ada", deadline="2030-01-01 09:00")
    earlier = ladder.admin.update_team("ada", deadline="2020-01-01 09:00 UTC").quota
    assert (earlier.has_extension, earlier.deadline.month) == (False, 6)
    assert refusal(ada.use_upload, upload.id).startswith(late)
    assert refusal(ladder.caller("c" * 32).accept_invitation, invitation).startswith(late)


@pytest.mark.slow
def test_a_flood_waits_its_turn_and_closing_waits_for_every_verdict(terminal):
    ladder = Ladder(terminal, "--rounds", 1)
    eve, ada = ladder.team("eve"), ladder.team("ada")
    flood = [eve.send(built("sleep 600")) for _ in range(2)]
    last = eve.send()
    assert "3 uploads of one team in the queue" in refusal(eve.send)
    ada.enter()
    assert next(eve.watch_upload(last.id)).state == "queued"

    def end_builds():
        for child in psutil.Process(ladder.server.process.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.name() == "sleep":
                    child.kill()

    with ThreadPoolExecutor(1) as pool:
        closing = pool.submit(ladder.admin.steer_tournament, "close", 1)
        wait_until(lambda: ada.team().is_locked)
        assert not closing.done()
        wait_until(lambda: end_builds() or closing.done())
    assert closing.result().closed
    states = [next(eve.watch_upload(each.id)).state for each in [*flood, last]]
    assert states == ["failed", "failed", "entered"]
    assert "The ladder is closed" in refusal(ada.send)
    assert "The ladder is closed" in refusal(ada.remove_member, ada.caller().id)


def test_what_cannot_take_uploads_safely_is_refused(terminal, monkeypatch):
    serve = ["serve", "--port", 0, "--no-web"]
    for options, words in [
        (["--uploads"], "Name its game"),
        (["--uploads", "-g", "coins", "--no-sandbox"], "only in the sandbox"),
        (["--uploads", "-g", "coins", "--fixed"], "an open tournament"),
        (["--deadline", "2030-01-01 09:00 UTC"], "Add --uploads"),
        (["--uploads", "-g", "coins", "--deadline", "2030-01-01 09:00"], "one time zone"),
    ]:
        assert words in terminal.refused(*serve, *options)
    monkeypatch.setenv("PLYGROUND_LANDLOCK_ABI", "0")
    terminal.may_fork = False
    assert "--uploads needs the sandbox" in terminal.refused(*serve, "--uploads", "-g", "coins")
