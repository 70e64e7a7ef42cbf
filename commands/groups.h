/* Each group's tables of commands, ended by NULL. */
#pragma once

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
