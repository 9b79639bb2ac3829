"""Freezes an agent's files, so that later edits cannot change the version that plays."""

import hashlib
import io
import zipfile
from typing import NamedTuple

from plyground_common.user_files import Files, refuse_unreadable


class Snapshot(NamedTuple):
    label: str  # A hash of the content.
    archive: bytes  # A zip file.


def take_snapshot(files: Files, how_it_runs: bytes) -> Snapshot:
    digest = hashlib.sha256(how_it_runs)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in sorted(files.items()):
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            try:
                content = path.read_bytes()
                member.external_attr = path.stat().st_mode << 16
            except OSError as error:
                refuse_unreadable(error)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
            digest.update(f"\0{member.filename}\0{len(content)}\0".encode())
            digest.update(content)
    return Snapshot(digest.hexdigest()[:10], packed.getvalue())
