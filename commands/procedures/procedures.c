/* The master's procedures and locks. */
#include "commands/groups.h"
#include "commands/units.h"

/* As Ruby's inspect shows what HBase gives. */
static void append_inspected(GString *out, json_t *value) // NOLINT(misc-no-recursion): the parsers bound the nesting
{
    if (json_is_array(value)) {
        g_string_append_c(out, '[');
        json_each (item, value)
            append_inspected(g_string_append(out, item_index ? ", " : ""), item);
        g_string_append_c(out, ']');
    } else if (json_is_object(value)) {
        const char *separator = "";
        const char *key;
        json_t *member;
        g_string_append_c(out, '{');
        json_object_foreach (value, key, member) {
            g_string_append_printf(out, "%s\"%s\"=>", separator, key);
            append_inspected(out, member);
            separator = ", ";
        }
        g_string_append_c(out, '}');
    } else if (value) {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        g_string_append(out, text);
    }
}

static void append_time(GString *out, const char *milliseconds)
{
    units_append_time(out, milliseconds ? g_ascii_strtoll(milliseconds, NULL, 10) : 0);
    g_string_append_c(out, ' ');
}

static void render_procedures(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, " PID Name State Submitted Last_Update Parameters\n");
    json_each (procedure, result) {
        g_string_append_printf(out, " %s %s %s ", json_text(procedure, "procId"), json_text(procedure, "className"),
                               json_text(procedure, "state"));
        append_time(out, json_text(procedure, "submittedTime"));
        append_time(out, json_text(procedure, "lastUpdate"));
        append_inspected(out, json_object_get(procedure, "stateMessage"));
        g_string_append_c(out, '\n');
    }
    command_render_count(out, result);
}

static void render_locks(GString *out, const json_t *, const json_t *result)
{
    json_each (lock, result) {
        const json_t *waiting = json_object_get(lock, "waitingProcedures");
        g_string_append_printf(out, "%s(", json_text(lock, "resourceType"));
        bytes_append_escaped(out, json_contents(json_object_get(lock, "resourceName")));
        g_string_append_printf(out, ")\nLock type: %s, ", json_text(lock, "lockType"));
        if (text_equal(json_text(lock, "lockType"), "SHARED"))
            g_string_append_printf(out, "count: %" G_GINT64_FORMAT, json_int(lock, "sharedLockCount"));
        else
            append_inspected(g_string_append(out, "procedure: "), json_object_get(lock, "exclusiveLockOwnerProcedure"));
        json_each (procedure, waiting)
            append_inspected(g_string_append(out, procedure_index ? "\n" : "\nWaiting procedures\n"), procedure);
        if (json_array_size(waiting) > 0)
            g_string_append_printf(out, "\n%zu row(s)", json_array_size(waiting));
        g_string_append(out, "\n\n");
    }
}

static const Command commands[] = {
    {
        .name = "list_locks",
        .summary = "List the master's locks, with the procedures that hold and await them",
        .example = "list_locks",
        .operation = ADMIN_LIST_LOCKS,
        .member = "locks",
        .presets = PRESETS({"details", "true"}),
        .render = render_locks,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "list_procedures",
        .summary = "List the master's running and recent procedures",
        .example = "list_procedures",
        .operation = ADMIN_LIST_PROCEDURES,
        .member = "procedures",
        .render = render_procedures,
    },
    {},
};

const Command *const procedure_tables[] = {commands, NULL};
