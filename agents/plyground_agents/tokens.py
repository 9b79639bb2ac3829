"""Keeps secrets in files that only their user can read."""

import contextlib
import hashlib
import os
import secrets
import tempfile
import unicodedata
from pathlib import Path

import platformdirs

from plyground_agents.text_files import read_text
from plyground_agents.wire import is_local, split_address
from plyground_games import SpecError


def config_folder() -> Path:
    return Path(os.environ.get("PLYGROUND_CONFIG") or platformdirs.user_config_dir("plyground"))


def admin_token_path() -> Path:
    return config_folder() / "admin-token"


def agent_token(server: str, name: str) -> str:
    """One token for each referee and name, so that no referee learns another's."""
    host, port = split_address(server)
    owner = f"{'localhost' if is_local(server) else host}:{port}/{name}"
    digest = hashlib.sha256(unicodedata.normalize("NFC", owner).encode()).hexdigest()
    return keep_secret(config_folder() / "tokens" / digest[:32])


def keep_secret(path: Path) -> str:
    """The secret in a file, which is made on first use."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent)  # Private to the user from the start.
        with os.fdopen(handle, "w") as file:
            file.write(f"{secrets.token_hex(16)}\n")
            file.flush()
            os.fsync(handle)
        # A link never replaces a file, so processes that start together agree on one secret.
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
        Path(draft).unlink()
    return read_secret(path)


def read_secret(path: Path) -> str:
    secret = read_text(path).strip()
    if not secret:
        raise SpecError(f"{path} is empty. Put a secret in it, or remove it.")
    return secret
