"""What a process prints, kept in bounded memory."""

MAX_BYTES = 16 * 1024
_HALF = MAX_BYTES // 2


class Output:
    """Keeps the start, where things begin to go wrong, and the end, where the error is."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        room = _HALF - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:][-_HALF:])[-_HALF:]
        self._size += len(data)

    def take(self) -> str:
        """All since the last take."""
        cut = self._size - MAX_BYTES
        mark = f"\n[{cut:,} bytes cut]\n".encode() if cut > 0 else b""
        text = (self._head + mark + self._tail).decode(errors="backslashreplace")
        self._head, self._tail, self._size = b"", b"", 0
        return text.replace("\r\n", "\n").replace("\0", "\\x00")
