"""The SDK's structure: what importing it costs, its errors, and which file is the agent."""

import multiprocessing
import os
import pickle
import queue
import subprocess
import sys
import time

import pytest

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.bundles.folders import holds_one_agent
from plyground_agents.learning.workers import local_workers
from plyground_agents.spec.parsing import parse_path
from plyground_app.events import listening
from plyground_app.playing.sandboxing import _shown_output
from plyground_app.submissions.finding import find_entry, withheld_imports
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
    found = find_entry(tmp_path, EntryRules()).layout
    assert parse_path(tmp_path).entry == found.entry == tmp_path / entry


def test_the_alphabet_chooses_no_entry(tmp_path):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text(AGENT)
    with pytest.raises(SpecError, match=r"\(a.py, b.py\). Rename the one to play to agent.py"):
        find_entry(tmp_path, EntryRules())
    with pytest.raises(SpecError, match=r"several agents \(a.py, b.py\)"):
        parse_path(tmp_path)


def test_a_helper_named_like_the_usual_file_is_not_a_folders_agent(tmp_path):
    (tmp_path / "Agent.py").write_text("")
    (tmp_path / "mine.py").write_text(AGENT)
    if (tmp_path / "agent.py").exists():
        pytest.skip("This file system ignores case.")
    assert parse_path(tmp_path).entry == tmp_path / "mine.py"


def test_two_submissions_stay_two_though_one_imports_the_others_name(tmp_path):
    (tmp_path / "ann.py").write_text(f"import bob\n{AGENT}")
    (tmp_path / "bob.py").write_text(AGENT)
    assert not holds_one_agent(tmp_path)


@pytest.mark.parametrize(
    "code",
    [
        "import plyground; plyground.solve",
        "from plyground import tree",
        "import plyground_app.analysis.solutions",
        "import plyground_app.learning.training",
        "import plyground_app.drawing.tree.traced",
        "import plyground_agents.search.models.files",
        "import plyground_agents.builtin.sparring",
    ],
)
def test_unaided_code_reaches_no_search_through_the_application(code):
    variables = os.environ | {"PLYGROUND_UNAIDED": "1"}
    done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True)
    assert b"is withheld here" in done.stderr


def test_an_import_of_the_applications_searches_is_noted(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("from plyground import run, solve\nimport plyground_app.learning.training")
    assert withheld_imports(parse_path(file)) == [
        "mine.py imports our plyground.solve.",
        "mine.py imports our plyground_app.learning.",
    ]


def test_learnings_workers_leave_the_callers_processes_running():
    own = multiprocessing.get_context("spawn").Process(target=time.sleep, args=[60])
    own.start()
    try:
        with local_workers(1):
            pass
        own.join(0.2)
        assert own.is_alive()
    finally:
        own.kill()
