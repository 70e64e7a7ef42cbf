"""Limits on what servers send. The servers are scripts."""

import json
import struct
import sys
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from kerberos_support import with_kdcs
from ssh_support import Gateway, key_of
from support import scripted_peer
from wire_support import (
    ZOOKEEPER_SESSION,
    cluster_at,
    delimited,
    frame,
    hbase_reply,
    namenode_reply,
    padded,
    scripted_master,
    zookeeper_reply,
)

from bench.memory import field, write_snapshot
from harness import s3
from limits.trial import trial

TOO_LARGE = "above the limit"
SASL_CALL = -33 % (1 << 32)
LISTING = b"<ListBucketResult><IsTruncated>false</IsTruncated>%s</ListBucketResult>"


@trial("A reply from HBase", TOO_LARGE, megabytes=450, is_heavy=True)
def hbase(bench, size):
    with scripted_master(bench.hbsh, hbase_reply(0, size=size)) as hbsh:
        return bench.run("list_namespace", hbsh=hbsh)


@trial("A reply from ZooKeeper", TOO_LARGE)
def zookeeper(bench, size):
    with scripted_master(bench.hbsh, hbase_reply(0), size) as hbsh:
        return bench.run("list_namespace", hbsh=hbsh)


def children(count):
    return struct.pack(">i", count) + frame(b"z") * count


def dump_znodes(bench, counts):
    """The counts are of each znode's children, from replication's own on. No data and no children look alike."""
    answers = [children(0)] * 5 + [children(1)] + [each for count in counts for each in (children(0), children(count))]
    replies = b"".join(zookeeper_reply(call, answer) for call, answer in enumerate(answers, 1))
    with scripted_peer(ZOOKEEPER_SESSION + replies) as port:
        return bench.run("zk_dump", hbsh=cluster_at(bench.hbsh, port))


@trial("Depth of the znodes in `zk_dump`", "they lie more than")
def znode_depth(bench, depth):
    return dump_znodes(bench, [1] * depth + [0])


@trial("Replication's znodes in `zk_dump`", r"more than \d+ znodes", megabytes=250, is_heavy=True)
def znodes(bench, count):
    return dump_znodes(bench, [count - 1] + [0] * (count - 1))


@trial("A reply from a KDC", TOO_LARGE, taken="ASN.1|Invalid message type", is_heavy=True)
def kdc(bench, size):
    with scripted_peer(frame(bytes(size))) as port:
        return bench.run("list", hbsh=with_kdcs(bench.hbsh, bench.directory(), [port], 20))


def log_in_to_namenode(bench, offer_size=0, **variables):
    """It offers no way to log in."""
    offer = delimited(field(1, SASL_CALL) + field(2, 0)) + delimited(field(2, 1))
    with scripted_peer(frame(offer.ljust(offer_size, b"\0"))) as port:
        hbsh = bench.hbsh.with_site({"hadoop.security.authentication": "kerberos"})
        hbsh.env |= variables
        return bench.run("list_snapshots", "--at", f"hdfs://127.0.0.1:{port}/x", hbsh=hbsh)


@trial("A message of a NameNode's login", TOO_LARGE, taken="There is no Kerberos")
def login_message(bench, size):
    return log_in_to_namenode(bench, size)


@trial("A file of delegation tokens", "larger than the limit", taken="There is no Kerberos")
def delegation_tokens(bench, size):
    return log_in_to_namenode(bench, HADOOP_TOKEN_FILE_LOCATION=str(bench.file(b"HDTS", size, b"\0")))


@trial("An SFTP server's answer while a file is written", "makes no sense", is_heavy=True)
def sftp_answer(bench, size):
    directory = bench.directory()
    write_snapshot(directory / "near", 1, 1, 1)
    padder = Path(__file__).with_name("padded_sftp.py")
    with closing(Gateway(directory, f"ForceCommand {sys.executable} {padder} {size}")) as server:
        (directory / "known").write_text(f"{server.name} {key_of('host')}\n")
        own = bench.hbsh.configured(f"[ssh 127.0.0.1]\nknown_hosts = {directory}/known\ntimeout = 2")
        places = ("--from", f"file://{directory}/near", "--to", f"sftp://{server.address}{directory}/far")
        return bench.run("export_snapshot", "s", *places, hbsh=own)


def packet(offset, data):
    header = struct.pack("<BqBqBBBi", 0x09, offset, 0x11, 0, 0x18, not data, 0x25, len(data))
    return struct.pack(">IH", 4 + len(data), len(header)) + header + data


