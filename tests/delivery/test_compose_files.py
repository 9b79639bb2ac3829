"""What the compose files ask of Docker. These tests need no engine."""

import pytest
import yaml

from support.outside import ROOT

# examples/compose.tls.yml only changes a service, with a tag that is compose's own.
FILES = ["docker-compose.yml", "examples/compose.agent.yml", "examples/compose.postgres.yml"]


@pytest.fixture(scope="module")
def services():
    merged = {}
    for file in FILES:
        for name, settings in yaml.safe_load((ROOT / file).read_bytes())["services"].items():
            merged[name] = merged.get(name, {}) | settings
    return merged


def test_every_service_comes_back_after_a_reboot(services):
    """When its engine starts, Docker does not restart a container that has `on-failure`."""
    assert {settings.get("restart") for settings in services.values()} == {"unless-stopped"}


def test_no_service_asks_for_a_limit_on_cpus_which_a_rootless_engine_refuses(services):
    assert [name for name, settings in services.items() if "cpus" in settings] == []
