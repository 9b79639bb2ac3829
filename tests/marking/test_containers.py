"""Submissions in real containers."""

import json
import os
import shutil
import signal
import socket
import subprocess

import pytest

from plyground_server.launch.containers import LABEL
from support.classes import AGENT, agent_that, guides_commands
from support.documents import block_with
from support.outside import ROOT, need_docker
from support.terminal import by_fixture, reasons, wait_until

pytestmark = [pytest.mark.docker, pytest.mark.timeout(600)]

RUN = ["run", "--submissions", "class", "--reference", "random", "--rounds", 1, "--seed", 1]


def docker(*words, **options):
    return subprocess.check_output(["docker", *words], text=True, **options).strip()


def containers():
    return docker("ps", "--all", "--quiet", "--filter", f"label={LABEL}").split()


@pytest.fixture(scope="module", autouse=True)
def image():
    need_docker()
    (build,) = (line for line in guides_commands() if line.startswith("docker build"))
    subprocess.run(build, shell=True, cwd=ROOT, check=True, capture_output=True)


@pytest.fixture(autouse=True)
def none_is_left():
    before = containers()
    yield
    assert containers() == before


def logs_by_student(terminal):
    matches = [terminal.read("replay", match["id"])[0] for match in terminal.read("matches")]
    return {match["first"]: match for match in matches if match["first"] != "random"}


def test_a_seeded_tournament_gives_the_same_matches_locally_and_in_containers(terminal):
    terminal.write(
        "class/shared.py", agent_that("return random.choice(turn.moves)", before="import random")
    )
    terminal.write(
        "class/data/agent.py", agent_that("print(open('book.txt').read(), turn.position.seat)")
    )
    terminal.write("class/data/book.txt", "from the book")
    words = [*RUN, "-g", ROOT / "examples/kalah.py"]
    terminal.run(*words)
    here = terminal.read("matches")
    terminal.run(*words, "--isolate")
    there = terminal.read("matches")[len(here) :]
    assert by_fixture(there) == by_fixture(here)
    assert reasons(there) == ["rules"] * 4

    (match,) = (terminal.read("replay", m["id"])[0] for m in there if m["first"] == "data")
    assert "from the book" in match["logs"][0]["output"]
    for mark in terminal.json("report")["marks"]:
        assert 20 * 2**20 < mark["peak_memory_bytes"] < 100 * 2**20
        assert mark["cpu_seconds"] < 0.3
    assert "as the stored match did" in terminal.run("replay", match["id"], "--rerun").stderr


NOSY = """
import grpc, json, os, socket, sys, plyground_agents
from pathlib import Path
from plyground.v1 import results_pb2, results_pb2_grpc

def works(deed):
    try:
        return deed() is not False
    except Exception:
        return False

def ask_for_matches():
    channel = grpc.insecure_channel(os.environ["PLYGROUND_SERVER"])
    stub = results_pb2_grpc.ResultsServiceStub(channel)
    return stub.ListMatches(results_pb2.ListMatchesRequest(), timeout=5)

def import_search():
    sys.meta_path[:] = [hook for hook in sys.meta_path if "plyground" not in hook.__module__]
    from plyground_agents.search import deepen

status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
print(json.dumps({{
    "own file": works(Path("agent.py").read_text),
    "scratch": works(Path("/tmp/mine").touch),
    "another's file": works(Path({other!r}).read_text),
    "the database": works(Path({database!r}).read_bytes),
    "the listener": works(lambda: socket.create_connection(("127.0.0.1", {port}), 2)),
    "a network": [name for _, name in socket.if_nameindex()] != ["lo"],
    "results": works(ask_for_matches),
    "writing": works(Path("new").touch) or works(Path("/var/tmp/new").touch),
    "root": os.getuid() == 0,
    "capabilities": bool(int(status["CapBnd"], 16)),
    "our search": works(import_search),
    "its source": any(Path("/src").rglob("*.py")),
}}))
"""


def test_an_agent_reaches_the_referee_and_nothing_else(terminal):
    other = terminal.write("class/other.py", AGENT)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        nosy = NOSY.format(other=str(other), database=terminal.db, port=listener.getsockname()[1])
        terminal.write("class/nosy/agent.py", agent_that(before=nosy))
        able = []
        for options in (["--no-sandbox"], ["--isolate"]):
            terminal.run(*RUN, "-g", "coins", "--unaided", *options)
            matches = [terminal.read("replay", m["id"])[0] for m in terminal.read("matches")]
            last = [log["output"] for match in matches for log in match["logs"]][-1]
            able.append({deed for deed, works in json.loads(last).items() if works})
    assert able[0] >= {"another's file", "the database", "the listener", "results", "our search"}
    assert able[1] == {"own file", "scratch"}
    assert reasons(matches) == ["rules"] * 8


def test_dockers_proxy_passwords_stay_out_of_a_container(terminal, monkeypatch):
    monkeypatch.setenv(
        "DOCKER_HOST", docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
    )
    kinds = ("httpProxy", "httpsProxy", "ftpProxy", "allProxy", "noProxy")
    proxies = dict.fromkeys(kinds, "http://teacher:hunter2@127.0.0.1:9")
    config = terminal.write("docker/config.json", json.dumps({"proxies": {"default": proxies}}))
    monkeypatch.setenv("DOCKER_CONFIG", str(config.parent))
    assert "hunter2" in docker("run", "--rm", "--entrypoint=env", "plyground:local")

    terminal.write("class/a.py", agent_that("print(os.environ)", before="import os"))
    terminal.run(*RUN, "-g", "coins:n=3", "--isolate", "--env", "NO_PROXY=chosen")
    output = logs_by_student(terminal)["a"]["logs"][0]["output"]
    assert "'NO_PROXY': 'chosen'" in output
    assert "hunter2" not in output


