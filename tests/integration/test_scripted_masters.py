"""Masters that the lab has not got: other patch releases, and one that answers what was not asked."""

import pytest
from wire_support import hbase_reply, scripted_master

from bench.memory import field

THROTTLE = ("set_quota", "--type", "THROTTLE", "--user", "u", "--throttle-type")


@pytest.mark.parametrize(
    ("command", "lacking", "first"),
    [
        ((*THROTTLE, "ATOMIC_READ_SIZE", "--limit", "1M/sec"), "2.6.2-hadoop3", "2.6.3"),
        ((*THROTTLE, "REQUEST_HANDLER_USAGE_MS", "--limit", "NONE"), "2.5.13", "2.6.3"),
        ((*THROTTLE, "READ", "--limit", "5CU/sec"), "2.1.9", "2.2"),
    ],
)
def test_a_throttle_that_the_master_would_take_for_another_is_refused(direct, command, lacking, first):
    for version, status in [(lacking, 1), (f"{first}.0"[:5], 0)]:
        replies = hbase_reply(0, field(1, field(1, field(1, version.encode())))) + hbase_reply(1)
        with scripted_master(direct.source, replies) as hbsh:
            assert (f"needs HBase {first} or later" in hbsh(*command, status=status).err) == bool(status)


def test_a_second_reply_to_a_call_is_refused(direct):
    with scripted_master(direct.source, hbase_reply(0) * 2 + hbase_reply(1)) as hbsh:
        assert "Cannot understand the reply" in hbsh.ruby("list_namespace; list_namespace", status=1).err
