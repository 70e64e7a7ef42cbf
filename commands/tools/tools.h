/* What the files of the tools group share. */
#pragma once

#include "commands/command.h"

extern const Command switch_tools[], region_tools[], store_tools[], server_tools[], log_tools[];

/* For an argument that holds names and then perhaps true or false: gives the names, as printed bytes. */
json_t *tool_names_and_flag(const json_t *args, const char *key, bool *flag, GError **error);

/* Whether a name can only be a region's whole name. */
bool tool_is_whole_region_name(const char *name);
/* Takes a whole or an encoded name, and gives the encoded one. */
char *tool_encode_region(const char *name, GError **error);
/* Takes the same, and gives what ADMIN_FIND_REGION does. */
json_t *tool_find_region(Session *session, const char *name, GError **error);
/* The same for a name that may also be a table's, for which it gives only {"table": NAME}. */
json_t *tool_find_table_or_region(Session *session, const char *name, GError **error);

// clang-format off
#define SERVER_PARAM {"server", PARAM_BYTES}
#define SERVER_DETAILS "A server is HOST,PORT,START, as list_liveservers shows it, or just HOST,PORT or HOST."
#define REGION_PARAM {"region", PARAM_BYTES}
#define REGION_DETAILS "A region is given by its whole name or its encoded one, as list_regions shows them."
#define TABLE_OR_REGION_PARAM {"name", PARAM_BYTES, .complete = COMPLETE_TABLE}
// clang-format on
