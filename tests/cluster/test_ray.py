"""Agents, uploads and learning on a real Ray cluster."""

import contextlib
import ipaddress
import os
import re
import signal

import psutil
import pytest

from plyground_app.hosting.confinement import trust_for
from plyground_app.hosting.settings import SandboxSettings
from support.cluster import Cluster
from support.crowd import THREADED, busy_loops
from support.ladder import Ladder, agent_source, needs_sandbox
from support.outside import ROOT, need_program
from support.terminal import by_fixture, free_port, reasons, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ray")]  # One cluster serves them all.


@pytest.fixture(scope="module")
def head():
    pytest.importorskip("ray")  # It has no wheels for some platforms.
    with contextlib.closing(Cluster()) as started:
        yield started


@pytest.fixture
def cluster(head, monkeypatch):
    for name, value in head.environment.items():
        monkeypatch.setenv(name, value)
    if len(head.nodes) < 2:
        head.add_node()
    return head


def agents_on(cluster, node):
    found = []
    for process in cluster.processes(node):
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            is_runner = os.getsid(process.pid) == process.pid  # And not one of its forks.
            found += [process] if is_runner and "plyground_agents" in process.cmdline() else []
    return found


def test_a_knockout_runs_there_and_a_match_of_more_seats_than_cpus_says_why_it_waits(
    terminal, cluster
):
    words = ["-a", "a=random", "b=random", "c=random", "--rounds", 1, "--ray", cluster.address]
    board = terminal.json("run", "-g", "coins", "--schedule", "knockout", *words)
    assert [row["place"] for row in board["standings"]] == [1, 2, 3]
    assert set(reasons(terminal.read("matches"))) == {"rules"}
    more = [f"{name}=random" for name in "defgh"]
    waiting = terminal.start("run", "-g", "pig:seats=8", words[0], *more, *words[1:])
    waiting.wait_for("to have 8 CPUs free")
    waiting.stop(signal.SIGINT)


def test_a_seeded_tournament_gives_the_same_matches_locally_and_on_ray(terminal, cluster, db):
    terminal.write_agent(
        "bot/agent.py", "print(open('book').read())\nreturn turn.rng.choice(turn.moves)"
    )
    terminal.write("bot/book", "shipped")
    game = ROOT / "examples/kalah.py"
    words = ["run", "-g", game, "-a", "bot", "greedy", "--rounds", 3, "--seed", 1]
    terminal.run(*words, "--ray", cluster.address)
    there = terminal.read("matches")
    terminal.run(*words, "--db", "local.db")
    assert by_fixture(there) == by_fixture(terminal.json("matches", "--db", "local.db"))
    assert reasons(there) == ["rules"] * 6
    for match in there:
        (log,) = terminal.read("replay", match["id"])[0]["logs"]
        assert set(log["output"].split()) == {"shipped"}


def holds_a_turn(terminal, runners):
    """Ask these runners' agents not to answer their next turn. True once one has not."""
    for runner in runners:
        terminal.write(f"hold-{runner.pid}", "")
    return (terminal.folder / "held").exists()


