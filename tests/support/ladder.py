"""A server that takes uploads, and its people, who call it over gRPC."""

import io
import secrets
import zipfile

import pytest

from plyground_agents.transport.tokens import admin_token_path, config_folder, read_secret
from plyground_agents.transport.wire import bearer
from plyground_server.rpc.team_client import TeamClient
from support.terminal import wait_until

needs_sandbox = pytest.mark.skipif("sys.platform != 'linux'", reason="Uploads need the sandbox.")

GAME = "coins:n=9"
MAKE = "cp bot.in bot; chmod +x bot"
_SHELL_BOT = """#!/bin/sh
while read word first rest; do
  case $word in match) echo ready;; choose) echo "move $first";; esac
done
"""


def agent_source(choose="return turn.moves[0]", before=""):
    return (
        f"import os, time\nfrom plyground_agents import Agent\n{before}\n"
        f"class Mine(Agent):\n    def choose(self, turn):\n        {choose}\n"
    )


def built(command=MAKE):
    """The files of an agent whose program exists only once a build has run `MAKE`."""
    return {"agent.toml": f"run = 'stdio:./bot'\nbuild = '''{command}'''\n", "bot.in": _SHELL_BOT}


def zipped(files):
    with io.BytesIO() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return packed.getvalue()


class Caller(TeamClient):
    def __init__(self, channel, token):
        super().__init__(channel, bearer(token) if token else None)
        self.token = token

    def send(self, content=None, file_name="agent.py"):
        """Upload a Python source, or a zip of the files in a dictionary, and do not wait."""
        if isinstance(content, dict):
            return self.create_upload("agent.zip", zipped(content))
        return self.create_upload(file_name, (content or agent_source()).encode())

    def verdict(self, upload):
        *_, last = self.watch_upload(upload.id)
        return last

    def submit(self, *args, **options):
        return self.verdict(self.send(*args, **options))

    def enter(self, *args, **options):
        upload = self.submit(*args, **options)
        assert upload.state == "entered", upload.report
        return upload

    def first_loss(self):
        return wait_until(lambda: self.losses().losses)[-1]


class Ladder:
    def __init__(self, terminal, *options, game=GAME, agents=("minimax:depth=9",), **serving):
        self._terminal, self._serving = terminal, serving
        own = ["--agent", *agents] if agents else []
        self.options = ["--game", game, "--uploads", *own, *options]
        self.start()

    def start(self, *more):
        self.server = self._terminal.serve(*self.options, *more, **self._serving)
        self._serving["port"] = self.server.address.rpartition(":")[2]
        self.server.wait_for("Uploads enter tournament|closed to uploads")
        self.admin = self.caller(read_secret(admin_token_path()))

    def caller(self, token):
        return Caller(self.server.channel, token)

    def team(self, name, token=None):
        """Register a name, and return its owner."""
        owner = self.caller(token or secrets.token_hex(16))
        owner.register(name, owner.token, "" if token else self.join_code)
        return owner

    @property
    def join_code(self):
        file = config_folder() / "join-code"
        return file.read_text() if file.exists() else ""
