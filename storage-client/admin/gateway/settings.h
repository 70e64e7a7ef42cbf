/* Between maps of printed bytes, as in hbase/schema.h, and the gateway's objects of text. */
#pragma once

#include "admin/gateway/handlers.h"

json_t *settings_printed(const json_t *text);
/* Takes the members that are text, except for one called `skipped`, which may be NULL. */
json_t *settings_from_gateway(const json_t *object, const char *skipped);

/* These refuse what the gateway would spoil. */
json_t *settings_text(const Remote *remote, const json_t *printed, GError **error);
bool settings_to_gateway(const Remote *remote, const json_t *map, json_t *object, GError **error);
