"""The SDK's structure: what importing it costs, its errors, and which file is the agent."""

import os
import pickle
import queue
import subprocess
import sys

import pytest

from plyground_agents.spec.parsing import parse_path
from plyground_app.events import listening
from plyground_app.playing.sandboxing import _shown_output
from plyground_app.submissions.entries import find_entry
from plyground_common.errors import PlygroundError
from plyground_games import IllegalMove, SpecError
from plyground_sandbox.policy import SandboxUnavailable

AGENT = "class Mine:\n    def choose(self, turn): ...\n"


def test_importing_the_sdk_loads_neither_grpc_nor_the_built_in_agents():
    code = "import sys, plyground_agents; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"grpc", "google.protobuf", "plyground_agents.builtin", "numpy"}


def test_what_a_sandboxed_agent_prints_reaches_the_listener():
    events = queue.SimpleQueue()
    with listening(events.put), _shown_output() as pipe:
        os.write(pipe, b"hello\n")
    assert events.get(timeout=60).text == "hello"


def test_the_agent_command_names_its_option_for_the_join_code(terminal):
    server = terminal.serve("--join-code-file", "code")
    assert "with --join-code" in terminal.refused("agent", "a=random", "--server", server.address)


def test_the_health_check_passes_for_a_serving_referee(terminal):
    server = terminal.serve()
    subprocess.run([sys.executable, "-m", "plyground_cli.health", server.address], check=True)


def test_errors_share_one_base():
    assert issubclass(IllegalMove, ValueError)
    assert issubclass(IllegalMove, PlygroundError)
    error = pickle.loads(pickle.dumps(SandboxUnavailable("it needs Linux")))
    assert (str(error), error.refused) == ("There is no sandbox here: it needs Linux", False)
    assert SpecError().refused


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"agent.py": "", "other.py": AGENT}, "agent.py"),
        ({"mine.py": "", "notes.txt": ""}, "mine.py"),
        ({"mine.py": AGENT, "helper.py": "# def choose(turn):\n"}, "mine.py"),
        ({"mine.py": f"import base\n{AGENT}", "base.py": AGENT}, "mine.py"),
        ({"mine.py": f"{AGENT}oops(", "helper.py": ""}, "mine.py"),
    ],
)
def test_a_folder_and_a_submission_start_from_the_same_file(tmp_path, files, entry):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert parse_path(tmp_path).entry == find_entry(tmp_path, "agent.py").path == tmp_path / entry


def test_only_a_submission_is_guessed_at(tmp_path):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text(AGENT)
    assert find_entry(tmp_path, "agent.py")[:2] == (tmp_path / "a.py", True)
    with pytest.raises(SpecError, match=r"several agents \(a.py, b.py\)"):
        parse_path(tmp_path)
