"""Reads the text of an opening book, which may be zipped or compressed."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from plyground_common.errors import SpecError
from plyground_common.text_files import decode_text, read_bytes
from plyground_common.user_files import CLUTTER
from plyground_common.wording import brief, megabytes

MAX_UNPACKED_BYTES = 512 * 2**20

_BOOK_SUFFIXES = (".pgn", ".epd", ".fen")
_BINARY_SUFFIXES = (".bin", ".ctg", ".abk", ".cbh")
# These are keyed by the bytes that such a file begins with.
_OTHER_ARCHIVES = {b"7z\xbc\xaf": "7-Zip", b"Rar!\x1a": "RAR", b"\x28\xb5\x2f\xfd": "Zstandard"}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, OverflowError)
_ZIP_ENCRYPTED_FLAG = 0x1


def read_book(path: Path) -> str:
    data = read_bytes(path)
    try:
        data = _unpacked(data, path)
    except SpecError:
        raise
    except (*_READ_ERRORS, NotImplementedError, ValueError) as error:
        raise SpecError(f"Cannot unpack {path}: {brief(str(error), 200)}.") from None
    if path.suffix.lower() in _BINARY_SUFFIXES and b"\0" in data:
        raise SpecError(f"{path} is a chess program's binary book. Export it as PGN or EPD.")
    # A book that was joined from several files keeps their byte-order and end-of-file marks.
    return decode_text(data, path).replace("\ufeff", "").replace("\x1a", "")


def _unpacked(data: bytes, path: Path) -> bytes:
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read_within_limit(archive.open(_book_in(archive, path)), path)
    for start, open_stream in _COMPRESSIONS.items():
        if data.startswith(start):
            return _read_within_limit(open_stream(io.BytesIO(data)), path)
    for start, name in _OTHER_ARCHIVES.items():
        if data.startswith(start):
            raise SpecError(f"{path} is packed with {name}. Unpack it first.")
    return data


def _book_in(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    """Choose the archive's only file, or else its only PGN, EPD or FEN file."""
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise SpecError(f"{path} is a workbook or a document. Save it as plain text.")
    files = [member for member in archive.infolist() if _is_content(member.filename)]
    books = [file for file in files if file.filename.lower().endswith(_BOOK_SUFFIXES)] or files
    if not books:
        raise SpecError(f"{path} is an empty zip archive.")
    if len(books) > 1:
        names = brief(", ".join(book.filename for book in books), 200)
        raise SpecError(f"{path} holds several files: {names}. Unpack it, and name one.")
    if books[0].flag_bits & _ZIP_ENCRYPTED_FLAG:
        raise SpecError(f"{path} needs a password. Unpack it first.")
    # With any other method, zipfile cannot limit how much one read unpacks.
    if books[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SpecError(f"{path} is zipped by an unusual method. Unpack it first.")
    return books[0]


def _is_content(name: str) -> bool:
    is_clutter = any(map(CLUTTER.fullmatch, PurePosixPath(name).parts))
    return not is_clutter and not name.endswith("/")


def _read_within_limit(stream: Any, path: Path) -> bytes:
    with stream:
        data: bytes = stream.read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise SpecError(f"{path} unpacks to over {megabytes(MAX_UNPACKED_BYTES)}. Unpack it first.")
    return data
