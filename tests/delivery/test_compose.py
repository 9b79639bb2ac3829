"""The README's three steps and the hosted ladder, as they are written, against real containers."""

import io
import json
import os
import re
import signal
import sys
import zipfile

import pytest

from plyground_app.wheel import build_wheel, wheel_name
from support.browser import api, download, fetch
from support.checkout import copy_checkout
from support.documents import block_with, shell
from support.outside import need_docker, need_program
from support.terminal import Background, free_port, reasons, wait_until

pytestmark = [pytest.mark.docker, pytest.mark.timeout(900)]

BUILT_IN = {"random", "minimax", "alphabeta", "expectimax", "suboptimal-min"}


class Project:
    """A compose project with a name and a port of its own, so that it disturbs no other."""

    def __init__(self, folder):
        self.folder = copy_checkout(folder)
        (self.folder / ".venv").symlink_to(sys.prefix)
        self.address = f"localhost:{os.environ['PLYGROUND_PORT']}"

    def shell(self, script):
        return shell(script.replace("localhost:50051", self.address), self.folder)

    def wait_for_log(self, words):
        wait_until(lambda: words in self.shell("docker compose logs server"), seconds=300)

    def ask(self, command):
        words = f".venv/bin/plyground {command} --server localhost:50051 --format json"
        return json.loads(self.shell(words))


@pytest.fixture
def project(tmp_path, monkeypatch):
    need_docker()
    need_program("grpcurl"), need_program("openssl")
    monkeypatch.setenv("COMPOSE_PROJECT_NAME", f"plyground-test-{os.getpid()}")
    monkeypatch.setenv("PLYGROUND_PORT", str(free_port()))
    monkeypatch.setenv("PLYGROUND_WEB_PORT", str(free_port()))
    monkeypatch.setenv("PLYGROUND_ROUNDS", "2")
    made = Project(tmp_path / "clone")
    yield made
    made.shell("docker compose -f docker-compose.yml -f examples/compose.agent.yml down --volumes")


def play_own_agent(project, join_line, until):
    # The virtual environment is there already, and the port is this test's.
    script = join_line.replace("make install && ", "").replace(
        "plyground agent", "exec plyground agent"
    )
    environment = {**os.environ, "PLYGROUND_SERVER": project.address}
    agent = Background(["bash", "-ec", script], project.folder, env=environment)
    try:
        agent.wait_for("Connected as mine")
        project.wait_for_log(until)
    finally:
        assert agent.stop(signal.SIGINT) == 130


def files_in(wheel):
    return sorted(zipfile.ZipFile(io.BytesIO(wheel)).namelist())


def test_launch_join_query_and_come_back(project):
    launch = block_with("README.md", "sh", "docker compose up")
    project.shell(launch)
    project.wait_for_log("connect4, 40 matches")

    (project.folder / "mine.py").write_text(block_with("README.md", "python", "class Mine"))
    play_own_agent(project, block_with("README.md", "sh", "--join-code"), "connect4, 60 matches")
    table, _, reply = project.shell(block_with("README.md", "sh", "grpcurl")).partition("{")
    assert " mine " in table
    assert {row["agent"] for row in json.loads("{" + reply)["standings"]} == BUILT_IN | {"mine"}
    assert {match["reason"] for match in project.ask("matches")} == {"rules"}

    site = f"http://127.0.0.1:{os.environ['PLYGROUND_WEB_PORT']}"
    assert "<bdi>mine</bdi>" in fetch(site)[1]
    assert f"--server {project.address} --join-code CODE" in fetch(f"{site}/connect")[1]
    assert files_in(download(f"{site}/install/{wheel_name()}")) == files_in(build_wheel())
    assert api(f"{site}/api/explore?game=openspiel:nim")["steps"]

    in_the_clear = "docker compose exec -T random plyground agent x=random --server server:50051"
    assert "--plaintext" in project.shell(f"! {in_the_clear} 2>&1")
    for port in (50051, 8080):
        assert project.shell(f"docker compose port server {port}").startswith("127.0.0.1:")
    assert project.shell("docker compose exec -T server id -u") != "0\n"
    readable = project.shell("docker compose exec -T random find /data /join -type f").split()
    folders = sorted(re.sub(r"(-[0-9a-f]+)?/[^/]*$", "", path) for path in readable)
    assert folders == ["/data/config/sign-ins", "/data/config/tokens", "/join"]  # Its own token.
    assert "paused" in project.shell("docker compose exec -T server plyground tournament pause 1")
    project.shell("docker compose exec -T server plyground tournament resume 1")

    before = project.ask("leaderboard")
    project.shell(f"docker compose down\n{launch}")
    for name in BUILT_IN:
        project.wait_for_log(f" {name}@")
    # It still owns its name, and so needs no join code.
    play_own_agent(project, ". .venv/bin/activate\nplyground agent mine.py", " mine@")
    assert project.ask("leaderboard") == before


