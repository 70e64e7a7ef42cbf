import os
import sys

from bench import (
    bulk_loads,
    commands,
    compaction,
    dumps,
    exports,
    gateway,
    imports,
    memory,
    privacy,
    reads,
    restores,
    s3,
    scale,
    sftp,
    start,
    tunnel,
    webhdfs,
)
from bench.measure import WORK
from harness import lab

CASES = {
    "start": start.run,
    "commands": commands.run,
    "export": exports.large,
    "local": exports.local,
    "sftp": sftp.run,
    "tunnel": tunnel.run,
    "webhdfs": webhdfs.run,
    "s3": s3.run,
    "small": exports.small,
    "privacy": privacy.run,
    "reads": reads.run_all,
    "gateway": gateway.run,
    "import": imports.run,
    "bulk_load": bulk_loads.run,
    "dump": dumps.run,
    "restore": restores.run_all,
    "compaction": compaction.run_all,
    "memory": memory.run,
    "scale": scale.run,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(CASES):
        sys.exit(f"No such case: {' '.join(unknown)}. The cases are: {' '.join(CASES)}")
    os.environ |= {"HBSH_CONFIG": str(lab.CONFIG), "HBSH_CLUSTER": "source", "XDG_STATE_HOME": str(WORK / "state")}
    with lab.running("stock"):
        print(f"{'Work':44}{'hbsh':>11}{'peer':>11}{'ratio':>8}{'target':>8}  peer", flush=True)
        for name in names or CASES:
            CASES[name]()


main(sys.argv[1:])
