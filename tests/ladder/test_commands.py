"""An entrant's commands: `submit` and `my`, and reading a private server's results."""

import contextlib
import os
import signal
import zipfile

import pytest

import plyground
from plyground_agents.transport.registering import kept_personal_tokens, register
from plyground_agents.transport.tokens import save_personal_token
from plyground_agents.transport.wire import Address
from support.ladder import Ladder, agent_source, needs_sandbox, zipped
from support.proxy import Proxy
from support.terminal import wait_until

pytestmark = needs_sandbox

TALKER = agent_source("print('my own words'); return turn.moves[0]")


class Computer:
    """One person's saved tokens, and the commands that they type."""

    def __init__(self, terminal, monkeypatch, address, name):
        self._terminal, self._monkeypatch = terminal, monkeypatch
        self._where, self._config = ("--server", address), terminal.folder / f"config-{name}"

    @contextlib.contextmanager
    def in_use(self):
        with self._monkeypatch.context() as patch:
            patch.setenv("PLYGROUND_CONFIG", str(self._config))
            yield

    def __getattr__(self, method):
        def call(*words, **options):
            with self.in_use():
                return getattr(self._terminal, method)(*words, *self._where, **options)

        return call


@pytest.fixture
def computers(terminal, monkeypatch):
    def make(ladder, *names):
        return [Computer(terminal, monkeypatch, ladder.server.address, name) for name in names]

    return make


@pytest.mark.slow
def test_from_a_broken_upload_to_a_loss_and_its_log(terminal, computers):
    terminal.write("code", "sesame")
    options = ["--join-code-file", "code", "--pseudonyms", "--upload-size", "20KB"]
    ladder = Ladder(terminal, *options, "--rounds", 3)  # So that all losses fit in one page.
    ann, visitor = computers(ladder, "ann", "visitor")
    terminal.write("broken.py", agent_source("return 1 / 0"))
    terminal.write("mine.py", agent_source("return helper.pick(turn)", "import helper"))
    terminal.write("helper.py", "def pick(turn):\n print('my own words')\n return turn.moves[0]")
    terminal.write("unrelated.py", "")

    assert "not signed in" in ann.refused("submit", "mine.py")
    assert "with --join-code" in ann.refused("submit", "mine.py", "--name", "owls")
    failed = ann.run("submit", "broken.py", "--name", "owls", "--join-code", "sesame", status=1)
    assert "ZeroDivisionError" in failed.stdout
    assert "you can leave out --token and --join-code" in failed.stderr
    assert "ZeroDivisionError" in ann.run("my", "agent").stdout
    typo = ["submit", "mine.py", "--name", "owsl", "--join-code", "sesame"]
    assert "You are in the team 'owls'" in ann.refused(*typo)
    first = ann.json("submit", "mine.py")
    assert (first["team"], first["state"]) == ("owls", "entered")

    loss = wait_until(lambda: ann.json("my", "losses")["losses"])[-1]["id"]
    assert not ann.json("my", "losses", "--before", loss)["losses"]
    assert "plyground replay" in ann.run("my", "losses").stderr
    replay = ann.run("replay", loss).stdout
    assert "my own words" in replay
    assert "owls" not in replay
    assert "my own words" not in visitor.run("replay", loss).stdout
    assert ann.json("review", loss)["moves"]

    terminal.write("bot/agent.toml", 'build = "./make.sh"\nrun = "stdio:./made"')
    terminal.write("bot/make.sh", "#!/bin/sh\necho no compiler; exit 1").chmod(0o755)
    terminal.write("bot/env/pyvenv.cfg", "")
    (terminal.folder / "bot/env/large").write_bytes(os.urandom(30_000))
    assert "no compiler" in ann.run("submit", "bot", status=1).stdout
    (terminal.folder / "bot/book.bin").write_bytes(os.urandom(30_000))
    (terminal.folder / "bot.zip").write_bytes(zipped({"book.bin": os.urandom(30_000), "a": ""}))
    for path in ("bot", "bot.zip"):
        assert "is 20 KB. Its largest file is book.bin" in ann.refused("submit", path)

    terminal.write("next.py", TALKER)
    assert "Entered owls@" in ann.run("submit", "next.py").stdout
    assert "Unknown version" in ann.refused("my", "use", "zz")
    ann.run("my", "use", first["version"].removeprefix("local-")[:8])
    versions = ann.json("my", "agent")["team"]["versions"]
    assert [each["version"] for each in versions if each["is_current"]] == [first["version"]]
    ann.run("my", "download")
    with zipfile.ZipFile(terminal.folder / f"upload-{first['id']}-mine.zip") as archive:
        assert archive.namelist() == ["helper.py", "mine.py"]
    assert "mine.py exists" in ann.refused("my", "download", "--output", "mine.py")

    assert "Unknown opponent" in ann.refused("my", "challenge", "nobody")
    played = ann.json("my", "challenge")["matches"]
    assert sorted(match["seat"] for match in played) == ["first", "second"]
    assert "unrated" in ann.run("my", "agent").stdout

    ann.run(*typo, "--new-team")
    assert "the teams 'owls' and 'owsl'" in ann.refused("submit", "mine.py")
    assert ann.json("my", "agent", "--name", "owsl")["team"]["name"] == "owsl"


