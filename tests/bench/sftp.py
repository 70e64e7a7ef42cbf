"""A local export sent over SFTP, beside one rsync over the same sshd."""

import re
import shutil
from functools import partial

from bench import measure
from bench.exports import two_gigabytes
from bench.measure import WORK, hbsh, in_turns, report, seconds
from harness import lab
from harness.relay import Relay

SSH = lab.DIRECTORY / "ssh"


def hbsh_with(settings: str) -> list[object]:
    """With more lines in hbsh.conf, and a home directory that has no SSH configuration."""
    (WORK / "hbsh.conf").write_text(f"{lab.CONFIG.read_text()}{settings}\n")
    return ["env", f"HOME={WORK}", *hbsh("--config", WORK / "hbsh.conf")]


def rsync(port: int) -> list[str]:
    """The command that copies `near` to `far`. This also writes the known_hosts file for that port."""
    (WORK / "known").write_text(re.sub(r":\d+ ", f":{port} ", (SSH / "known_hosts").read_text()))
    ssh = f"ssh -F /dev/null -p {port} -i {SSH}/user -o IdentitiesOnly=yes -o UserKnownHostsFile={WORK}/known"
    return ["rsync", "-a", "-e", ssh, f"{WORK}/near/", f"127.0.0.1:{WORK}/far/"]


def compare(work: str, target: float, snapshot: str, port: int) -> None:
    places = ["--from", f"file://{WORK}/near", "--to", f"sftp://127.0.0.1:{port}{WORK}/far"]
    export = [*hbsh_with(f"[ssh 127.0.0.1]\nknown_hosts = {WORK}/known"), "export_snapshot", snapshot, *places]
    clear = partial(shutil.rmtree, WORK / "far", ignore_errors=True)
    rivals = (export, rsync(port))
    ours, theirs = in_turns([partial(seconds, partial(measure.run, each), 1, clear) for each in rivals], 3)
    report(work, ours, theirs, target, "rsync -a")
    clear()


def run() -> None:
    snapshot = two_gigabytes()
    measure.run(hbsh("export_snapshot", snapshot, "--to", f"file://{WORK}/near"))
    compare("2 GB over SFTP, loopback", 1, snapshot, lab.FIRST_PORT + 222)
    relay = Relay(lab.FIRST_PORT + 222, round_trip=0.020)
    compare("2 GB over SFTP, 20 ms round trip", 2, snapshot, relay.port)
    relay.close()
    shutil.rmtree(WORK / "near")
