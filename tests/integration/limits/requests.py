"""Limits of `hbsh serve`."""

import json
import resource
import select
import socket
from contextlib import ExitStack, closing, contextmanager

from serve_support import Server, answer, ask, bearer
from support import scripted_peer
from wire_support import cluster_at

from harness.lab import wait_until
from limits.trial import CPU_SECONDS, trial

MIB = 1 << 20


@contextmanager
def serving(bench, *options, hbsh=None):
    hbsh = bench.capped(hbsh or bench.hbsh)
    hbsh.home = bench.directory()
    server = Server(hbsh, *options)
    resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    with ExitStack() as connections:
        yield lambda: connections.enter_context(closing(server.connect()))
    server.stop()


def post(bench, path, body):
    with serving(bench) as connect:
        return str(ask(connect(), "POST", path, body))[:1000]


def get_row(bench, more):
    return post(bench, "/v1/tables/hbase:acl/get", '{"row": "k", ' + more + "}")


@trial("A body", r"\(413", taken=r"\(200", megabytes=300, is_heavy=True)
def body(bench, size):
    return post(bench, "/v1/tables/hbase:acl/get", [b'{"row": "k"}'.ljust(size)])


@trial("Nesting of a body", r"\(400.* deep", taken="has no field 'a'")
def body_depth(bench, depth):
    return get_row(bench, f'"a": {"[" * (depth - 1)}{"]" * (depth - 1)}')


@trial("Values in a body", r"\(400.* values", taken="has no field 'a'", megabytes=600, is_heavy=True)
def body_values(bench, count):
    return get_row(bench, f'"a": [{",".join("0" * (count - 3))}]')


@trial("Rows in one delete", r"\(400.*at most", taken=r"\(200")
def deleted_rows(bench, count):
    return post(bench, f"/v1/tables/{bench.table()}/delete-cells", json.dumps({"rows": [*map(str, range(count))]}))


@trial("Regions in one move", r"\(400.*At most", taken="UnknownRegion|Unknown region")
def moved_regions(bench, count):
    moves = {f"{number:032}": "127.0.0.1,1,1" for number in range(count)}
    return post(bench, "/v1/regions/move", json.dumps({"moves": moves}))


def begin_body(connection, size, sent):
    connection.putrequest("GET", "/v1/namespaces")
    for header in {**bearer(), "Content-Length": size}.items():
        connection.putheader(*header)
    connection.endheaders(b"{}".ljust(sent))


def has_read(connection):
    """Whether nothing that was sent still waits in a queue of the kernel's, at either end."""
    port = f":{connection.sock.getsockname()[1]:04X} "
    with open("/proc/net/tcp") as table:
        return all(line.split()[4] == "00000000:00000000" for line in table if port in line)


@trial("All bodies at once", r"\(503.*no room", taken=r"\(200", megabytes=700, is_heavy=True)
def held_bodies(bench, size):
    with serving(bench) as connect:
        for connection in [connect() for _ in range(5)]:
            begin_body(connection, 51 * MIB, 50 * MIB)
            wait_until(lambda waiting=connection: has_read(waiting))
        return str(ask(connect(), "GET", "/v1/namespaces", b"{}".ljust(size - 5 * 50 * MIB)))


@trial("Operations under way", "busy with", taken="No answer from ZooKeeper", megabytes=400, is_heavy=True)
def operations(bench, count):
    """Each waits for one silent server after another, and so for longer than the next waits for its turn."""
    with (
        scripted_peer(b"") as port,
        serving(bench, hbsh=cluster_at(bench.hbsh, port, 1, f"127.0.0.1:{port}," * 8)) as connect,
    ):
        connections = [connect() for _ in range(count)]
        for connection in connections:
            connection.request("GET", "/v1/namespaces", headers=bearer())
        return str({str(answer(connection)) for connection in connections})


def state_after(connection, seconds):
    ended = select.select([connection.sock], [], [], seconds)[0] and not connection.sock.recv(1, socket.MSG_PEEK)
    return "closed" if ended else "open"


@trial("Other connections", "closed", taken="open", megabytes=500, is_heavy=True)
def strangers(bench, count):
    with serving(bench, "--max-connections", 1) as connect:
        assert ask(connect(), "GET", "/v1/namespaces")[0] == 200
        for connection in (last := [connect() for _ in range(count)]):
            connection.connect()
        return state_after(last[-1], 3)


@trial("A connection that shows no token", "closed", taken="open", margin=3, is_heavy=True)
def stranger_time(bench, seconds):
    with serving(bench) as connect:
        (connection := connect()).connect()
        return state_after(connection, seconds)


@trial("An idle connection", "closed", taken="open", margin=5, is_heavy=True)
def idle_time(bench, seconds):
    with serving(bench) as connect:
        assert ask(connection := connect(), "GET", "/v1/namespaces")[0] == 200
        return state_after(connection, seconds)
