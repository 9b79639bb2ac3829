"""Reads text files as editors and shells save them."""

import codecs
from pathlib import Path

from plyground_games import SpecError


def read_text(path: Path) -> str:
    """Takes UTF-8, UTF-16 with its byte-order mark (as PowerShell writes), and Windows-1252."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SpecError(f"Cannot read {path}: {error.strerror}.") from error
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_utf16 else ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise SpecError(f"{path} is not a text file. Save it as UTF-8.")
