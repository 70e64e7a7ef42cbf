"""A TCP relay on loopback that can delay a connection's bytes, or cut it."""

import fcntl
import os
import queue
import socket
import threading
import time
from contextlib import suppress

PIPE_SIZE = 1 << 20


class Lane:
    """One direction. The bytes wait in a pipe and are never copied, since a real link takes no processor time."""

    def __init__(self, source: socket.socket, sink: socket.socket, delay: float) -> None:
        self.source, self.sink, self.delay = source, sink, delay
        self.arrivals: queue.SimpleQueue[tuple[float, int]] = queue.SimpleQueue()
        self.outlet, self.inlet = os.pipe()
        fcntl.fcntl(self.inlet, fcntl.F_SETPIPE_SZ, PIPE_SIZE)

    def receive(self) -> None:
        with suppress(OSError):
            # splice holds the pipe's lock while it waits for the socket.
            while self.source.recv(1, socket.MSG_PEEK):
                size = os.splice(self.source.fileno(), self.inlet, PIPE_SIZE)
                self.arrivals.put((time.monotonic() + self.delay, size))
        self.arrivals.put((0, 0))
        os.close(self.inlet)

    def deliver(self) -> None:
        with suppress(OSError):
            while (arrival := self.arrivals.get())[1]:
                due, size = arrival
                if (wait := due - time.monotonic()) > 0:
                    time.sleep(wait)
                while size:
                    size -= os.splice(self.outlet, self.sink.fileno(), size)
            self.sink.shutdown(socket.SHUT_WR)
        os.close(self.outlet)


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
                    lane = Lane(source, sink, self.delay)
                    threading.Thread(target=lane.receive, daemon=True).start()
                    threading.Thread(target=lane.deliver, daemon=True).start()
