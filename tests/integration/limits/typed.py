"""Limits on scripts, settings and arguments."""

from serve_support import TOKEN, make_certificate
from ssh_support import SSH
from support import closed_port

from harness import lab
from limits.trial import trial

TOO_LARGE = "larger than the limit"


@trial("A script file", TOO_LARGE, megabytes=1200, is_heavy=True)
def script(bench, size):
    return bench.run(bench.file((b"1 #".ljust(99999) + b"\n") * (size // 100000), size, name="script.rb"))


@trial("A statement", "is longer than", megabytes=600, is_heavy=True)
def statement(bench, size):
    return bench.run("-n", stdin=b"puts 1 #".ljust(size))


@trial("Nesting of arguments", "nested more than", taken="status 2")
def nested_arguments(bench, depth):
    return bench.ruby(f"list {'[' * depth}{']' * depth}")


@trial("`hbsh.conf`", TOO_LARGE)
def configuration(bench, size):
    return bench.run("--config", bench.file(lab.CONFIG.read_bytes() + b"#", size), "list_namespace")


@trial("A `*-site.xml` file", TOO_LARGE, megabytes=300)
def site_file(bench, size):
    notes = (b"<!--" + b" " * 1000 + b"-->") * (size // 1010 - 100)
    site = bench.file((lab.SOURCE.conf / "hbase-site.xml").read_bytes() + notes, size, name="hbase-site.xml")
    return bench.run("-C", site.parent, "list_namespace")


@trial("A token file", TOO_LARGE)
def token_file(bench, size):
    own = bench.hbsh.configured(f"[cluster source-rest]\ntoken_file = {bench.file(TOKEN.read_bytes(), size)}")
    return bench.run("-C", "source-rest", "list_namespace", hbsh=own)


@trial("A TLS certificate or key", TOO_LARGE, taken="Cannot listen")
def certificate(bench, size):
    directory = bench.directory()
    options = make_certificate(directory)
    options[1] = bench.file((directory / "cert").read_bytes(), size, b"\n")
    with closed_port() as taken:
        return bench.run("serve", "--listen", f"127.0.0.1:{taken}", "--token-file", TOKEN, *options)


@trial("A `known_hosts` file", "is not in", megabytes=400, is_heavy=True)
def known_hosts(bench, size):
    path = bench.file((SSH / "known_hosts").read_bytes() + b"#", size)
    own = bench.hbsh.configured(f"[ssh 127.0.0.1]\nknown_hosts = {path}")
    return bench.run("list_snapshots", "--at", lab.sftp_url(bench.directory()), hbsh=own)


@trial("The name of a namespace, table or snapshot", "1 to 255 bytes")
def table_name(bench, size):
    return bench.run("exists", "t" * size)


@trial("The name of a column family", "1 to 127 bytes")
def family_name(bench, size):
    return bench.run("--dry-run", "create", bench.name, "f" * size)


def list_policies(bench, name, every):
    policy = f"[policy {name}]\ncluster = source\naction = snapshot\ntables = {bench.name}\nevery = {every}"
    return bench.run("policies", hbsh=bench.hbsh.configured(policy))


@trial("The name of a policy", "it takes up to")
def policy_name(bench, size):
    return list_policies(bench, "p" * size, "1d")


@trial("A policy's `every`", "up to a year")
def policy_period(bench, days):
    return list_policies(bench, "p", f"{days}d")


@trial("A row key", "A row key has at most")
def row_key(bench, size):
    return bench.ruby(f"get 'hbase:acl', 'k' * {size}")


@trial("A split key", "a split key has 1 to")
def split_key(bench, size):
    return bench.run("--dry-run", "create", bench.name, "f", "--splits", "k" * size)


@trial("A splits file", TOO_LARGE, megabytes=400, is_heavy=True)
def splits_file(bench, size):
    return bench.run("--dry-run", "create", bench.name, "f", "--splits-file", bench.file(b"key\n", size))


@trial("Regions in one `create`", "at most|to 1000000", megabytes=800, is_heavy=True)
def regions(bench, count):
    return bench.run("--dry-run", "create", bench.name, "f", "--numregions", count, "--splitalgo", "HexStringSplit")


@trial("A filter", "A filter has at most")
def filter_length(bench, size):
    return bench.ruby(f"""scan 'hbase:acl', FILTER => "PrefixFilter('#{{'k' * {size - 16}}}')" """)


@trial("Nesting of a filter", "nested more than")
def filter_depth(bench, depth):
    return bench.run("scan", "hbase:acl", "--filter", "SKIP " * depth + "PrefixFilter('k')")


@trial("NameNodes in a URL", "at most")
def namenodes(bench, count):
    hosts = ",".join([lab.SOURCE.hdfs.removeprefix("hdfs://")] * count)
    return bench.run("list_snapshots", "--at", f"hdfs://{hosts}/hbase")


def import_with(bench, *options):
    return bench.run("--dry-run", "import_table", bench.table(), bench.file(b"id,a\n1,2\n"), "--key", "id", *options)


@trial("`WORKERS`", "status 2", megabytes=512)
def workers(bench, count):
    return import_with(bench, "--workers", count)


@trial("`MEMORY`", "status 2", taken="status 1\n.*/missing")
def memory(bench, size):
    return bench.run("import_table", bench.table(), bench.directory() / "missing", "--key", "id", "--memory", size)


@trial("A key's `FIELDS`", "it takes 1 to")
def key_fields(bench, count):
    return bench.ruby(f'row_key(*1..{count}, KEY => (1..{count}).map {{ |n| "c#{{n}}" }})')


@trial("A key's `SEPARATOR`", "SEPARATOR has at most")
def separator(bench, size):
    return bench.ruby(f"row_key 1, 2, KEY => {{FIELDS => ['a', 'b'], SEPARATOR => '#' * {size}}}")


@trial("A field's `PAD`", "status 2\n.*PAD")
def pad(bench, size):
    return bench.ruby(f"row_key 1, KEY => {{FIELDS => [{{NAME => 'a', PAD => {size}}}]}}")


@trial("`SALT_BUCKETS`", "status 2\n.*SALT_BUCKETS")
def salt_buckets(bench, count):
    return bench.ruby(f"row_key 1, KEY => {{FIELDS => 'a', SALT_BUCKETS => {count}}}")


def design_key(bench, rows, *options):
    path = bench.file(b"id\n" + b"".join(b"%d\n" % number for number in range(rows)))
    return bench.run("design_key", path, "--key", "id", *options)


@trial("Rows that `design_key` tries", "status 2")
def tried_rows(bench, count):
    """So many rows would take a sanitized build minutes, so only the option is at its limit."""
    return design_key(bench, 1000, "--limit", count)


@trial("Regions that `design_key` draws", "status 2")
def drawn_regions(bench, count):
    return design_key(bench, 1000, "--numregions", count, "--splitalgo", "HexStringSplit")
