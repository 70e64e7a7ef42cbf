"""A TCP relay on loopback that can delay a connection's bytes, or cut it."""

import queue
import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, port: int, round_trip: float = 0) -> None:
        self.to_port = port
        self.delay = round_trip / 2
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        self.sockets: list[socket.socket] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Drops every connection that is open. New ones still get through."""
        sockets, self.sockets = self.sockets, []
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.to_port))
                self.sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    in_flight: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
                    threading.Thread(target=self._read, args=(source, in_flight), daemon=True).start()
                    threading.Thread(target=self._write, args=(sink, in_flight), daemon=True).start()

    def _read(self, source: socket.socket, in_flight: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                in_flight.put((time.monotonic() + self.delay, data))
        in_flight.put((0, b""))

    def _write(self, sink: socket.socket, in_flight: "queue.SimpleQueue[tuple[float, bytes]]") -> None:
        with suppress(OSError):
            while (item := in_flight.get())[1]:
                if (wait := item[0] - time.monotonic()) > 0:
                    time.sleep(wait)
                sink.sendall(item[1])
            sink.shutdown(socket.SHUT_WR)
