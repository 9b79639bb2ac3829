"""The settings of a referee in this process: how it runs agents' code, and who may connect."""

import os
import re
from pathlib import Path
from typing import ClassVar

from plyground_app.reading.settings import DatabaseSettings, TlsSettings
from plyground_common.errors import SpecError
from plyground_common.settings import Settings, same_as, setting
from plyground_server.team_settings import TeamSettings


def one_item(text: str) -> list[str]:
    return [text]


class SandboxSettings(Settings):
    title = "Agents' code"

    sandbox: bool | None = setting(
        None,
        "Whether it is kept from your files, processes and network.",
        flags=("--sandbox/--no-sandbox",),
        shown_default="submissions, and what others stored",
    )
    env: list[str] = setting(
        [], "Give it an environment variable.", "NAME[=VALUE]…", parse=one_item
    )

    def check(self) -> None:
        super().check()
        for text in self.env:
            name, has_value, value = text.partition("=")
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or "\0" in value:
                raise SpecError(f"--env takes NAME or NAME=VALUE, and {name!r} is no name.")
            if name.startswith("PLYGROUND_"):
                raise SpecError(f"--env cannot pass {name}, which is Plyground's own.")
            if not has_value and name not in os.environ:
                raise SpecError(f"--env {name}: it is not set. Set it, or write {name}=VALUE.")

    @property
    def variables(self) -> dict[str, str]:
        """The variables that were given a value."""
        return dict(text.split("=", 1) for text in self.env if "=" in text)

    @property
    def passed_names(self) -> tuple[str, ...]:
        """The variables that take their value from our own environment."""
        return tuple(sorted({text for text in self.env if "=" not in text}))


class IsolationSettings(SandboxSettings):
    """These apply to agents and submissions, but not to references."""

    title = "Agents' code"

    unaided: bool = setting(False, "Keep agents from using our searches, engine and models.")
    isolate: bool = setting(False, "Run each agent in a container.")
    image: str | None = setting(
        None, "Isolate them in this image.", "NAME", shown_default="plyground:local"
    )

    @property
    def is_isolated(self) -> bool:
        return self.isolate or self.image is not None


class EntrySettings(Settings):
    """Where the agent is in a submission or an upload, and what wraps it."""

    title = "A class"

    entry: str | None = setting(
        None,
        "The main file of each submission, such as player.py or agent/__init__.py.",
        "PATH",
        shown_default="agent.py, or what the adapter imports",
    )
    adapter: str | None = setting(
        None,
        "Wraps every submission: a file with your own Agent class, or kaggle, openspiel or "
        "pettingzoo.",
        "FILE",
    )


class NetworkSettings(Settings):
    title = "Remote agents"

    port: int | None = setting(None, "Where they connect; 0 for any.", "N", ge=0, le=65535)
    host: str = setting("127.0.0.1", "Beyond loopback, they need TLS and the join code.", "ADDRESS")
    join_code_file: Path | None = setting(None, "Holds the join code. Made if missing.", "FILE")
    tls_cert: Path | None = setting(None, "Serve TLS with this PEM certificate chain.", "FILE")
    tls_key: Path | None = setting(None, "The certificate's private key.", "FILE")
    plaintext: bool = same_as(TlsSettings, "plaintext")

    @property
    def asks_for_remote_agents(self) -> bool:
        # PLYGROUND_PLAINTEXT may have been set for other commands.
        return bool(self.part(NetworkSettings).changed().keys() - {"plaintext"})


class PageSettings(Settings):
    title = "Pages for a browser, on --host"

    web: bool | None = setting(
        None, "Whether to serve them.", flags=("--web/--no-web",), shown_default="only in `serve`"
    )
    web_port: int | None = setting(
        None, "0 for any.", "N", shown_default="8080, if free", ge=0, le=65535
    )
    web_names: list[str] = setting(
        [], "Other host names that browsers may use.", "NAME…", flags=("--web-name",)
    )
    advertise: str | None = setting(
        None, "Where they tell agents to connect, if a port is forwarded.", "HOST:PORT"
    )
    pseudonyms: bool | None = setting(
        None,
        "Name only the references in public, or everyone. `report` has the key.",
        flags=("--pseudonyms/--no-pseudonyms",),
        shown_default="students have pseudonyms",
    )

    @property
    def asks_for_pages(self) -> bool:
        if self.web is not None:
            return self.web
        # Pseudonyms apply to the referee's gRPC queries too.
        return bool(self.part(PageSettings).changed().keys() - {"pseudonyms"})


class HostSettings(DatabaseSettings, NetworkSettings, PageSettings):
    """Where a tournament is stored, joined and watched. A tournament's file cannot set these."""

    is_temporary: ClassVar[bool] = False  # If so, the database will not be there to resume from.


class ServerSettings(HostSettings, TeamSettings):
    """The settings of `serve`'s referee, which runs until it is stopped."""

    admin_token_file: Path | None = setting(
        None, "Made if missing.", "FILE", shown_default="admin-token, in the config folder"
    )
    metrics_port: int | None = setting(None, "Serve Prometheus metrics there.", "N", ge=0, le=65535)

    @property
    def asks_for_referee(self) -> bool:
        for_referee = (self.port, self.metrics_port, self.admin_token_file)
        has_teams = bool(self.part(TeamSettings).changed())
        return self.web is False or has_teams or any(value is not None for value in for_referee)
