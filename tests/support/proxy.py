"""A TCP relay on loopback, whose connections a test can cut, and an HTTP proxy."""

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
                near = self._listener.accept()[0]
                if not self._admits(near):
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_relay, args=ends, daemon=True).start()

    def _admits(self, client):
        return True


class HttpProxy(Proxy):
    """Answers each CONNECT with `status`. Whatever host is asked for, it leads to the target."""

    def __init__(self, target, status=200):
        self.requests, self._status = [], status
        super().__init__(target)

    def _admits(self, client):
        request = b""
        while not request.endswith(b"\r\n\r\n") and (byte := client.recv(1)):
            request += byte
        self.requests.append(request.decode())
        client.sendall(f"HTTP/1.1 {self._status} Answer\r\n\r\n".encode())
        return self._status == 200


def _relay(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
