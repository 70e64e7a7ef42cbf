/* The groups: the stock shell's, in its order, and then hbsh's own. */
#include "commands/command.h"

extern const Command *const general_tables[];
extern const Command *const ddl_tables[];
extern const Command *const namespace_tables[];
extern const Command *const dml_tables[];
extern const Command *const tool_tables[];
extern const Command *const replication_tables[];
extern const Command *const snapshot_tables[];
extern const Command *const configuration_tables[];
extern const Command *const quota_tables[];
extern const Command *const security_tables[];
extern const Command *const procedure_tables[];
extern const Command *const visibility_tables[];
extern const Command *const rsgroup_tables[];
extern const Command *const copying_tables[];
extern const Command *const restoring_tables[];
extern const Command *const key_tables[];
extern const Command *const import_tables[];
extern const Command *const dump_tables[];
extern const Command *const job_tables[];
extern const Command *const maintenance_tables[];
extern const Command *const policy_tables[];
extern const Command *const health_tables[];
extern const Command *const prompt_tables[];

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
    {0},
};
