#include "base/interrupt.h"
#include "commands/ddl/ddl.h"
#include "commands/dialogue.h"
#include "commands/dml/dml.h"

static void tell(const Session *session, const char *step)
{
    if (!session->plan)
        dialogue_say(session, "%s", step);
}

static json_t *truncate_table(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    g_autofree char *opening = g_strdup_printf("Truncating '%s' table (it may take a while):", table);
    tell(session, opening);
    const char *state = ddl_known_state(session, table, error);
    if (!state)
        return NULL;
    /* An interrupt between the two steps would leave the table offline. */
    g_auto(Shield) shield = shield_raise();
    bool was_enabled = text_equal(state, "ENABLED");
    if (was_enabled) {
        tell(session, "Disabling table...");
        if (!admin_do(session_cluster(session), ADMIN_DISABLE_TABLE, json_pack("{ss}", "table", table), error))
            return NULL;
    }
    tell(session, "Truncating table...");
    json_t *result = command_forward(session, ADMIN_TRUNCATE_TABLE, args, error);
    g_autoptr(GError) problem = NULL;
    if (!result && was_enabled && !error_is(*error, ERROR_UNKNOWN) &&
        !admin_do(session_cluster(session), ADMIN_ENABLE_TABLE, json_pack("{ss}", "table", table), &problem))
        error_append(error, "The table is left disabled: %s", problem->message);
    return result;
}

const Command truncate_commands[] = {
    {
        .name = "truncate",
        .summary = "Empty a table, and leave it enabled with one region",
        .params = PARAMS(TABLE_PARAM),
        .example = "truncate 'orders'",
        .run = truncate_table,
        .render_item = dialogue_render,
        .is_slow = true,
        .destroys = true,
    },
    {
        .name = "truncate_preserve",
        .summary = "Empty a table, and leave it enabled with the same split keys",
        .params = PARAMS(TABLE_PARAM),
        .example = "truncate_preserve 'orders'",
        .run = truncate_table,
        .presets = PRESETS({"preserve_splits", "true"}),
        .render_item = dialogue_render,
        .is_slow = true,
        .destroys = true,
    },
    {},
};
