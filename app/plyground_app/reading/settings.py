"""The settings that say where results are, and how to rate them."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from plyground_common import shell
from plyground_common.errors import SpecError
from plyground_common.settings import Settings, same_as, setting
from plyground_common.wording import without_passwords
from plyground_server.records import RankBy

if TYPE_CHECKING:
    from plyground_agents.transport.wire import Address

DEFAULT_DB = "plyground.db"


def usual_db() -> str:
    return os.environ.get("PLYGROUND_DB") or DEFAULT_DB


def db_option(db: str) -> str:
    """The option to add to a suggested command, so that the command reads this database."""
    return "" if db == usual_db() else f" --db {shell.quote(without_passwords(db))}"


def server_options(address: "Address") -> str:
    """The options to add to a suggested command, so that the command reaches this referee."""
    words = ["--server", address.server]
    if address.tls_ca:
        words += ["--tls-ca", str(address.tls_ca)]
    elif address.tls:
        words.append("--tls")
    elif address.plaintext:
        words.append("--plaintext")
    return shell.join(words)


class DatabaseSettings(Settings):
    db: str = setting(
        DEFAULT_DB,
        "The database: a path, or a URL like postgresql://user@host/name.",
        "FILE",
        variable="PLYGROUND_DB",
    )


class TlsSettings(Settings):
    title = "TLS, needed to send secrets to another machine"

    tls: bool = setting(False, "Trust public authorities.", variable="PLYGROUND_TLS")
    tls_ca: Path | None = setting(
        None, "Trust this certificate.", "FILE", variable="PLYGROUND_TLS_CA"
    )
    plaintext: bool = setting(
        False,
        "Send secrets without TLS, on a private network or to a proxy that adds it.",
        variable="PLYGROUND_PLAINTEXT",
    )

    def address_of(self, server: str) -> "Address":
        from plyground_agents.transport.wire import Address

        return Address(server, self.tls, self.tls_ca, self.plaintext)


class SourceSettings(TlsSettings):
    """Where results are read from."""

    db: str | None = same_as(
        DatabaseSettings, "db", default=None, variable=None, shown_default=DEFAULT_DB
    )
    server: str | None = setting(None, "Ask a referee instead.", "HOST:PORT")


class RefereeSettings(TlsSettings):
    server: str = setting(
        "localhost:50051", "The referee.", "HOST:PORT", variable="PLYGROUND_SERVER"
    )

    @property
    def address(self) -> "Address":
        return self.address_of(self.server)


class TokenSettings(RefereeSettings):
    token: str = setting(
        "", "Your personal link or code, or a new token. It is saved for next time.", "TEXT"
    )


class JoinCodeSettings(Settings):
    join_code: str = setting(
        "", "The code that the referee's operator gave you.", "CODE", variable="PLYGROUND_JOIN_CODE"
    )
    join_code_file: Path | None = setting(None, "Read the join code from this file.", "FILE")

    def read_join_code(self) -> str:
        from plyground_agents.transport.tokens import read_secret

        return read_secret(self.join_code_file) if self.join_code_file else self.join_code


class AdminSettings(RefereeSettings):
    admin_token_file: Path | None = setting(
        None, "Or set PLYGROUND_ADMIN_TOKEN. A local referee needs neither.", "FILE"
    )


class RankingSettings(Settings):
    rank_by: RankBy | None = setting(
        None, "elo or utility.", "WHAT", shown_default="as the tournament is"
    )


class RatingSettings(Settings):
    anchor: str | None = setting(None, "Fix one rating, like random=0.", "NAME=ELO")
    prior: float | None = setting(
        None,
        "Draws with an average player to add to each record; 0 for none.",
        "N",
        shown_default="1",
    )

    def anchor_and_elo(self) -> tuple[str, float]:
        if self.anchor is None:
            return "", 0
        name, _, elo = self.anchor.rpartition("=")
        if not name.strip() or not re.fullmatch(r"\s*[-+]?\d+(\.\d*)?\s*", elo):
            raise SpecError(f"Write the anchor as NAME=ELO, like random=0, not {self.anchor!r}.")
        return name.strip(), float(elo)
