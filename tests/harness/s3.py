"""The lab's S3 server, and stock clients of it. Each client is given its endpoint and keys, and may look no further."""

import os
import subprocess
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from harness import lab

PORT = lab.SOURCE.base_port + 70
ENDPOINT = f"http://127.0.0.1:{PORT}"
DATA = lab.DIRECTORY / "backup/source-s3"
KEY, SECRET = "lab", "lab-only-secret"
VARIABLES = {"AWS_ENDPOINT_URL": ENDPOINT, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
BUCKET = "lab"


def curl(method: str, path: str, body: bytes | None = None, *headers: str) -> bytes:
    command = ["curl", "-q", "-sSf", "--noproxy", "*", "--retry", "9", "--retry-connrefused", "-X", method]
    command += ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{KEY}:{SECRET}"]
    for header in ("x-amz-content-sha256: UNSIGNED-PAYLOAD", *headers):
        command += ["-H", header]
    if body is not None:
        command += ["-H", "content-type: application/octet-stream", "--data-binary", "@-"]
    return subprocess.run([*command, ENDPOINT + path], input=body, stdout=subprocess.PIPE, check=True).stdout


def start() -> None:
    lab.SOURCE.ensure("s3")
    if f"<Name>{BUCKET}</Name>".encode() not in curl("GET", "/"):
        curl("PUT", f"/{BUCKET}")
        # A new server keeps its second write waiting for up to 20 seconds, which must fall on no test or timing.
        for _ in range(2):
            curl("PUT", f"/{BUCKET}/first", b"x")


class Place:
    """A prefix in the lab's bucket."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix + "/"
        self.url = f"s3a://{BUCKET}/{prefix}"

    def call(self, method: str, path: str, body: bytes | None = None, *headers: str) -> bytes:
        return curl(method, quote(f"/{BUCKET}/{self.prefix}{path}"), body, *headers)

    def objects(self, below: str = "") -> list[str]:
        """The first thousand, less the prefix and any markers of directories."""
        return self._keys(f"list-type=2&prefix={quote(self.prefix + below, safe='')}")

    def uploads(self) -> list[str]:
        """The keys of the uploads that are neither finished nor dropped."""
        return self._keys(f"prefix={quote(self.prefix, safe='')}&uploads=")

    def _keys(self, query: str) -> list[str]:
        keys = [
            key.text or "" for key in ElementTree.fromstring(curl("GET", f"/{BUCKET}?{query}")).findall(".//{*}Key")
        ]
        return sorted(key.removeprefix(self.prefix) for key in keys if not key.endswith("/"))


def stock_export(home: Path, *args: object) -> None:
    """ExportSnapshot with hadoop-aws."""
    settings = {
        "endpoint": ENDPOINT,
        "endpoint.region": "us-east-1",
        "cross.region.access.enabled": "false",
        "path.style.access": "true",
        "aws.credentials.provider": "software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider",
        "buffer.dir": home,
    }
    jvm = ["-cp", (DATA / "classpath").read_text().strip(), f"-Duser.home={home}"]
    tool = ["org.apache.hadoop.hbase.snapshot.ExportSnapshot", *(f"-Dfs.s3a.{k}={v}" for k, v in settings.items())]
    env = {name: value for name, value in os.environ.items() if name == "PATH" or name.startswith("LAB_")}
    env |= {**VARIABLES, "HOME": str(home), "AWS_EC2_METADATA_DISABLED": "true"}
    done = subprocess.run(lab.SOURCE.command("java", *jvm, *tool, *args), env=env, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-4000:])