def test_faults_get_the_reasons_that_they_would_locally(terminal):
    faults = {
        "raises": ("print('last words'); 1 / 0", "crash"),
        "exits": ("os._exit(3)", "crash"),
        "segfaults": ("os.kill(os.getpid(), 11)", "crash"),
        "sleeps": ("time.sleep(99)", "timeout"),
        "hoards": ("hoard = [b'x' * 10**8 for _ in range(99)]", "memory"),
        "swarms": ("[Timer(99, int).start() for _ in range(200)]", "crash"),
    }
    for name, (line, _) in faults.items():
        terminal.write(
            f"class/{name}.py",
            agent_that(line, before="import os, time; from threading import Timer"),
        )
    terminal.write("class/lost/agent.toml", 'run = "cmd:no-such-program"')
    terminal.run(*RUN, "-g", "coins", "--isolate", "--move-time", "3s", "--memory", "500MB")
    matches = logs_by_student(terminal)
    assert matches.pop("lost")["reason"] == "crash"
    assert {name: match["reason"] for name, match in matches.items()} == {
        name: reason for name, (_, reason) in faults.items()
    }
    assert matches["raises"]["logs"][0]["output"] == "last words\n"
    assert "ZeroDivisionError" in matches["raises"]["logs"][0]["traceback"]
    assert "start new thread" in matches["swarms"]["logs"][0]["traceback"]
    assert "status 3" in matches["exits"]["detail"]
    assert "SIGSEGV" in matches["segfaults"]["detail"]


def change_engine(terminal, monkeypatch, replacement):
    """Put a script before Docker's client. It edits the JSON that the real engine reports."""
    real = shutil.which("docker")
    script = f"""\
        #!/bin/sh
        case "$*" in
        *json*) {real} "$@" | sed -E '{replacement}' ;;
        *--cpus=*) echo "NanoCPUs can not be set" >&2; exit 1 ;;
        *) exec {real} "$@" ;;
        esac
    """
    terminal.write("bin/docker", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(terminal.folder / "bin"), prepend=os.pathsep)


def test_a_rootless_engine_that_misses_a_kill_for_memory_changes_no_reason(terminal, monkeypatch):
    change_engine(terminal, monkeypatch, r's/("(CpuCfsQuota|OOMKilled)":)true/\1false/')
    # A file in memory is in no process's resident size, so only the kernel's limit stops this.
    hoard = "file = os.memfd_create(''); [os.write(file, b'x' * 10**6) for _ in range(999)]"
    terminal.write("class/hoards.py", agent_that(hoard, before="import os"))
    done = terminal.run(*RUN, "-g", "coins", "--isolate", "--memory", "100MB", "--move-time", "30s")
    assert done.stderr.count("cannot keep a container to one CPU") == 1
    assert reasons(terminal.read("matches")) == ["memory"] * 2

    terminal.write("class/hoards.py", agent_that("os.kill(os.getpid(), 9)", before="import os"))
    terminal.run(*RUN, "-g", "coins", "--isolate", "--db", "killed.db")
    assert reasons(terminal.json("matches", "--db", "killed.db")) == ["crash"] * 2


def test_no_agent_runs_on_an_engine_that_cannot_limit_memory(terminal, monkeypatch):
    change_engine(terminal, monkeypatch, r's/("MemoryLimit":)true/\1false/')
    terminal.write("class/a.py", AGENT)
    image = ["-a", "docker:plyground:local", "random"]
    for words in ([*RUN, "--isolate"], ["run", *image], ["check", image[1]]):
        message = terminal.refused(*words, "-g", "coins", status=1)
        assert "cannot limit a container's memory" in message
    assert terminal.read("matches") == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_no_container_outlives_its_run(terminal, stop):
    before = containers()
    terminal.write("class/a.py", agent_that("time.sleep(99)", before="import time"))
    running = terminal.start(*RUN, "-g", "coins", "--isolate", "--move-time", "2m")
    running.wait_for("0 of")
    wait_until(lambda: containers() != before)
    running.stop(stop)
    wait_until(lambda: containers() == before)
    assert terminal.read("matches") == []


def test_an_image_is_an_agent_and_a_wrong_one_blames_nobody(terminal):
    terminal.write("mine.py", AGENT)
    terminal.write("Dockerfile", block_with("docs/sandbox.md", "dockerfile", "ENTRYPOINT"))
    docker("build", "--quiet", "--tag", "plyground-test-agent", terminal.folder)
    try:
        assert reasons(terminal.duel("docker:plyground-test-agent")) == ["rules"] * 2
        terminal.run("check", "mine.py", "--image", "plyground-test-agent", "--rounds", 1)
    finally:
        docker("image", "rm", "plyground-test-agent")
    assert "has no image nothing" in terminal.refused("check", "docker:nothing", status=2)
    assert "No module named" in terminal.refused("check", "mine.py", "--image", "python:3.11-slim")
    assert "chess" in terminal.refused("check", "mine.py", "--isolate", "-g", "chess")
