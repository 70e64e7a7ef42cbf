"""The manual's examples, and a place in the lab where their clusters, hosts, tables and files exist."""

import gzip
import re
import subprocess
from dataclasses import dataclass

from support import TOKEN, Hbsh, Process, make_table, quorum_of, webhdfs_port, window_from_now

from harness import lab, s3
from harness.lab import SOURCE, TARGET

PAGES = [lab.TOP / "README.md", *sorted(lab.TOP.glob("docs/*.md"))]
FENCED = re.compile(r"(?ms)^( *)```(\w*)\n(.*?)^\1```$")
ADDRESS = re.compile(r"\w+://(?:\w+@)?([^/:'\"\s]*)|([\w.-]+\.example)")


@dataclass
class Example:
    language: str
    text: str


def examples_in(page):
    if page.suffix == ".md":
        return [Example(language, text) for _, language, text in FENCED.findall(page.read_text())]
    # Of a man page's displays, those of URLs are patterns.
    blocks = [text.replace(r"\-", "-") for text in re.findall(r"(?ms)^\.EX\n(.*?)^\.EE$", page.read_text())]
    return [Example("ini" if text[0] == "[" else "sh" if text.startswith("hbsh") else "text", text) for text in blocks]


class Stage:
    """prod is the source and dr the target. Tables and snapshots get the test's name before their own."""

    def __init__(self, direct, name):
        self.name, self.directory = name, direct.source.home
        self.hbsh = Hbsh("prod", self.directory, self.directory / "hbsh.conf")
        self.hbsh.started = direct.source.started
        (self.directory / "bin").mkdir()
        (self.directory / "bin/hbsh").symlink_to(lab.HBSH)
        self.hbsh.env |= s3.VARIABLES | {"HBSH_TOKEN_FILE": str(TOKEN)}
        self.hbsh.env["PATH"] = f"{self.directory}/bin:{self.hbsh.env['PATH']}"
        self.configure("")

    def configure(self, more):
        text = lab.CONFIG.read_text().replace(str(lab.DIRECTORY / "state"), str(self.directory / "state"))
        text = text.replace("[cluster source]", "[cluster prod]").replace("[cluster target]", "[cluster dr]")
        (self.directory / "hbsh.conf").write_text(text + more)

    def mapped(self, text):
        """The text with the lab's names. It fails rather than let any other host through."""
        for theirs, ours in [
            (r"\b(orders|users|events|sales)", rf"{self.name}\1"),
            (r"/var/log/hbsh|/usr/local(?=/bin/)", str(self.directory)),
            (r"/etc/hbase/conf\b", str(SOURCE.conf)),
            (r"file://", f"file://{self.directory}"),
            (r"sftp://[\w.]+", lab.sftp_url(self.directory)),
            (r"s3a://", f"s3a://{s3.BUCKET}/{self.name}/"),
            (r"\bhdfs://([\w.,]+)(:\d+)?", rf"{SOURCE.hdfs}/{self.name}/\1"),
            (r"\bs?webhdfs://([\w.,]+)(:\d+)?", rf"webhdfs://localhost:{webhdfs_port(SOURCE)}/{self.name}/web-\1"),
            (r"https?://[\w.]+\.example:\d+", SOURCE.rest),
            (r"<dr\.token", f"<{TOKEN}"),
            (r"WINDOW => '.*?'", f"WINDOW => '{window_from_now(-60, 600)}'"),
            (r"--listen \S+", "--listen 127.0.0.1:0"),
            (r"zk1\.example[\w.,]*:2181", quorum_of(TARGET)),
            (r"\brs\d\.example", "127.0.0.11"),
            (r"\b16020\b", str(SOURCE.base_port + 21)),
        ]:
            text = re.sub(theirs, ours, text)
        # What is left of a host's name in a path is harmless.
        text = re.sub(rf"{self.name}/[\w.,-]+", lambda path: path[0].replace(".example", "").replace(",", "_"), text)
        hosts = {in_url or bare for in_url, bare in ADDRESS.findall(text)}
        assert hosts <= {"", "127.0.0.1", "localhost", s3.BUCKET}, f"No host of the lab stands for those in: {text}"
        return text

    def start(self, command):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        words = ["bash", "-o", "pipefail", "-c", self.mapped(command)]
        self.hbsh.started.append(Process(words, cwd=self.directory, env=self.hbsh.env, **pipes))
        return self.hbsh.started[-1]

    def ruby(self, script, *options, status=0):
        return self.hbsh.start(*options, cwd=self.directory).finish(status, self.mapped(script).encode())

    def path(self, name):
        return self.directory / self.mapped(name)

    def make_orders(self):
        make_table(self.hbsh, self.mapped("orders"), regions=1)

    def make_snapshot(self):
        self.ruby("snapshot 'orders', 'orders-0102'")

    def make_files(self):
        rows = [f"{row},{row % 50},2027-01-02 16:{row // 60:02}:{row % 60:02},note {row}\n" for row in range(600)]
        for name in ("orders.csv", "sample.csv"):
            self.path(name).write_text("".join(["id,user,time,note\n", *rows]))
        self.path("orders.tsv.gz").write_bytes(gzip.compress(b"1\t2027-01-02\tpaid\n"))

    def make_hfiles(self):
        directory = self.mapped("hdfs://nn1.example:8020/user/etl/orders")
        SOURCE.judge("writeHFile", f"{directory}/f/0", 0, 10, "NONE", "NONE", "plain")