def read_from_datanode(bench, contents=b"id\n1\n", response_size=100, status_size=0):
    """The block has no checksums."""
    response = padded(field(1, 0) + field(4, field(1, field(1, 0) + field(2, 512)) + field(2, 0)), response_size)
    with scripted_peer(delimited(response) + packet(0, contents) + packet(len(contents), b"")) as datanode:
        size = len(contents)
        node = field(1, field(1, b"127.0.0.1") + field(2, b"127.0.0.1") + field(4, datanode))
        token = b"".join(field(number, b"") for number in range(1, 5))
        name = field(1, b"pool") + field(2, 1) + field(3, 1) + field(4, size)
        block = field(1, name) + field(2, 0) + field(3, node) + field(4, 0) + field(5, token)
        status = field(1, 2) + field(2, b"") + field(3, size) + field(4, field(1, 0o644))
        status += field(5, b"u") + field(6, b"g") + field(7, 0)
        replies = namenode_reply(0, field(1, status), status_size)
        replies += namenode_reply(1, field(1, field(1, size) + field(2, block) + field(3, 0)))
        with scripted_peer(replies) as port:
            return bench.run("design_key", f"hdfs://127.0.0.1:{port}/rows.csv", "--key", "id")


@trial("A reply from a NameNode", TOO_LARGE, megabytes=300, is_heavy=True)
def namenode(bench, size):
    return read_from_datanode(bench, status_size=size)


@trial("A DataNode's packet", "Cannot understand the reply from the DataNode", megabytes=250)
def datanode_packet(bench, size):
    return read_from_datanode(bench, b"id,a\n1,".ljust(size - 4, b"x"))


@trial("Any other message from a DataNode", TOO_LARGE)
def datanode_message(bench, size):
    return read_from_datanode(bench, response_size=size)


@contextmanager
def web_server(body, size=0, headers_size=0):
    """Gives the port of a server that answers each GET with the body, and spaces up to the size."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", max(size, len(body)))
            for _ in range(headers_size // 1000):
                self.send_header("Filler", "x" * (1000 - len("Filler: \r\n")))
            with suppress(OSError):
                self.end_headers()
                self.wfile.write(body)
                for left in range(size - len(body), 0, -(1 << 20)):
                    self.wfile.write(b" " * min(left, 1 << 20))

        def do_HEAD(self):
            self.send_error(404)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@trial("A reply from `hbsh serve` or a gateway", TOO_LARGE, megabytes=2600, is_heavy=True)
def rest(bench, size):
    with web_server(b'{"REST": "0.0.3", "Namespace": []}', size) as port:
        own = bench.hbsh.configured(f"[cluster far]\nrest = http://127.0.0.1:{port}\ntimeout = 200", "far")
        return bench.run("list_namespace", hbsh=own)


@trial("A reply from WebHDFS", TOO_LARGE, megabytes=750, is_heavy=True)
def webhdfs(bench, size):
    status = {"type": "DIRECTORY", "length": 0, "modificationTime": 0, "permission": "755", "owner": "u", "group": "g"}
    with web_server(json.dumps({"FileStatus": status, "FileStatuses": {"FileStatus": []}}).encode(), size) as port:
        return bench.run("list_snapshots", "--at", f"webhdfs://127.0.0.1:{port}/x")


def list_on_s3(bench, listing, **sizes):
    with web_server(listing, **sizes) as port:
        bench.hbsh.env |= s3.VARIABLES | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"}
        return bench.run("list_snapshots", "--at", "s3a://bucket/")


@trial("A reply from S3", TOO_LARGE)
def s3_reply(bench, size):
    return list_on_s3(bench, LISTING % b"", size=size)


@trial("A reply's HTTP headers", TOO_LARGE, margin=1000)
def http_headers(bench, size):
    return list_on_s3(bench, LISTING % b"", headers_size=size)


@trial("Nesting of S3's XML", "status 1")
def s3_depth(bench, depth):
    return list_on_s3(bench, LISTING % (b"<a>" * (depth - 1) + b"</a>" * (depth - 1)))


@trial("An AWS configuration or credentials file", "larger than the limit")
def aws_file(bench, size):
    bench.hbsh.env["AWS_CONFIG_FILE"] = str(bench.file(b"[default]\nregion = eu-west-2\n#", size))
    return list_on_s3(bench, LISTING % b"")
