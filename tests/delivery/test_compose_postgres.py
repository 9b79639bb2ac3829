"""The compose override for PostgreSQL, started as the manual says."""

import json
import os
import re

import pytest

from support.checkout import copy_checkout
from support.documents import block_with, shell
from support.outside import need_docker
from support.terminal import free_port, reasons, wait_until

pytestmark = [pytest.mark.docker, pytest.mark.timeout(900)]


def test_results_are_kept_in_postgresql_and_outlast_its_container(tmp_path, monkeypatch):
    need_docker()
    monkeypatch.setenv("COMPOSE_PROJECT_NAME", f"plyground-postgres-test-{os.getpid()}")
    monkeypatch.setenv("PLYGROUND_PORT", str(port := free_port()))
    monkeypatch.setenv("PLYGROUND_WEB_PORT", str(free_port()))
    monkeypatch.setenv("PLYGROUND_GAME", "coins")
    monkeypatch.setenv("PLYGROUND_ROUNDS", "1")
    folder = copy_checkout(tmp_path / "clone")
    launch = block_with("docs/operating.md", "sh", "compose.postgres.yml")

    def compose(words):
        return shell(re.sub(r" up .*", f" {words}", launch), folder)

    def matches():
        return json.loads(
            shell(f"plyground matches --server localhost:{port} --format json", folder)
        )

    try:
        shell(launch, folder)
        wait_until(lambda: "coins, 20 matches" in compose("logs server"), seconds=300)
        played = matches()
        assert reasons(played) == ["rules"] * 20
        count = "psql -U plyground -Atc 'SELECT count(*) FROM matches'"
        assert compose(f"exec -T postgres {count}") == "20\n"
        assert not compose("exec -T server find /data -name '*.db'")

        compose("up -d --wait --force-recreate --no-deps postgres")
        assert compose(f"exec -T postgres {count}") == "20\n"
        assert matches() == played
    finally:
        compose("down --volumes --timeout 0")
