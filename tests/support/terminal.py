"""Runs the real command, in a folder of the test's own."""

import contextlib
import functools
import io
import json
import re
import signal
import socket
import subprocess
import sys
import textwrap
import threading
import time

import grpc
import pytest
from typer.main import get_command

from plyground.v1.results_pb2_grpc import ResultsServiceStub
from plyground.v1.tournaments_pb2_grpc import TournamentServiceStub
from plyground_agents.transport.wire import Address
from plyground_cli.app import make_app
from support.forks import CAN_FORK, Forked, run_forked
from support.raw_agent import RawAgent

PLYGROUND = (sys.executable, "-P", "-m", "plyground_cli")


@functools.cache
def _command():
    return get_command(make_app())  # It takes a tenth of a second.


def wait_until(condition, seconds=60):
    deadline, spent = time.monotonic() + seconds, time.thread_time()
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        # Looking must not take the cores from what it is waiting for.
        time.sleep(min(0.3, max(0.03, 4 * (time.thread_time() - spent))))
        spent = time.thread_time()
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Background:
    def __init__(self, command, folder, forked=False, **options):
        usual = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        if forked:
            self.process = Forked(command[len(PLYGROUND) :], folder)
        else:
            self.process = subprocess.Popen(command, cwd=folder, text=True, **usual | options)
        self.output = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output += line

    def wait_for(self, pattern):
        wait_until(lambda: re.search(pattern, self.output) or not self._reader.is_alive())
        found = re.search(pattern, self.output)
        assert found, f"{self.output}Exit status: {self.process.poll()}"
        return found

    def wait(self):
        status = self.process.wait(60)
        self._reader.join(5)
        return status

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        return self.wait()

    def kill(self):
        self.process.kill()
        return self.wait()


class Server(Background):
    def connect(self):
        self.address = self.wait_for(r"Listening on (\S+)\. ")[1]
        self.channel = Address(self.address).open_channel()
        self.results = ResultsServiceStub(self.channel)
        self.tournaments = TournamentServiceStub(self.channel)

    def join(self, name, **hello):
        """A registered and welcomed agent that the test plays by hand."""
        agent = RawAgent(self.channel, name)
        agent.register()
        agent.open(**hello)
        agent.expect("welcome")
        return agent


def refusal(call, *args, **options):
    with pytest.raises(grpc.RpcError) as raised:
        call(*args, **options)
    return f"{raised.value.code().name}: {raised.value.details()}"


def reasons(matches):
    return [match["reason"] for match in matches]


def loser(match):
    return {"1-0": match["second"], "0-1": match["first"]}[match["result"]]


class Terminal:
    def __init__(self, folder):
        self.folder = folder
        self.db = str(folder / "plyground.db")
        self.command = PLYGROUND
        self.may_fork = CAN_FORK  # Forks share one seed for hashing, so sets keep one order.
        self._started = []

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def write_agent(self, name, choose="return turn.rng.choice(turn.moves)", before=""):
        body = textwrap.indent(textwrap.dedent(choose).strip("\n"), " " * 8)
        head = f"import os, sys, time\nfrom plyground_agents import *\n{textwrap.dedent(before)}"
        return self.write(
            name, f"{head}\nclass Mine(Agent):\n    def choose(self, turn):\n{body}\n"
        )

    def run(self, *words, status=0, **options):
        words = list(map(str, words))
        if self.may_fork and self.command == PLYGROUND and not options:
            done = run_forked(words, self.folder)
        else:
            done = subprocess.run(
                [*self.command, *words], cwd=self.folder, capture_output=True, text=True, **options
            )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--format", "json", **options).stdout)

    def refused(self, *words, status=2):
        """The message, which must come without a result or a traceback."""
        done = self.run(*words, status=status)
        assert not done.stdout
        assert "Traceback" not in done.stderr
        return done.stderr

    def duel(self, agent, *options, game="coins:n=9", rival="random"):
        """Plays one pair, and returns its matches, each with its logs."""
        self.last = self.run("run", "-g", game, "-a", agent, rival, "--rounds", 1, *options)
        return [self.read("replay", match["id"])[0] for match in self.read("matches")]

    def here(self, *words):
        """The JSON of a command that starts nothing, run in this process to save time."""
        words = [*map(str, words), "--format", "json"]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            _command().main(words, standalone_mode=False)
        return json.loads(printed.getvalue())

    def read(self, *words):
        return self.here(*words, "--db", self.db)

    def start(self, *words, kind=Background, **options):
        forked = self.may_fork and self.command == PLYGROUND and not options
        started = kind([*self.command, *map(str, words)], self.folder, forked, **options)
        self._started.append(started)
        return started

    def serve(self, *words, port=0, web=False):
        pages = ["--web-port", 0] if web else ["--no-web"]
        server = self.start("serve", "--port", port, *pages, *words, kind=Server)
        server.connect()
        return server

    def close(self):
        for started in reversed(self._started):
            try:
                started.stop()
            finally:
                started.process.kill()
        for server in [started for started in self._started if isinstance(started, Server)]:
            assert "Traceback" not in server.output, server.output


def by_fixture(matches):
    return sorted((m["round"], m["first"], m["second"], m["moves"], m["result"]) for m in matches)


def log_of(match, agent):
    seat = "first" if match["first"] == agent else "second"
    return next(log for log in match["logs"] if log["seat"] == seat)


def usage_of(match, agent):
    return match["usage"][match["second"] == agent]
