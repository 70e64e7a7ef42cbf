/* What the files of the commands on tables share. */
#pragma once

#include "commands/command.h"

extern const Command ddl_schema_commands[], ddl_bulk_commands[], describe_commands[], region_list_commands[];

/* ddl.c. As admin_table_state, but a table that is absent is an error. */
const char *ddl_known_state(Session *session, const char *table, GError **error);
void ddl_render_tables(GString *out, const json_t *args, const json_t *result);

/* attributes.c: what a hash in create or alter may say. */
extern const Param family_attributes[], table_attributes[], obsolete_attributes[], shared_attributes[], split_options[],
    alter_options[];

/* specs.c. Applies the family names and hashes of a create or an alter to a schema (see hbase/schema.h). Options that
 * are no attributes are added to `rest`. */
bool specs_apply(const json_t *specs, const Param *const *options, json_t *schema, json_t *rest, GError **error);

/* Adds settings to a map. As in HBase, nil or an empty value removes one. */
void specs_merge(json_t *map, const json_t *changes);

/* splits.c: the split keys that such options ask for. */
json_t *specs_splits(const json_t *options, GError **error);

/* coprocessors.c. One that comes with its key from describe keeps that key if it can, and may be there already. */
bool coprocessors_add(json_t *attributes, json_t *typed, const char *described_as, GError **error);
bool coprocessors_remove(json_t *attributes, const char *class_name, GError **error);

/* describe.c. Adds "quotas", if they can be read, to the description of the "table" or "namespace" that it names under
 * that key. */
bool describe_add_quotas(Session *session, const char *key, json_t *description, GError **error);

/* regions.c: a table's split keys, and a line for one region. */
json_t *get_splits_run(Session *session, const json_t *args, GError **error);
void ddl_append_region(GString *out, const json_t *region);
