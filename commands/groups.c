/* The groups: the stock shell's, in its order, and then hbsh's own. */
#include "commands/groups.h"

const CommandGroup command_groups[] = {
    {"general", general_tables, true},
    {"ddl", ddl_tables, true},
    {"namespace", namespace_tables, true},
    {"dml", dml_tables, true},
    {"tools", tool_tables, true},
    {"replication", replication_tables, true},
    {"snapshots", snapshot_tables, true},
    {"configuration", configuration_tables, true},
    {"quotas", quota_tables, true},
    {"security", security_tables, true},
    {"procedures", procedure_tables, true},
    {"visibility labels", visibility_tables, true},
    {"rsgroup", rsgroup_tables, true},
    {"copying", copying_tables},
    {"restoring", restoring_tables},
    {"keys", key_tables},
    {"importing", import_tables},
    {"dumping", dump_tables},
    {"job_control", job_tables},
    {"maintenance", maintenance_tables},
    {"scheduling", policy_tables},
    {"health", health_tables},
    {"prompt", prompt_tables},
    {},
};
