/* The longer parts of the commands on tables. */
#pragma once

#include "commands/command.h"

/* attributes.c: what a hash in create or alter may say. */
extern const Param family_attributes[], table_attributes[], shared_attributes[], split_options[], alter_options[];

/* Applies the family names and hashes of a create or an alter to a schema (see hbase/schema.h). Options that are no
 * attributes are added to `rest`. */
bool specs_apply(const json_t *specs, const Param *const *options, json_t *schema, json_t *rest, GError **error);

/* The split keys that such options ask for. */
json_t *specs_splits(const json_t *options, GError **error);

/* describe.c */
json_t *describe_run(Session *session, const json_t *args, GError **error);
void describe_render(GString *out, const json_t *args, const json_t *result);

/* regions.c */
#define REGION_COLUMNS "SERVER_NAME|REGION_NAME|START_KEY|END_KEY|SIZE|REQ|LOCALITY"
json_t *list_regions_run(Session *session, const json_t *args, GError **error);
void list_regions_render(GString *out, const json_t *args, const json_t *result);
json_t *get_splits_run(Session *session, const json_t *args, GError **error);
void get_splits_render(GString *out, const json_t *args, const json_t *result);
