"""What a process prints, kept in bounded memory."""

import asyncio
import os

MAX_BYTES = 16 * 1024
_HALF = MAX_BYTES // 2
_PIPE_BYTES = 2**16  # What a pipe holds.


class Output:
    """Keeps the start of the output, and the end, which usually holds the error."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        room = _HALF - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:][-_HALF:])[-_HALF:]
        self._size += len(data)

    def take(self) -> str:
        """Return the text that was added since the last call."""
        cut = self._size - MAX_BYTES
        mark = f"\n[{cut:,} bytes cut]\n".encode() if cut > 0 else b""
        text = (self._head + mark + self._tail).decode(errors="backslashreplace")
        self._head, self._tail, self._size = b"", b"", 0
        return text.replace("\r\n", "\n").replace("\0", "\\x00")


class OutputPipe:
    """A pipe that feeds an `Output`. Unlike asyncio's pipes, it can also be read on demand."""

    def __init__(self, output: Output, at_end: asyncio.Event) -> None:
        self._output = output
        self._at_end = at_end
        self._reader, self.writer = os.pipe()  # The caller closes `writer`.
        os.set_blocking(self._reader, False)
        asyncio.get_running_loop().add_reader(self._reader, self.read)

    def read(self) -> None:
        """Move whatever is in the pipe now to the output."""
        if self._at_end.is_set():
            return
        try:
            data = os.read(self._reader, _PIPE_BYTES)
        except BlockingIOError:
            return
        if data:
            self._output.add(data)
        else:
            self.close()

    def close(self) -> None:
        if not self._at_end.is_set():
            self._at_end.set()
            asyncio.get_running_loop().remove_reader(self._reader)
            os.close(self._reader)
