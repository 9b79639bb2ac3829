"""Records what a release promises, in a new folder under tests/releases."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from support import release_course
from support.outside import ROOT
from support.surface import keys_in, surface
from support.terminal import Terminal, wait_until

RELEASES = ROOT / "tests/releases"
# What users keep, and the command that writes each.
FILES = {
    "starter.py": "init starter.py",
    "race.py": "init race.py --rules",
    "hand-set.json": "init hand-set.json -g tictactoe",
    "network.json": "train -g tictactoe --positions 3000 --hidden 4 -o network.json",
    "weights.json": "evolve -g tictactoe --generations 2 --depth 1 -o weights.json",
}
# What is read from the first database. Each is followed by --db.
READINGS = [
    "tournament list",
    "versions",
    "report --tournament 2",
    "leaderboard --game connect4",
    *(f"leaderboard --cross-table --tournament {id}" for id in range(1, 6)),
    *(f"matches --tournament {id}" for id in range(1, 6)),
    *(f"replay {id}" for id in range(1, 7)),
]
SEARCHES = [
    f"solve tictactoe --moves b2 --with minimax:depth=1,eval={file}"
    for file in FILES
    if file.endswith(".json")
]
# Their answers may change, but not their JSON's keys.
OTHERS = [
    "games",
    "perft coins 2",
    "verify",
    "export --tournament 1 --format jsonl",
    "rate results.csv",
    "review 2",
    "review --tournament 1",
    "tree coins:n=5 --depth 1",
    "study states -g coins:n=5",
    "study ordering --depth 2 --trees 1",
    "study suboptimal --matches 1 --epsilon 0.5",
    "study utilities --trees 1",
    "check starter.py --rounds 1",
    "check race.py",
    "run -g race.py -a greedy random --dry-run",
    "run -g race.py -a greedy random --rounds 1",
    "compare greedy random -g coins --rounds 1",
    "train -g tictactoe --positions 3000 --hidden 4 --generations 1 -o trained.json",
    "evolve -g tictactoe --generations 1 --depth 1 -o evolved.json",
]


def json_keys(terminal, words):
    if words.endswith("jsonl"):
        answer = list(map(json.loads, terminal.run(*words.split()).stdout.splitlines()))
    else:
        answer = terminal.json(*words.split())
    return sorted(set(keys_in(answer)))


def _play(terminal):
    """A round robin with a crash, a class, a comparison, a user's game, and one unfinished."""
    shutil.copytree(ROOT / "examples/class", terminal.folder / "class")
    terminal.write_agent("moody.py", "print('thinking')\nassert turn.seat\nreturn 'hold'")
    marking = "run -g connect4 --reference greedy --weight greedy=10 --rounds 1 --submissions"
    for words in (
        "run -g pig:goal=9 -a moody.py random expectimax --rounds 1",
        f"{marking} class/submissions",
        f"{marking} class/submissions class/resubmitted",
        "compare greedy random -g connect4 --rounds 2",
        "run -g race.py:goal=7 -a greedy random --rounds 1",
        "export --tournament 1 -o results.csv",
    ):
        terminal.run(*words.split())
    server = terminal.serve("-g", "coins:n=5", "-a", "random", "remote:far", "--rounds", 2)
    server.join("far", version="2.0").expect("match_start")
    wait_until(lambda: terminal.read("tournament", "list")[4:])
    server.stop()


def _write_json(path, answers):
    lines = (f"{json.dumps(words)}: {json.dumps(answer)}" for words, answer in answers.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _record(terminal, folder):
    buf = [Path(sys.executable).with_name("buf"), "build", "--exclude-source-info"]
    subprocess.run([*buf, ROOT / "protos", "-o", folder / "protocol.binpb"], check=True)
    (folder / "surface.txt").write_text("\n".join(sorted(surface())) + "\n")
    for words in FILES.values():
        terminal.run(*words.split())
    _play(terminal)
    terminal.run("backup", folder / "results.sqlite")
    for name in (*FILES, "results.csv"):
        shutil.copy(terminal.folder / name, folder)
    answers = {words: terminal.read(*words.split()) for words in READINGS}
    answers |= {words: terminal.json(*words.split()) | {"seconds": None} for words in SEARCHES}
    _write_json(folder / "answers.json", answers)
    _write_json(folder / "keys.json", {words: json_keys(terminal, words) for words in OTHERS})


def _record_course(terminal, folder):
    release_course.play(terminal)
    terminal.run("backup", folder / "course.sqlite")
    shutil.copy(terminal.folder / "class.zip", folder)
    answers = {words: terminal.read(*words.split()) for words in release_course.READINGS}
    _write_json(folder / "course-answers.json", answers)


def main():
    (folder := RELEASES / version("plyground")).mkdir()
    os.environ["XDG_DATA_HOME"] = f"{folder}/data"
    for record in (_record, _record_course):
        with (
            tempfile.TemporaryDirectory() as scratch,
            contextlib.closing(Terminal(Path(scratch))) as terminal,
            contextlib.chdir(scratch),  # `report` writes its feedback there.
        ):
            os.environ["PLYGROUND_CONFIG"] = f"{scratch}/config"
            terminal.may_fork = False
            record(terminal, folder)


if __name__ == "__main__":
    main()
