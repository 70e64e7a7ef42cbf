/* What the commands on quotas share, with each other and with describe. */
#pragma once

#include "commands/command.h"

/* The quotas, as ADMIN_LIST_QUOTAS gives them, whose "user", "table" or "namespace" the filter's patterns match. JSON
 * null if quotas are off on the cluster. */
json_t *quotas_fetch(Session *session, const json_t *filter, GError **error);
/* "QUOTAS", a line for each and their number, or "Quota is disabled". */
void quotas_render(GString *out, const json_t *quotas);

/* settings.c */

/* The input of ADMIN_SET_QUOTA for the options of set_quota. */
json_t *quota_from_options(const json_t *options, GError **error);
/* As in: TYPE => THROTTLE, THROTTLE_TYPE => READ_SIZE, LIMIT => 10.00M/sec, SCOPE => MACHINE */
void quota_append_settings(GString *out, const json_t *quota);

/* usage.c */
extern const Command quota_usage_commands[];
/* Sets the stock shell's error if the listing is JSON null, and takes it over. */
json_t *quotas_require(json_t *listing, GError **error);
