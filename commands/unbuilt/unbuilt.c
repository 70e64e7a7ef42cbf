/* The stock commands that hbsh lacks. They are listed so that a script that calls one hears why it stops. */
#include "commands/groups.h"

static json_t *refuse(Session *, const json_t *args, GError **error)
{
    return fail_null(error, ERROR_FAILED, "hbsh does not have %s yet, nor the other %s commands. Use the stock shell.",
                     json_text(args, "command"), json_text(args, "group"));
}

static const Param anything[] = {{"arguments", PARAM_SPECS, .optional = true}, {}};

#define UNBUILT(group, command)                                                                                        \
    {.name = #command,                                                                                                 \
     .summary = "Not in hbsh yet: use the stock shell",                                                                \
     .params = anything,                                                                                               \
     .example = #command,                                                                                              \
     .run = refuse,                                                                                                    \
     .presets = PRESETS({"command", #command}, {"group", group})}
#define LABELS(command) UNBUILT("visibility label", command)
#define RSGROUP(command) UNBUILT("rsgroup", command)

static const Command visibility_commands[] = {
    LABELS(add_labels),
    LABELS(clear_auths),
    LABELS(get_auths),
    LABELS(list_labels),
    LABELS(set_auths),
    LABELS(set_visibility),
    {},
};

static const Command rsgroup_commands[] = {
    RSGROUP(add_rsgroup),
    RSGROUP(alter_rsgroup_config),
    RSGROUP(balance_rsgroup),
    RSGROUP(get_namespace_rsgroup),
    RSGROUP(get_rsgroup),
    RSGROUP(get_server_rsgroup),
    RSGROUP(get_table_rsgroup),
    RSGROUP(list_rsgroups),
    RSGROUP(move_namespaces_rsgroup),
    RSGROUP(move_servers_namespaces_rsgroup),
    RSGROUP(move_servers_rsgroup),
    RSGROUP(move_servers_tables_rsgroup),
    RSGROUP(move_tables_rsgroup),
    RSGROUP(remove_rsgroup),
    RSGROUP(remove_servers_rsgroup),
    RSGROUP(rename_rsgroup),
    RSGROUP(show_rsgroup_config),
    RSGROUP(update_rsgroup_config),
    {},
};

const Command *const visibility_tables[] = {visibility_commands, NULL};
const Command *const rsgroup_tables[] = {rsgroup_commands, NULL};
