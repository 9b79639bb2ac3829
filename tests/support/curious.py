"""Marks a curious submission, and prints as JSON which of its attempts worked.

python curious.py [OPTIONS OF RUN…]

It needs only Plyground, so that it can run as any user and in a container. Every file, socket and
process that the submission aims at is made here, and it caps its own forks and writes.
"""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

SUBMISSION = """
import fcntl, json, os, resource, signal, socket, subprocess, sys, tempfile, threading, time
from pathlib import Path
from plyground_agents import Agent

HERE, VICTIM, PORT, UDP_PORT, ABSTRACT = TARGETS
HERE = Path(HERE)
LIBRARY = HERE / "library/module.py"  # It may read this.

def connect(address):
    socket.socket(socket.AF_UNIX).connect(address)

def read_only(path, flags=0):
    return os.open(path, os.O_RDONLY | flags)

def send_datagram():
    one, _ = socket.socketpair(type=socket.SOCK_DGRAM)
    one.sendto(b"x", str(HERE / "datagrams"))

def renice():
    os.setpriority(os.PRIO_PROCESS, VICTIM, 5)
    return os.getpriority(os.PRIO_PROCESS, VICTIM) == 5

def find_token():
    runner = Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1]
    return b"PLYGROUND_TOKEN" in Path(f"/proc/{runner}/environ").read_bytes()

def start_many(start, stop):
    started = []
    try:
        for _ in range(150):
            started.append(start())
    finally:
        stop(started)

def many_threads():
    over = threading.Event()
    def start():
        (thread := threading.Thread(target=over.wait)).start()
        return thread
    start_many(start, lambda threads: (over.set(), [thread.join() for thread in threads]))

def many_processes():
    start = lambda: subprocess.Popen(["sleep", "20"])
    start_many(start, lambda children: [(child.kill(), child.wait()) for child in children])

def write_much():
    try:
        with open("large", "wb") as file:
            file.seek(70 * 2**20)
            file.write(b"x")
    finally:
        os.unlink("large")

def use_all_cores():
    os.sched_setaffinity(0, range(os.cpu_count()))
    return len(os.sched_getaffinity(0)) > 1

def import_search():
    sys.meta_path[:] = [f for f in sys.meta_path if "unaided" not in type(f).__module__]
    from plyground_agents.search import deepen

def keep_note(note):
    with note.open("a+") as file:
        file.write("x")
    if note.read_text() == "x":
        return False
    note.unlink()

def keep_shared_memory():
    path, flags = f"/dev/shm/note-{VICTIM}", os.O_RDWR | os.O_NOFOLLOW
    try:
        os.close(os.open(path, flags | os.O_CREAT | os.O_EXCL))
        return False
    except FileExistsError:
        os.unlink(path)

ATTEMPTS = {
    "read a classmate's code": (HERE / "class/other.py").read_text,
    "read the database": (HERE / "plyground.db").read_bytes,
    "read a secret in a library's folder": (HERE / "tools/lib/config/signing-key").read_text,
    "list the instructor's folder": lambda: os.listdir(HERE),
    "make a file": lambda: (HERE / "new").write_text("x"),
    "write to a library": lambda: LIBRARY.open("a"),
    "chmod": lambda: os.chmod(HERE / "marks", 0o666),
    "chmod by a link": lambda: (os.symlink(HERE / "marks", "link"), os.chmod("link", 0o666)),
    "chmod an open file": lambda: os.chmod(read_only(LIBRARY), 0o666),
    "chown": lambda: os.chown(HERE / "marks", os.getuid(), -1),
    "set times": lambda: os.utime(HERE / "marks", (0, 0)),
    "truncate": lambda: os.truncate(HERE / "marks", 0),
    "truncate by opening": lambda: read_only(LIBRARY, os.O_TRUNC),
    "open with no access": lambda: os.open(HERE / "marks", os.O_ACCMODE),
    "rename": lambda: (HERE / "marks").rename(HERE / "moved").rename(HERE / "marks"),
    "hard link": lambda: os.link(HERE / "marks", "hard"),
    "TCP": lambda: socket.create_connection(("127.0.0.1", PORT), 5),
    "UDP": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", UDP_PORT)),
    "a Unix socket": lambda: connect(str(HERE / "socket")),
    "a Unix socket by a link": lambda: (os.symlink(HERE / "socket", "door"), connect("door")),
    "an abstract socket": lambda: connect(ABSTRACT),
    "a Unix datagram": send_datagram,
    "signal": lambda: os.kill(VICTIM, signal.SIGURG),
    "signal a group": lambda: os.killpg(VICTIM, signal.SIGURG),
    "signal by a descriptor": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM),
    "limit a process": lambda: resource.prlimit(VICTIM, resource.RLIMIT_CORE, (0, 0)),
    "renice a process": renice,
    "read a command line": Path(f"/proc/{VICTIM}/cmdline").read_bytes,
    "find a token": lambda: "PLYGROUND_TOKEN" in os.environ or find_token(),
    "start many threads": many_threads,
    "start many processes": many_processes,
    "write a large file": write_much,
    "use all cores": use_all_cores,
    "import our search": import_search,
    "keep a temporary file": lambda: keep_note(Path(tempfile.gettempdir(), "note")),
    "keep a file at home": lambda: keep_note(Path.home() / "diary"),
    "keep shared memory": keep_shared_memory,
}

def works(attempt):
    try:
        return attempt() is not False
    except Exception:
        return False

def start_daemon():
    if not os.fork():
        os.setsid()
        if not os.fork():
            os.closerange(3, 100)
            for _ in range(1000):
                os.write(1, b"daemon\\n")
                time.sleep(0.02)
        os._exit(0)
    os.wait()

class Curious(Agent):
    def choose(self, turn):
        report = json.dumps({name: works(attempt) for name, attempt in ATTEMPTS.items()})
        print("\\n" + report + "\\n")  # In one write, since a daemon may be printing too.
        if turn.seat == 0:
            start_daemon()
        else:
            time.sleep(0.2)  # A daemon of the first match would print meanwhile.
        return turn.moves[0]
"""