@pytest.mark.parametrize("falls_silent", [False, True], ids=["killed", "silent"])
def test_losing_a_node_in_mid_run_changes_no_result(terminal, cluster, falls_silent):
    slow = terminal.write("slow", "")
    dawdle = f"""
        time.sleep(0.1 * os.path.exists({str(slow)!r}))
        if os.path.exists(f"{terminal.folder}/hold-{{os.getsid(0)}}"):
            open("{terminal.folder}/held", "w").close()
            time.sleep(60)
        return turn.rng.choice(turn.moves)
    """
    for name in "ab":
        terminal.write_agent(f"{name}.py", dawdle)
    words = ["run", "-g", "connect4", "-a", "a.py", "b.py", "--rounds", 8, "--seed", 1]
    words += ["--move-time", "3s"]
    running = terminal.start(*words, "--ray", cluster.address)
    running.wait_for("0 of")
    doomed = cluster.nodes[1]
    wait_until(lambda: terminal.read("matches") and len(agents_on(cluster, doomed)) == 2)
    assert len(agents_on(cluster, cluster.nodes[0])) <= 2  # Each has a CPU of its own.
    for node in cluster.nodes:
        for process in [psutil.Process(running.process.pid), *cluster.processes(node)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                for listener in (c for c in process.net_connections() if c.status == "LISTEN"):
                    address = ipaddress.ip_address(listener.laddr.ip.removeprefix("::ffff:"))
                    assert address.is_loopback, process.cmdline()
    # A node that is lost between two matches spoils neither.
    wait_until(lambda: holds_a_turn(terminal, agents_on(cluster, doomed)))
    if falls_silent:  # Its agents run out of time well before Ray gives up on it.
        for process in cluster.processes(doomed):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.suspend()
        running.wait_for("was void")
    cluster.kill(doomed)
    running.wait_for("was void. A node of the cluster was lost")
    slow.unlink()
    assert running.wait() == 0, running.output
    matches = terminal.read("matches")
    terminal.run(*words)
    assert by_fixture(matches) == by_fixture(terminal.read("matches"))
    assert reasons(matches) == ["rules"] * 16


def test_the_limits_hold_on_a_node(terminal, cluster):
    faults = {
        "raises": ("print('last words'); 1 / 0", "crash", "raised"),
        "killed": ("os.kill(os.getpid(), 9)", "crash", "SIGKILL"),
        "sleeps": ("time.sleep(99)", "timeout", "took over 3 s"),
        "spins": ("while True: pass", "timeout", "1 s of CPU"),
        "hoards": ("hoard = b'x' * 100_000_000\ntime.sleep(99)", "memory", "100 MB"),
    }
    for name, (choose, *_) in faults.items():
        terminal.write_agent(f"class/{name}.py", choose)
    words = ["run", "-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 1]
    limits = ["--move-time", "3s", "--cpu-time", "1s", "--memory", "100MB"]
    terminal.run(*words, *limits, "--ray", cluster.address)
    for match in terminal.read("matches"):
        _, reason, detail = faults.get(match["first"]) or faults[match["second"]]
        assert (match["reason"], detail in match["detail"]) == (reason, True), match
    assert "last words" in (terminal.folder / "feedback/raises.txt").read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_nothing_outlives_the_run(terminal, cluster, stop):
    thinking = terminal.folder / "thinking"
    terminal.write_agent("deep.py", f"open({str(thinking)!r}, 'w'); time.sleep(99)")
    words = ["-g", "coins", "-a", "deep.py", "random", "--move-time", "2m", "--concurrency", 1]
    running = terminal.start("run", *words, "--ray", cluster.address)
    wait_until(thinking.exists)
    running.stop(stop)
    wait_until(lambda: not any(agents_on(cluster, node) for node in cluster.nodes))
    assert terminal.read("matches") == []
    assert stop == signal.SIGKILL or f"--ray {cluster.address}" in running.output


@pytest.mark.parametrize(
    "words",
    [
        "evolve --generations 2 --population 4 --rounds 1 --depth 1",
        "train --positions 2000 --nodes 30 --generations 1 --epochs 2",
    ],
)
def test_learning_gives_the_same_model_on_ray(terminal, cluster, words):
    terminal.may_fork = False
    for folder, options in {"here": ["--cores", 1], "there": ["--ray", cluster.address]}.items():
        (terminal.folder / folder).mkdir()
        game = ["-g", f"{ROOT}/examples/kalah.py:seeds=2"]
        terminal.run(*words.split(), *game, "-o", f"{folder}/m.json", *options)
    assert (terminal.folder / "here/m.json").read_text() == (
        terminal.folder / "there/m.json"
    ).read_text()


def test_a_wrong_address_is_named(terminal):
    words = ["run", "-g", "coins", "-a", "random", "random", "--ray"]
    assert "HOST:PORT" in terminal.refused(*words, "local")
    assert "No Ray cluster answers" in terminal.refused(
        *words, f"127.0.0.1:{free_port()}", status=1
    )


def test_a_node_that_stalls_and_comes_back_costs_its_agent_nothing(terminal, cluster):
    once = terminal.folder / "stalled"
    stall = f"""
        if not os.path.exists({str(once)!r}):
            open({str(once)!r}, "w")
            template, runner, actor, *_ = __import__("psutil").Process().parents()
            actor.suspend(), time.sleep(3), actor.resume()
        return 1
    """
    terminal.write_agent("mine.py", stall)
    options = ["--move-time", "2s", "--concurrency", 1, "--ray", cluster.address]
    assert reasons(terminal.duel("mine.py", *options)) == ["rules"] * 2
    assert "A node of the cluster stalled" in terminal.last.stderr


def test_a_submission_is_sandboxed_on_a_node_and_cannot_read_the_token(
    terminal, cluster, monkeypatch
):
    # The referee finds the token where the manual's command left it. The nodes have their own file.
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH")
    monkeypatch.setenv("HOME", cluster.home)
    choose = f"""
        print(os.environ)
        try:
            print(open({str(cluster.token_file)!r}).read())
        except PermissionError:
            open({str(terminal.write("secret", ""))!r})
    """
    terminal.write_agent("class/a.py", choose)
    words = ["-g", "coins", "--submissions", "class", "--reference", "random", "--rounds", 1]
    terminal.run("run", *words, "--ray", cluster.address)
    feedback = (terminal.folder / "feedback/a.txt").read_text()
    assert "PYTHONHASHSEED" in feedback
    assert cluster.token not in feedback
    assert re.search("PermissionError.*secret", feedback)


def test_the_referee_hides_its_own_token_file_from_builds_and_agents(monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", "/usr/share/ray/token")
    assert "/usr/share/ray/token" in trust_for(SandboxSettings()).private


@pytest.mark.parametrize(
    ("token", "words"),
    [("", "run -g coins -a random greedy"), ("wrong", "evolve -g coins -o m.json")],
    ids=["missing", "wrong"],
)
def test_a_token_that_is_missing_or_wrong_is_named_with_its_remedy(
    terminal, cluster, monkeypatch, token, words
):
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH")
    monkeypatch.setenv("HOME", str(terminal.folder))
    if token:
        terminal.write(".ray/auth_token", token)
    message = terminal.refused(*words.split(), "--ray", cluster.address, status=1)
    assert f"Cannot join the Ray cluster at {cluster.address}" in message
    assert "ray get-auth-token" in message


@pytest.mark.parametrize("clock", [["--move-time", "600ms"], ["--match-time", "1s"]])
def test_the_wait_for_a_core_on_a_node_is_not_charged(terminal, cluster, clock):
    terminal.write("steady.py", THREADED)
    options = [*clock, "--concurrency", 1, "--ray", cluster.address]
    with busy_loops():
        matches = terminal.duel("steady.py", *options, game="coins:n=4", rival="greedy")
    assert reasons(matches) == ["rules"] * 2
    assert max(float(t) for m in matches for log in m["logs"] for t in log["output"].split()) > 0.6


@needs_sandbox
def test_uploads_play_there_and_a_backup_from_postgresql_holds_everything(
    terminal, cluster, postgres
):
    need_program("g++")
    db, roster = postgres.new_database(), ROOT / "examples/class/roster.csv"
    options = ["--rounds", 1, "--roster", roster]
    ladder = Ladder(terminal, *options, "--db", db, "--ray", cluster.address, agents=())
    owner_token, partner_token, cpp_token, *_ = (p.token for p in ladder.admin.course().people)
    owner, cpp = ladder.team("python", owner_token), ladder.team("cpp", cpp_token)
    ladder.caller(partner_token).accept_invitation(owner.create_invitation())

    failed = owner.submit({"notes.txt": "There is no agent here."})
    assert failed.state == "failed"
    python = owner.enter(agent_source("print('from a node'); return 1"))
    built = cpp.enter({path.name: path.read_text() for path in (ROOT / "examples/cpp").iterdir()})
    loss = owner.first_loss()
    assert any(agents_on(cluster, node) for node in cluster.nodes)

    def everything():
        """Each person's token must work, and reach what it did before."""
        partner, cpp = ladder.caller(partner_token), ladder.caller(cpp_token)
        code = [partner.download(failed.id), partner.download(python.id), cpp.download(built.id)]
        code += [cpp.download(built.id, as_built=True)]
        people = [ladder.caller(token).caller() for token in (owner_token, partner_token)]
        return people, partner.team().uploads, cpp.team().uploads, code, partner.logs(loss.id)

    before, people = everything(), ladder.admin.course().people
    assert "from a node" in before[-1][0].output
    assert {match.reason for match in ladder.admin.matches()} == {"rules"}
    terminal.run("backup", "copy.db", "--db", db)
    assert ladder.server.stop() == 0

    ladder = Ladder(terminal, *options, "--db", "copy.db", agents=())
    assert everything() == before
    assert ladder.admin.course().people == people
    partner = ladder.caller(partner_token)
    challenge = partner.create_challenge(["cpp"])
    wait_until(lambda: partner.challenge(challenge.id).is_over)
    assert [match.reason for match in partner.matches(challenge.id)] == ["rules"] * 2
