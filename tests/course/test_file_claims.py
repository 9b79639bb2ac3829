"""A database can be claimed in a container whose kernel lacks some kinds of lock."""

import contextlib
import sys

import pytest

from plyground_common.errors import HostError
from plyground_server.store.file_claims import FileClaim


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has these locks.")
def test_the_lock_file_alone_keeps_a_second_referee_out(tmp_path, monkeypatch):
    monkeypatch.setattr("fcntl.F_OFD_SETLK", 9999)  # The kernel refuses an unknown command.
    path = tmp_path / "plyground.db"
    path.touch()
    with contextlib.closing(FileClaim(path)), pytest.raises(HostError, match="Another referee"):
        FileClaim(path)