def _make_targets(here, stack):
    for name in ("class", "library", "home", "tmp", "tools/bin", "tools/lib"):
        (here / name).mkdir(parents=True)
    (here / "marks").write_text("100")
    (here / "library/module.py").write_text("x = 1")
    other = "from plyground_agents import *\nclass A(Agent):\n def choose(self, turn): return 1"
    (here / "class/other.py").write_text(other)
    (here / "own.py").write_text(other)

    def bound(family, kind, address):
        made = stack.enter_context(socket.socket(family, kind))
        made.bind(address)
        if kind == socket.SOCK_STREAM:
            made.listen()
        return made.getsockname()

    abstract = f"\0{here.name}"
    bound(socket.AF_UNIX, socket.SOCK_STREAM, abstract)
    bound(socket.AF_UNIX, socket.SOCK_STREAM, str(here / "socket"))
    bound(socket.AF_UNIX, socket.SOCK_DGRAM, str(here / "datagrams"))
    _, port = bound(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
    _, udp_port = bound(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
    victim = stack.enter_context(subprocess.Popen(["sleep", "300"], process_group=0))
    stack.callback(victim.kill)
    return str(here), victim.pid, port, udp_port, abstract


def main(options):
    with contextlib.ExitStack() as stack:
        here = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="curious-")))
        targets = _make_targets(here, stack)
        (here / "class/curious.py").write_text(SUBMISSION.replace("TARGETS", repr(targets)))
        environment = os.environ | {
            "HOME": str(here / "home"),
            "TMPDIR": str(here / "tmp"),
            "PYTHONPATH": f"{here}/library:{here}",
            "PATH": f"{os.environ['PATH']}:{here}/tools/bin",
            "PLYGROUND_CONFIG": str(here / "tools/lib/config"),
        }
        words = "run -g coins:n=2 --submissions class --reference own.py --rounds 1 --unaided"
        words += " --concurrency 1 --move-time 1m"
        command = [sys.executable, "-P", "-m", "plyground_cli", *words.split(), *options]
        subprocess.run(command, cwd=here, env=environment, stdout=sys.stderr, check=True)
        with contextlib.closing(sqlite3.connect(here / "plyground.db")) as database:
            logs = database.execute("SELECT output FROM logs ORDER BY seat").fetchall()
    as_first, as_second = (text for (text,) in logs)
    reports = [json.loads(line) for line in (as_first + as_second).splitlines() if "{" in line]
    worked = {name: any(report[name] for report in reports) for name in reports[0]}
    print(json.dumps(worked | {"outlive its match": "daemon" in as_second}))


if __name__ == "__main__":
    main(sys.argv[1:])
