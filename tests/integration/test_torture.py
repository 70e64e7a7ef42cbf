"""A seeded mix of writes, flushes, compactions, splits, merges and killed exports, under eager cleaners."""

import os
import random
import time
from contextlib import suppress

import pytest
from support import lasting_digest, make_table

from harness.lab import SOURCE, TARGET, JudgeError

SEED = int(os.environ.get("TORTURE_SEED", "1"))
ROUNDS = int(os.environ.get("TORTURE_ROUNDS", "3"))


def disturb(chance, hbsh, table):
    """HBase refuses some of these at some moments, such as a split of a region that still has references."""
    actions = [
        lambda: hbsh("flush", table),
        lambda: hbsh("major_compact", table),
        lambda: SOURCE.judge("split", table, f"{chance.randrange(1 << 32):08x}"),
        lambda: SOURCE.judge("merge", table, chance.randrange(3)),
        lambda: SOURCE.judge("move", table, chance.randrange(100)),
        lambda: SOURCE.judge("deleteRows", table, chance.randrange(3000), 200),
    ]
    with suppress(JudgeError):
        chance.choice(actions)()


@pytest.mark.slow
def test_every_cell_arrives_in_every_round(direct, name):
    chance = random.Random(SEED)
    make_table(direct.source, name, rows=1000, size=1000, spec="{NAME => 'f', VERSIONS => 2}, 'g'")
    for step in range(ROUNDS):
        snapshot = f"{name}-{step}"
        for _ in range(4):
            SOURCE.judge("fill", name, chance.randrange(3000), 400, chance.randrange(1000, 3000))
            disturb(chance, direct.source, name)
        wanted = SOURCE.digest(name)
        direct.source("snapshot", name, snapshot, "--retries", 20)
        for _ in range(chance.randrange(1, 4)):
            limit = chance.choice([["--bandwidth", 3], []])
            process = direct.source.start("export_snapshot", snapshot, "--to", "target", *limit)
            time.sleep(chance.random() * (1 if limit else 0.4))
            if limit:
                disturb(chance, direct.source, name)
            process.end()
            if TARGET.snapshots(snapshot):
                direct.target("verify_snapshot", snapshot)
        direct.source("export_snapshot", snapshot, "--to", "target")
        direct.source("delete_snapshot", snapshot)
        direct.target("restore_table", snapshot, "--yes")
        for old in TARGET.snapshots(name):
            if old != snapshot or chance.random() < 0.5:
                direct.target("delete_snapshot", old)
        assert lasting_digest(TARGET, name) == wanted, f"seed {SEED}, round {step}"
