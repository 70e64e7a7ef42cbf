"""The commands that stand for each group, and the inputs that they are given."""

from dataclasses import dataclass

from bench.measure import WORK, hbsh, run
from bench.shells import Call
from harness.lab import SOURCE, TARGET

# A round of calls leaves the cluster as it found it.
type Round = list[Call]


@dataclass(frozen=True)
class Input:
    """A namespace with a table that is read, and neighbours that each have a snapshot, a grant and a quota."""

    size: str
    regions: int
    rows: int
    neighbours: int
    changed_regions: int  # of the tables that are made, altered, restored and dropped

    @property
    def space(self) -> str:
        return f"timed_{self.size}"

    @property
    def table(self) -> str:
        return f"{self.space}:read"

    @property
    def changed(self) -> str:
        return f"{self.space}:changed"

    @property
    def snapshot(self) -> str:
        return f"{self.space}-changed"

    def create(self, table: str, regions: int) -> Call:
        return Call("create", table, "f", NUMREGIONS=regions, SPLITALGO="HexStringSplit")

    def make(self) -> None:
        run(hbsh("create_namespace", self.space))
        for table, regions in ((self.table, self.regions), (self.changed, self.changed_regions)):
            run(hbsh(*self.create(table, regions).argv()))
            SOURCE.judge("fill", table, 0, self.rows, 60)
            run(hbsh("flush", table))
        calls = [Call("snapshot", self.changed, self.snapshot)]
        for number in range(self.neighbours):
            table = f"{self.space}:n{number}"
            calls += [Call("create", table, "f"), Call("snapshot", table, f"{self.space}-{number}", SKIP_FLUSH=True)]
            calls += [Call("grant", f"user{number}", "R", table), self.throttle(table, "9000req/sec")]
        run(hbsh("-n"), "".join(f"{call.ruby()}\n" for call in calls))

    def remove(self) -> None:
        SOURCE.judge("dropAll", self.space)
        run(hbsh("drop_namespace", self.space))

    def throttle(self, table: str, limit: str) -> Call:
        return Call("set_quota", TYPE="THROTTLE", TABLE=table, LIMIT=limit)

    def stock_rounds(self) -> dict[str, list[Round]]:
        table, changed, new, space = self.table, self.changed, f"{self.space}:new", self.space
        server = run(hbsh("list_liveservers")).split()[1]
        drop_new = [Call("disable", new), Call("drop", new)]
        row = "7fffffff"
        return {
            "general": alone(Call("status"), Call("status", "detailed"), Call("version"), Call("whoami")),
            "ddl": [
                *alone(Call("list"), Call("locate_region", table, row)),
                *alone(*(Call(name, table) for name in ("describe", "exists", "is_enabled", "get_splits"))),
                [Call("list_regions", table)],
                [self.create(new, self.changed_regions), Call("alter", new, "g"), *drop_new],
                [Call("disable", changed), Call("enable", changed)],
            ],
            "namespace": [
                *alone(Call("list_namespace"), Call("describe_namespace", space), Call("list_namespace_tables", space)),
                [Call("create_namespace", f"{space}_new"), Call("drop_namespace", f"{space}_new")],
            ],
            "dml": [
                [
                    Call("put", table, row, "f:q", "v" * self.regions),
                    Call("append", table, row, "f:q", "more"),
                    Call("incr", table, row, "f:n"),
                    Call("get", table, row),
                    Call("delete", table, row, "f:q"),
                    Call("deleteall", table, row),
                ],
                *alone(Call("count", table), Call("scan", table, LIMIT=self.rows // 4)),
                [Call("scan", table, FILTER="ValueFilter(=, 'binary:absent')")],
            ],
            "tools": [
                *alone(Call("balancer_enabled"), Call("list_deadservers"), Call("rit"), Call("catalogjanitor_run")),
                [Call("normalizer_switch", False), Call("normalizer_switch", True)],
                *alone(*(Call(name, table) for name in ("compaction_state", "clear_block_cache", "compact"))),
                *alone(Call("flush", changed), Call("wal_roll", server)),
            ],
            "replication": [
                [
                    Call("add_peer", space, CLUSTER_KEY=f"localhost:{TARGET.base_port + 1}:/hbase", NAMESPACES=[space]),
                    Call("list_peers"),
                    Call("get_peer_config", space),
                    Call("remove_peer", space),
                ],
                [Call("list_replicated_tables")],
            ],
            "snapshots": [
                *alone(Call("list_snapshots"), Call("list_table_snapshots", f"{space}:.*")),
                [Call("snapshot", changed, f"{space}-new"), Call("delete_snapshot", f"{space}-new")],
                [Call("clone_snapshot", self.snapshot, new), *drop_new],
                [Call("disable", changed), Call("restore_snapshot", self.snapshot), Call("enable", changed)],
            ],
            "configuration": alone(Call("update_config", server), Call("update_all_config")),
            "quotas": [
                [self.throttle(changed, "9000req/sec"), self.throttle(changed, "NONE")],
                *alone(Call("list_quotas"), Call("list_quota_table_sizes"), Call("list_quota_snapshots")),
            ],
            "security": [
                [Call("grant", "reader", "RW", table), Call("revoke", "reader", table)],
                *alone(Call("user_permission", f"{space}:.*"), Call("list_security_capabilities")),
            ],
            "procedures": alone(Call("list_procedures"), Call("list_locks")),
        }

    def own_rounds(self) -> dict[str, list[Round]]:
        """The stock shell has none of these. Other cases time the long ones beside the stock tools."""
        backup, text = f"file://{WORK}/{self.space}", f"{WORK}/{self.space}.csv"
        return {
            "copying": alone(Call("export_snapshot", self.snapshot, TO=backup), Call("verify_snapshot", self.snapshot)),
            "restoring": alone(Call("locality", self.table)),
            "keys": alone(Call("advise", self.table), Call("suggest_splits", self.table)),
            "dumping": alone(Call("dump_table", self.table, TO=text), Call("hive_ddl", self.table)),
            "importing": alone(Call("import_table", f"{self.space}:n0", text)),
            "job_control": alone(Call("jobs")),
            "maintenance": alone(Call("compactions"), Call("hold_snapshot", self.snapshot, FOR=0)),
            "scheduling": alone(Call("policies")),
            "health": alone(Call("check", TABLES=f"{self.space}:.*", SKIP=["locality"])),
            "prompt": alone(Call("use")),
        }


def alone(*calls: Call) -> list[Round]:
    return [[call] for call in calls]


INPUTS = [Input("small", 3, 200, 1, 2), Input("large", 170, 30_000, 20, 24)]
