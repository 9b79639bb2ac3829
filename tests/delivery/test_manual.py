"""Every command in the docs is run as it is written, here or by the test that is named."""

import shlex
import shutil
import sys

import pytest

from support.documents import PAGES, block_with, code_blocks, shell
from support.outside import ROOT, need_gnu_go, need_node_example, need_program, need_stockfish
from support.terminal import reasons, wait_until

RUN_ELSEWHERE = {
    "tutorial.md": "test_docs",
    "search.md": "test_docs",
    "compare.md": "test_docs",
    "protocol.md": "test_docs",
    "marking.md": "test_marks, test_containers",
    "platforms.md": "test_marks",
    "ladder.md": "test_course",
    "install.md": "test_docs",
    "lowest.py": "test_rules_of_more_seats",
    "adapter=pettingzoo": "test_shipped_adapters",
    "weighted.cpp": "test_a_bot_author_tunes_a_program_and_enters_it",
    "make demo": "test_install",
    "docker compose": "test_compose",
    "grpcurl": "test_compose",
    "db.example.org": "none: it names a database that is not there",
    "ray start": "none: it takes several machines",
}


def commands_of(page):
    """But for the pages, and the blocks with the words, that are listed above."""
    blocks = [] if page.name in RUN_ELSEWHERE else code_blocks(page, "sh")
    ours = [block for block in blocks if not any(words in block for words in RUN_ELSEWHERE)]
    return "".join(ours).replace("\\\n", "").splitlines()


class Reader:
    """Has what a page takes for granted, and types its lines. Servers stay on loopback."""

    def __init__(self, terminal, monkeypatch):
        self.terminal, self._monkeypatch, self._server = terminal, monkeypatch, None
        (terminal.folder / "examples").symlink_to(ROOT / "examples")
        shutil.copy(ROOT / "examples/mine.py", terminal.folder)

    def type(self, line):
        line = line.replace("--host 0.0.0.0", "--host 127.0.0.1")
        if self._server:
            line = line.replace("localhost:50051", self._address)
        match shlex.split(line, comments=True):
            case ["plyground", "serve", *words]:
                self._serve(words)
            case ["plyground", "agent", *words]:
                self._join(words)
            case _:
                shell(line, self.terminal.folder)

    def _serve(self, words):
        if self._server:
            assert self._server.stop() == 0
            (self.terminal.folder / "plyground.db").unlink()
        self._server = self.terminal.serve(*words, web=True)
        self._address = self._server.address.replace("127.0.0.1", "localhost")
        self._monkeypatch.setenv("PLYGROUND_SERVER", self._address)

    def _join(self, words):
        name = words[0].partition("=")[0].removesuffix(".py")
        self.terminal.start("agent", *words, close_fds=True)  # Not a fork: it may become node.
        self._server.wait_for(rf"{name}@\S+ entered")
        if self.terminal.read("tournament", "list")[-1]["agents"] != [name]:
            played = wait_until(lambda: self.terminal.read("matches", "--agent", name))
            assert set(reasons(played)) == {"rules"}


def has_results(reader):
    reader.type("plyground run -g coins -a random greedy --rounds 1")


def has_files_of_results(reader):
    has_results(reader)
    for name in ("league.csv", "season1.pgn"):
        reader.type(f"plyground export -o {name}")
    draw = '[White "{}"]\n[Black "{}"]\n[Result "1/2-1/2"]\n\n1/2-1/2\n\n'.format
    reader.terminal.write("season2.pgn", draw("random", "greedy") + draw("greedy", "random"))


def has_a_server_and_programs(reader):
    need_node_example(), need_program("g++")
    reader.terminal.write("code", "CODE")
    reader.type("g++ -o bot examples/cpp/bot.cpp")
    reader.type("plyground serve -g coins -a random --open --rounds 1 --join-code-file code")


def has_a_hosted_ladder(reader):
    if sys.platform != "linux":
        pytest.skip("Uploads need the sandbox.")
    reader.type("plyground serve -g coins -a random --uploads")  # Uploads wait until it is ready.


TAKEN_FOR_GRANTED = {
    "agents.md": has_a_server_and_programs,
    "chess.md": lambda _: need_stockfish(),
    "openspiel.md": lambda _: need_gnu_go(),
    "operating.md": has_results,
    "ratings.md": has_files_of_results,
    "server.md": lambda _: need_program("openssl"),
    "uploads.md": has_a_hosted_ladder,
    "web.md": has_results,
}


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_succeed(terminal, monkeypatch, page):
    reader = Reader(terminal, monkeypatch)
    if page.name in TAKEN_FOR_GRANTED:
        TAKEN_FOR_GRANTED[page.name](reader)
    for line in commands_of(page):
        reader.type(line)


@pytest.mark.slow
def test_a_bot_author_tunes_a_program_and_enters_it(terminal, monkeypatch):
    """These are the README's last two steps, with `serve` in place of docker compose."""
    need_program("g++")
    reader = Reader(terminal, monkeypatch)
    tuned = shell(block_with("README.md", "sh", "plyground tune"), terminal.folder)
    verdict, agent = shlex.split(tuned.splitlines()[-1])
    assert verdict == "Use:"

    join = block_with("README.md", "sh", "cpp=")
    assert f'"cpp={agent}"' in join
    terminal.write("code", "CODE")
    reader.type("plyground serve -g connect4 -a random --open --rounds 1 --join-code-file code")
    reader.type(join.replace("$(docker compose exec -T server cat /join/code)", "CODE"))
    wait_until(lambda: "cpp" in [row["agent"] for row in terminal.read("leaderboard")["standings"]])
