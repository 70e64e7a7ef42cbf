/* What the commands on replication share. */
#pragma once

#include "commands/command.h"

// clang-format off
#define PEER_PARAM {"id", PARAM_STRING}
// clang-format on

extern const Command peer_setting_commands[], replicated_table_commands[];
extern const Param endpoint_options[];

/* table_cfs.c: a peer's tables are {TABLE: [FAMILY...]}, in which no families stand for all. */

/* Takes a hash, a table's name, or an array of those. */
json_t *table_cfs_parse(const json_t *typed, GError **error);
/* These change `tables`. */
void table_cfs_add(json_t *tables, const json_t *more);
bool table_cfs_remove(json_t *tables, const json_t *unwanted, GError **error);
/* As in: default.orders:f,g;sales.leads */
void table_cfs_append_text(GString *out, const json_t *tables);

/* The names in either array, or those in just the first, in the order in which the stock shell would store them. */
json_t *names_union(const json_t *a, const json_t *b);
json_t *names_difference(const json_t *a, const json_t *b);
