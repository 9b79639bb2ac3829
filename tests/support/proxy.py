"""A TCP relay on loopback, whose connections a test can cut."""

import contextlib
import socket
import threading


class Proxy:
    def __init__(self, target):
        host, port = target.split(":")
        self._target = (host, int(port))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def is_in_use(self):
        return bool(self._sockets)

    def cut(self):
        cut, self._sockets = self._sockets, []
        for one in cut:
            with contextlib.suppress(OSError), one:
                one.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._sockets.insert(0, self._listener)
        self.cut()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._target)
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_relay, args=ends, daemon=True).start()


def _relay(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
