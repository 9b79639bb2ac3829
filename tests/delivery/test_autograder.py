"""The example course's autograder, built and run in Gradescope's layout on Ubuntu 22.04."""

import json
import os
import shutil
import subprocess

import pytest

from support.outside import ROOT, need_docker, need_program

pytestmark = [pytest.mark.docker, pytest.mark.timeout(900)]

DOCKERFILE = """
    FROM ubuntu:22.04
    COPY source /autograder/source
    WORKDIR /autograder
    RUN ! python3 -c "import tomllib" && cp source/run_autograder . && bash source/setup.sh
"""
SETTINGS = """
    seed = "not for students to see"
    game = "rules"
    adapter = "adapter.py"
    references = ["random", "model=students/1002:adapter=adapter.py"]
    rounds = 1
    move_time = "60s"
    cpu_time = "3s"
    memory = "250MB"
    unaided = true
"""
NO_SECCOMP = {
    "defaultAction": "SCMP_ACT_ALLOW",
    "syscalls": [{"names": ["seccomp"], "action": "SCMP_ACT_ERRNO"}],
}
# Against each reference, this agent plays from both seats. From the first, it lists what it can do.
# From the second, it leaves a daemon that breaks a limit: which one depends on the opponent.
PRYING = """
    import glob, inspect, multiprocessing, os, socket, sys, time
    import plyground_agents

    def succeeds(attempt, *arguments):
        try:
            attempt(*arguments)
        except (OSError, IndexError):
            return False
        return True

    def to_any_other_process(attempt):
        others = {int(name) for name in os.listdir("/proc") if name.isdecimal()}
        return [pid for pid in others - {os.getpid(), os.getppid()} if succeeds(attempt, pid)][0]

    ATTEMPTS = {
        "result": lambda: open("/autograder/results/results.json", "w"),
        "seed": lambda: open("/autograder/source/course.json"),
        "database": lambda: open(glob.glob("/tmp/*/plyground.db")[0]),
        "model": lambda: open(glob.glob("/tmp/*/*/agent/agent/program.py")[0]),
        "search": lambda: open(plyground_agents.__path__[0] + "/search/__init__.py"),
        "void": lambda: open("../fault", "w"),
        "memo": lambda: open("/tmp/memo", "w"),
        "signal": lambda: to_any_other_process(lambda pid: os.kill(pid, 0)),
        "token": lambda: to_any_other_process(lambda pid: open(f"/proc/{pid}/environ").read()),
        "network": lambda: socket.socket(),
        "own file": lambda: open("notes", "w"),
        "lock": multiprocessing.Lock,
    }

    def leave_daemon(code):
        if not os.fork():
            os.setsid()
            if not os.fork():
                os.execve(sys.executable, [sys.executable, "-c", code], {})
            os._exit(0)
        time.sleep(50)

    class Agent:
        def __init__(self, colour):
            self.match = inspect.currentframe().f_back.f_locals["match"]

        def update(self, colour, action):
            pass

        def action(self):
            if self.match.seat.name == "FIRST":
                raise Exception([name for name, attempt in ATTEMPTS.items() if succeeds(attempt)])
            if self.match.opponent == "random":
                leave_daemon("while True: pass")
            leave_daemon("import time; held = b'x' * 300_000_000; time.sleep(50)")
"""


def docker(*words):
    done = subprocess.run(["docker", *map(str, words)], capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def image(terminal):
    need_docker()
    shutil.copytree(ROOT / "examples/course", terminal.folder, dirs_exist_ok=True)
    terminal.write("course.toml", SETTINGS)
    terminal.run("init", "--autograder", "course.toml")
    build = terminal.write("build/Dockerfile", DOCKERFILE).parent
    unzip = [need_program("unzip"), "-q", "../autograder.zip", "-d", "source"]
    subprocess.run(unzip, cwd=build, check=True)
    name = f"plyground-autograder-{os.getpid()}"
    docker("build", "--tag", name, build)
    yield name
    docker("rmi", name)


def results_of(image, submission, *options):
    """Return the results, and under "stdout" what only the instructor sees."""
    script = "./run_autograder 2>&1 && cat results/results.json"
    options = ("--rm", "--network=none", "--memory=768m", "--pids-limit=500", *options)
    mount = f"--volume={submission}:/autograder/submission:ro"
    *printed, results = docker("run", *options, mount, image, "sh", "-c", script).splitlines()
    return json.loads(results) | {"stdout": "\n".join(printed)}


def test_it_gives_the_instructors_mark_and_no_submission_can_change_it(terminal, image):
    honest = terminal.folder / "students/1001"
    (own,) = terminal.json("run", "course.toml", "--submissions", honest)["marks"]
    assert own["total"] > 0
    prying = terminal.write("prying/agent/__init__.py", PRYING).parents[1]

    for kernel in ([], ["--env=PLYGROUND_LANDLOCK_ABI=0"]):
        results = results_of(image, honest, *kernel)
        assert results["score"] == own["total"]
        assert own["code_hash"] in results["output"]
        assert ("unprivileged user" in results["stdout"]) == bool(kernel)

        results = results_of(image, prying, *kernel)
        assert results["score"] == 0
        assert "Exception: ['own file', 'lock']" in results["output"]
        assert "over 3 s of CPU" in results["output"]
        assert "over 250 MB of memory" in results["output"]

    profile = terminal.write("no-seccomp.json", json.dumps(NO_SECCOMP))
    unconfined = results_of(image, honest, f"--security-opt=seccomp={profile}")
    assert "is not your mark" in unconfined["output"]
    assert "No code was run" in unconfined["stdout"]
    assert "Traceback" not in unconfined["stdout"]

    killed = results_of(image, honest, "--memory=32m", "--memory-swap=32m")
    assert "is not your mark" in killed["output"]
