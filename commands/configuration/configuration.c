#include "commands/groups.h"

static const Command commands[] = {
    {
        .name = "update_config",
        .summary = "Have a region server or a master read its site files again",
        .details = "Only some settings can change without a restart. A server is HOST,PORT,START, or just HOST,PORT or "
                   "HOST.",
        .params = PARAMS({"server", PARAM_BYTES}),
        .example = "update_config 'rs7.example,16020'",
        .operation = ADMIN_RELOAD_SETTINGS,
    },
    {
        .name = "update_all_config",
        .summary = "Have every region server and master read its site files again",
        .details =
            "Only some settings can change without a restart. A server that fails does not keep it from the rest.",
        .example = "update_all_config",
        .operation = ADMIN_RELOAD_SETTINGS,
    },
    {},
};

const Command *const configuration_tables[] = {commands, NULL};