def test_the_sandbox_works_inside_the_servers_container(project):
    project.shell("docker compose build server")

    def attempts(variables="", options=""):
        python = f"docker compose run --rm -T --no-deps {variables} --entrypoint python server"
        printed = project.shell(f"{python} - {options} < tests/support/curious.py")
        return json.loads(printed.splitlines()[-1])  # Compose may build the image first.

    assert not any(attempts().values())
    assert not any(attempts("--env PLYGROUND_LANDLOCK_ABI=1").values())
    assert [name for name, worked in attempts(options="--no-sandbox").items() if not worked] == []


def test_the_override_adds_ones_own_agent_as_a_container(project):
    (project.folder / "mine.py").write_text(block_with("README.md", "python", "class Mine"))
    project.shell(block_with("docs/server.md", "sh", "compose.agent.yml"))
    project.wait_for_log("connect4, 60 matches")
    assert {row["agent"] for row in project.ask("leaderboard")["standings"]} == BUILT_IN | {"mine"}
    assert {match["reason"] for match in project.ask("matches")} == {"rules"}


def test_the_override_for_postgresql_keeps_the_database_from_the_agents(project):
    script = block_with("docs/operating.md", "sh", "compose.postgres.yml")
    config = project.shell(script.replace("up -d --wait", "config --format json"))
    services = json.loads(config)["services"]
    on_its_network = {name for name, its in services.items() if "database" in its["networks"]}
    assert on_its_network == {"server", "postgres"}
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert services["server"]["environment"]["PGPASSWORD"] == password != ""
    project.shell("docker compose build server")
    words = "docker compose run --rm --no-deps server matches --db postgresql://127.0.0.1/none"
    assert "Connection refused" in project.shell(f"! {words} 2>&1")  # The image has its driver.

    as_ladder = script.replace("up -d --wait", "config --format json")
    ladder = json.loads(project.shell(f"export PLYGROUND_UPLOADS=1\n{as_ladder}"))["services"]
    assert "--uploads" in ladder["server"]["command"]
    assert services["server"]["environment"].items() <= ladder["server"]["environment"].items()


def test_uploads_meet_after_their_clients_have_gone_and_after_a_restart(project, monkeypatch):
    monkeypatch.setenv("PLYGROUND_SERVER", project.address)
    monkeypatch.setenv("PLYGROUND_GAME", "coins")
    monkeypatch.setenv("PLYGROUND_ROUNDS", "1000")  # So that it always has matches to play.
    monkeypatch.setenv("PLYGROUND_AGENTS", "random")
    launch, *submit = block_with("docs/ladder.md", "sh", "PLYGROUND_UPLOADS=1").splitlines()
    steer = "docker compose exec -T server plyground tournament {} 1".format

    def meetings():
        matches = project.ask("matches --agent cpp")
        assert set(reasons(matches)) <= {"rules"}
        return sum("mine" in (match["first"], match["second"]) for match in matches)

    # The ladder is paused, so it plays nothing until both clients have gone.
    project.shell("\n".join([launch, steer("pause"), *submit]))
    project.shell("plyground submit examples/cpp --name cpp --new-team --join-code-file join-code")
    assert not meetings()
    project.shell(steer("resume"))
    wait_until(meetings)

    (container,) = json.loads(project.shell("docker inspect $(docker compose ps --quiet)"))
    rights = [container["HostConfig"][key] for key in ("Privileged", "CapAdd", "CapDrop")]
    assert rights == [False, None, ["ALL"]]
    mounts = {mount["Destination"] for mount in container["Mounts"]}
    assert mounts == {"/data", "/data/course", "/join", "/var/tmp"}

    project.shell(f"{steer('pause')}\ndocker compose down\n{launch}")
    before = meetings()
    assert before
    project.shell(steer("resume"))
    wait_until(lambda: meetings() > before)

    monkeypatch.delenv("PLYGROUND_SERVER")
    check_the_ladder_with_tls_and_a_roster(project)


def check_the_ladder_with_tls_and_a_roster(project):
    settings = block_with("docs/ladder.md", "ini", "compose.tls.yml")
    settings = settings.replace("play.example.org", "localhost")
    settings = settings.replace("tls.yml", "tls.yml:loopback.yml")
    (project.folder / ".env").write_text(f"{settings}PLYGROUND_TLS_CA=course/referee.crt\n")
    ports = '["127.0.0.1:${PLYGROUND_PORT}:50051", "127.0.0.1:${PLYGROUND_WEB_PORT}:8080"]'
    on_loopback = f"services:\n  server:\n    ports: !override {ports}\n"
    (project.folder / "loopback.yml").write_text(on_loopback)
    make_certificate = block_with("docs/server.md", "sh", "openssl").partition("plyground serve")[0]
    project.shell(f"cd course\n{make_certificate}chmod 644 referee.key")
    project.shell("cp examples/class/roster.csv course")
    start = block_with("docs/ladder.md", "sh", "course/referee.key")
    assert "cpp" in project.shell(re.sub("sudo .*", "", start))

    ask = "plyground leaderboard --server localhost:50051 --tls-ca course/referee.crt"
    assert "sign" in project.shell(f"! PLYGROUND_CONFIG=visitor {ask} 2>&1").lower()
    project.shell(block_with("docs/ladder.md", "sh", "docker compose cp"))
    assert " cpp " in project.shell("plyground leaderboard --db monday.db")
