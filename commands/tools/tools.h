/* What the files of the tools group share. */
#pragma once

#include "commands/command.h"

extern const Command switch_tools[], region_tools[], store_tools[], server_tools[], log_tools[];

/* As command_forward, with the cluster's patience as any timeout. With a key, it gives that member of the result, which
 * in a dry run is null. */
json_t *tool_fetch(Session *session, AdminOperation operation, const json_t *args, const char *key, GError **error);
/* Defines a command's handler that does just that. */
#define FETCHER(handler, operation, key)                                                                               \
    static json_t *handler(Session *session, const json_t *args, GError **error)                                       \
    {                                                                                                                  \
        return tool_fetch(session, operation, args, key, error);                                                       \
    }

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

/* A boolean or a string on a line, after any "label" among the presets. */
void tool_render_value(GString *out, const json_t *args, const json_t *result);

// clang-format off
#define SERVER_PARAM {"server", PARAM_BYTES}
#define SERVER_DETAILS "A server is HOST,PORT,START, as list_liveservers shows it, or just HOST,PORT or HOST."
#define REGION_PARAM {"region", PARAM_BYTES}
#define REGION_DETAILS "A region is given by its whole name or its encoded one, as list_regions shows them."
#define TABLE_OR_REGION_PARAM {"name", PARAM_BYTES, .complete = COMPLETE_TABLE}
// clang-format on
