"""Keeps secrets in files that only their user can read."""

import contextlib
import hashlib
import os
import secrets
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import platformdirs

from plyground.proofs import hash_token
from plyground_agents.transport.wire import Address
from plyground_common.files import replacing
from plyground_common.text_files import read_text
from plyground_games import SpecError


def config_folder() -> Path:
    return Path(os.environ.get("PLYGROUND_CONFIG") or platformdirs.user_config_dir("plyground"))


def admin_token_path() -> Path:
    return config_folder() / "admin-token"


class KeptToken(NamedTuple):
    token: str
    path: Path
    is_for_this_port: bool  # Whether it was saved for the port that is now being called.


def token_path(address: Address, name: str) -> Path:
    """Return the file for a name's token. On loopback, it is the prefix of several files."""
    host, port = ("localhost", 0) if address.is_local else address.host_and_port
    return _path_for(host, port, name)


def loopback_tokens(address: Address, name: str) -> list[KeptToken]:
    """List a name's tokens for all referees on this machine, since those often change port."""
    stem, port = token_path(address, name), address.host_and_port[1]
    by_port = _path_for("localhost", port, name)  # Release 0.1.0 kept a rotated token there.
    saved = _read_tokens([by_port, *stem.parent.glob(f"{stem.name}*")])
    prefix = f"{stem.name}.{port}."
    return [
        KeptToken(token, path, path == by_port or path.name.startswith(prefix))
        for path, token in saved
    ]


def save_agent_token(address: Address, name: str, token: str) -> Path:
    """Save a token in place of the last. On loopback, keep both: they may be two referees'."""
    path = token_path(address, name)
    if address.is_local:
        port = address.host_and_port[1]
        path = path.with_name(f"{path.name}.{port}.{hash_token(token)[:8]}")
    _write_token(path, token)
    return path


def personal_tokens(address: Address) -> list[KeptToken]:
    """List the tokens saved for a server, or on loopback for any port, the latest first.

    These are not filed by name, since a person may have no team, or may move to another.
    """
    saved = _read_tokens(_personal_folder(address).glob("[0-9]*"))
    prefix = f"{address.host_and_port[1]}."
    return [KeptToken(token, path, path.name.startswith(prefix)) for path, token in saved]


def save_personal_token(address: Address, token: str) -> Path:
    path = _personal_folder(address) / f"{address.host_and_port[1]}.{hash_token(token)[:8]}"
    _write_token(path, token)
    return path


def keep_secret(path: Path) -> str:
    """Return the secret in a file, and create the file first if it is missing."""
    if not os.path.lexists(path):  # A broken link is kept, since its secret may come back.
        import filelock  # It is slow to import, and seldom needed.

        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Processes that start together must agree on one secret.
        lock = path.with_name(f".{path.name}.lock")
        with filelock.FileLock(lock):
            if not path.exists():
                _write_token(path, secrets.token_hex(16))
        with contextlib.suppress(OSError):  # Once the secret exists, no process needs the lock.
            lock.unlink()
    return read_secret(path)


def read_secret(path: Path) -> str:
    secret = read_text(path).strip()
    if not secret:
        raise SpecError(f"{path} is empty. Put a secret in it, or remove it.")
    return secret


def _read_tokens(paths: Iterable[Path]) -> list[tuple[Path, str]]:
    """Read each file that exists, the latest first."""
    found = []
    for path in paths:
        with contextlib.suppress(FileNotFoundError):  # Another process may just have removed it.
            token = path.read_text(encoding="ascii", errors="replace").strip()
            found.append((path.stat().st_mtime_ns, path, token))
    return [(path, token) for _, path, token in sorted(found, reverse=True)]


def _write_token(path: Path, token: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path, is_private=True) as draft:
        draft.write_text(f"{token}\n")


def _personal_folder(address: Address) -> Path:
    return config_folder() / f"sign-ins-{token_path(address, '').name}"


def _path_for(host: str, port: int, name: str) -> Path:
    owner = f"{host}:{port}/{name}"
    digest = hashlib.sha256(unicodedata.normalize("NFC", owner).encode()).hexdigest()
    return config_folder() / "tokens" / digest[:32]