@pytest.mark.slow
def test_a_class_signs_in_with_personal_links(terminal, computers):
    terminal.write("roster.csv", "id,name\ns1,Ann Ash\ns2,Bo Beech\n")
    terminal.write("mine.py", TALKER)
    ladder = Ladder(terminal, "--roster", "roster.csv")
    ann, bo = computers(ladder, "ann", "bo")
    people = {person.student: person for person in ladder.admin.course().people}
    links = {id: f"https://example.org/sign-in#{person.token}" for id, person in people.items()}

    assert "plyground my agent --token LINK" in ann.refused("leaderboard")
    assert "nobody's personal link" in ann.refused("my", "agent", "--token", links["s1"][:-1])
    assert "holds no code" in ann.refused("my", "agent", "--token", "https://example.org/sign-in")
    assert "Signed in as Ann Ash" in ann.run("my", "agent", "--token", links["s1"]).stdout
    assert ann.json("leaderboard")["standings"]
    assert ann.json("tournament", "list")
    with ann.in_use():
        assert plyground.open(server=ladder.server.address).leaderboard()
    assert terminal.json("leaderboard", "--server", ladder.server.address)  # As the admin.
    assert "no team yet" in ann.refused("submit", "mine.py")

    connected = ann.start("agent", "owls=mine.py")
    connected.wait_for("Connected as owls")
    connected.stop()
    invitation = f"https://example.org/join#{ann.run('my', 'invite').stdout.strip()}"
    assert "--token" in bo.refused("my", "join", invitation)
    assert "my join" in bo.refused("my", "agent", "--token", invitation)
    bo.run("my", "join", invitation, "--token", links["s2"])
    assert "owls=mine.py" in bo.refused("agent", "mine.py", "--token", links["s2"])
    connected = bo.start("agent", "owls=mine.py")
    connected.wait_for("Connected as owls")
    version = bo.json("submit", "mine.py")["version"]
    assert connected.wait() == 2
    assert "upload" in connected.output.splitlines()[-1]

    owner = ladder.caller(people["s1"].token)
    loss = wait_until(lambda: [m.id for m in owner.losses().losses if m.version == version])[0]
    assert "my own words" in ann.run("replay", loss).stdout
    assert "Unknown partner" in ann.refused("my", "remove", "Ann Ash")
    ann.run("my", "remove", "bo beech")
    assert "my own words" not in bo.run("replay", loss).stdout

    replaced = ladder.admin.replace_token(people["s1"].id).token
    assert "not signed in" in ann.refused("my", "losses")
    ann.run("my", "losses", "--token", replaced)
    assert ann.run("my", "token").stdout == f"{replaced}\n"


