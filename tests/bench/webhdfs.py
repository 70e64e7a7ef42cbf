"""An export through WebHDFS, beside ExportSnapshot by the same route."""

from bench.exports import compare, empty_target, two_gigabytes
from harness.lab import SOURCE, TARGET


def run() -> None:
    snapshot = two_gigabytes()
    source, target = (f"webhdfs://localhost:{cluster.base_port + 11}/hbase" for cluster in (SOURCE, TARGET))
    compare("2 GB, HDFS to WebHDFS", 1, snapshot, ["--to", target], ["-copy-to", target], empty_target)
    ours, theirs = ["--from", source, "--to", target], ["-copy-from", source, "-copy-to", target]
    compare("2 GB, WebHDFS to WebHDFS", 1, snapshot, ours, theirs, empty_target)
