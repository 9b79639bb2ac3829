"""Keeps secrets in files that only their user can read."""

import contextlib
import hashlib
import os
import secrets
import tempfile
import unicodedata
from pathlib import Path

import platformdirs

from plyground_agents.wire import Address
from plyground_games import SpecError
from plyground_games.text_files import read_text


def config_folder() -> Path:
    return Path(os.environ.get("PLYGROUND_CONFIG") or platformdirs.user_config_dir("plyground"))


def admin_token_path() -> Path:
    return config_folder() / "admin-token"


def agent_token(address: Address, name: str) -> str:
    """One for each referee and name, so that no referee learns another's."""
    return keep_secret(_token_path_in_use(address, name))


def kept_agent_token(address: Address, name: str) -> str:
    """Empty if this user has none."""
    path = _token_path_in_use(address, name)
    return read_secret(path) if path.exists() else ""


def replace_agent_token(address: Address, name: str, token: str) -> None:
    path = _token_path(address, name)
    _draft(path, token).replace(path)


def keep_secret(path: Path) -> str:
    """The secret in a file, which is made on first use."""
    if not path.exists():
        draft = _draft(path, secrets.token_hex(16))
        # A link never replaces a file, so processes that start together agree on one secret.
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
        draft.unlink()
    return read_secret(path)


def read_secret(path: Path) -> str:
    secret = read_text(path).strip()
    if not secret:
        raise SpecError(f"{path} is empty. Put a secret in it, or remove it.")
    return secret


def _token_path_in_use(address: Address, name: str) -> Path:
    """Referees on this machine share a token, since a database is often served on another port."""
    own = _token_path(address, name)
    return (
        _token_path(Address("localhost:0"), name) if address.is_local and not own.exists() else own
    )


def _token_path(address: Address, name: str) -> Path:
    host, port = address.host_and_port
    owner = f"{'localhost' if address.is_local else host}:{port}/{name}"
    digest = hashlib.sha256(unicodedata.normalize("NFC", owner).encode()).hexdigest()
    return config_folder() / "tokens" / digest[:32]


def _draft(beside: Path, secret: str) -> Path:
    beside.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=beside.parent)  # Private to the user from the start.
    with os.fdopen(handle, "w") as file:
        file.write(f"{secret}\n")
        file.flush()
        os.fsync(handle)
    return Path(name)