@pytest.mark.parametrize(("agent", "is_warned"), [("second=random", False), ("random", True)])
def test_an_owner_is_warned_of_a_second_name_unless_they_chose_it(
    terminal, server, agent, is_warned
):
    register(Address(server.address), "mine", "")
    connected = terminal.start("agent", agent, "--server", server.address)
    connected.wait_for("Connected as")
    connected.stop()
    assert ("not your team" in connected.output) == is_warned


def test_partners_without_a_roster(terminal, computers):
    ladder = Ladder(terminal, agents=())
    ann, bo = computers(ladder, "ann", "bo")
    ann.run("my", "agent", "--token", ladder.team("owls").token)
    assert "invitation is wrong" in bo.refused("my", "join", "0" * 32)
    bo.run("my", "join", ann.run("my", "invite").stdout.strip(), "--as", "Bo")
    assert "Members: person 1 (owner) and Bo." in bo.run("my", "agent").stdout
    ann.run("my", "leave")
    assert bo.json("my", "agent")["person"]["is_owner"]
    assert "no team yet" in ann.refused("my", "invite")


@pytest.mark.slow
def test_an_upload_outlives_ctrl_c_and_a_killed_referee(terminal, computers):
    ladder = Ladder(terminal, agents=())
    (ann,) = computers(ladder, "ann")
    terminal.write("slow.py", agent_source(before="time.sleep(1)"))
    interrupted = ann.start("submit", "slow.py", "--name", "owls")
    interrupted.wait_for("as upload 1")
    assert interrupted.stop(signal.SIGINT) == 130
    assert "The upload goes on" in interrupted.output

    following = ann.start("submit", "slow.py")
    following.wait_for("as upload 2")
    ladder.server.stop(signal.SIGKILL)
    following.wait_for("Trying again")
    ladder.start()
    assert following.wait() == 0, following.output
    assert [each["state"] for each in ann.json("my", "agent")["team"]["uploads"]] == ["entered"] * 2


def test_a_saved_token_goes_only_to_its_own_referee(terminal, server):
    here = Address(server.address)
    own = register(here, "mine", "")
    save_personal_token(here, "the-token-of-another-database")
    save_personal_token(Address("example.org:1"), "the-token-of-another-host")
    assert kept_personal_tokens(here) == [own]
    assert kept_personal_tokens(Address("example.org:2")) == []
    with contextlib.closing(Proxy(server.address)) as tunnel:
        assert "not signed in" in terminal.refused("my", "token", "--server", tunnel.address)
        terminal.run("my", "token", "--server", tunnel.address, "--token", own)
        assert kept_personal_tokens(Address(tunnel.address)) == [own]


@pytest.mark.parametrize(
    ("path", "files", "message"),
    [
        ("mine.py", {}, "There is no file or folder mine.py"),
        ("mine.py", {"mine.py": ""}, "mine.py is empty"),
        ("work.ipynb", {"work.ipynb": "{}"}, "%%writefile mine.py"),
        ("bot.cpp", {"bot.cpp": "int main;"}, "needs a folder with an agent.toml"),
        ("bot", {"bot/bot.cpp": ""}, "holds no agent"),
        ("bot", {"bot/agent.toml": 'build = "make"'}, "needs a line like run ="),
        ("bot", {"bot/agent.py": TALKER, "bot/old/agent.toml": ""}, "would play bot/old/"),
        ("bot", {"bot/mine.py": TALKER, "bot/old/v1.py": TALKER}, "Rename mine.py to agent.py"),
        ("mine.py", {"mine.py": f"import agent\n{TALKER}", "agent.py": ""}, "would play agent.py"),
    ],
)
def test_what_cannot_be_an_agent_is_refused_before_any_call(terminal, path, files, message):
    for name, text in files.items():
        terminal.write(name, text)
    assert message in terminal.refused("submit", path, "--name", "owls", "--server", "unreadable:")
