/* What the servers are doing: status 'tasks' and processlist. */
#include "commands/general/general.h"
#include "commands/units.h"

enum { COLUMNS = 5, WIDEST_DESCRIPTION = 32, WIDEST_STATUS = 36 };

static char *printed(const json_t *task, const char *key)
{
    return bytes_escape(json_contents(json_object_get(task, key)));
}

static bool is_running(const json_t *task)
{
    return text_equal(json_text(task, "state"), "RUNNING");
}

static void append_running(GString *out, const char *before, const char *indent, const json_t *server)
{
    status_append_server(out, before, json_object_get(server, "name"));
    size_t length = out->len;
    json_each (task, json_object_get(server, "tasks")) {
        g_autofree char *description = printed(task, "description");
        g_autofree char *status = printed(task, "status");
        if (is_running(task))
            g_string_append_printf(
                out,
                "%s%s: status=%s, state=RUNNING, startTime=%" G_GINT64_FORMAT ", completionTime=%" G_GINT64_FORMAT "\n",
                indent, description, status, json_int(task, "start_time"), json_int(task, "completion_time"));
    }
    if (out->len == length)
        g_string_append_printf(out, "%sno active tasks\n", indent);
}

void status_render_tasks(GString *out, const json_t *, const json_t *result)
{
    append_running(out, "active master:  ", "    ", json_object_get(result, "master"));
    g_string_append_printf(out, "%zu live servers\n", json_array_size(json_object_get(result, "servers")));
    json_each (server, json_object_get(result, "servers"))
        append_running(out, "    ", "        ", server);
}

/* A task's kind is not reported, but a handler is described by its thread's name, and its status ends in its call. */
static bool passes(const char *filter, const json_t *task)
{
    g_autofree char *description = printed(task, "description");
    g_autofree char *status = printed(task, "status");
    bool is_handler = strstr(description, "RpcServer.") != NULL;
    if (text_equal(filter, "all") || text_equal(filter, "general"))
        return text_equal(filter, "all") || !is_handler;
    if (!is_handler || text_equal(filter, "handler"))
        return is_handler;
    return is_running(task) &&
           (text_equal(filter, "rpc") || g_regex_match_simple(": (Get|Multi|Mutate|Scan)\\b", status, 0, 0));
}

static const char *filter_of(const json_t *args)
{
    static const char *const filters[] = {"all", "general", "handler", "rpc", "operation", NULL};
    const char *first = json_text(args, "filter");
    return first && g_strv_contains(filters, first) ? first : "general";
}

/* Takes HOST, HOST,PORT or the whole name. NULL stands for all. */
static bool add_tasks(const json_t *servers, const char *wanted, const char *filter, json_t *tasks, GError **error)
{
    g_autofree char *prefix = wanted ? g_strconcat(wanted, ",", NULL) : g_strdup("");
    bool found = !wanted;
    json_each (server, servers) {
        g_autofree char *name = g_strconcat(json_text(server, "name"), ",", NULL);
        if (!name || !g_str_has_prefix(name, prefix))
            continue;
        found = true;
        size_t place = json_array_size(tasks);
        json_each (task, json_object_get(server, "tasks")) {
            json_object_set(task, "server", json_object_get(server, "name"));
            if (passes(filter, task))
                json_array_insert(tasks, place, task);
        }
    }
    return found || fail(error, ERROR_NOT_FOUND, "%.200s is neither a kind of task nor a live region server.", wanted);
}

static json_t *processlist(Session *session, const json_t *args, GError **error)
{
    json_auto_t *servers = command_fetch(session, ADMIN_LIST_TASKS, NULL, "servers", error);
    json_auto_t *wanted = json_array();
    if (!text_equal(json_text(args, "filter"), filter_of(args)))
        json_array_append(wanted, json_object_get(args, "filter"));
    json_array_extend(wanted, json_object_get(args, "server"));
    json_auto_t *tasks = json_array();
    for (size_t i = 0; servers && i < MAX(json_array_size(wanted), 1); i++) {
        if (!add_tasks(servers, json_string_value(json_array_get(wanted, i)), filter_of(args), tasks, error))
            return NULL;
    }
    return servers ? json_incref(tasks) : NULL;
}

static char *time_without_zone(gint64 milliseconds)
{
    GString *text = g_string_new(NULL);
    units_append_time(text, milliseconds);
    return g_string_free(g_string_truncate(text, text->len - strlen(" +0000")), FALSE);
}

static void append_row(GString *out, const int *widths, const char *const *cells)
{
    for (int i = 0; i < COLUMNS; i++) {
        int width = widths[i];
        int dots = (int)strlen(cells[i]) > width ? MIN(width, 3) : 0;
        g_string_append_printf(out, "| %-*.*s%.*s ", width - dots, width - dots, cells[i], dots, "...");
    }
    g_string_append(out, "|\n");
}

static void render_processes(GString *out, const json_t *args, const json_t *result)
{
    gint64 now = g_get_real_time() / 1000;
    g_autofree char *time = time_without_zone(now);
    g_string_append_printf(out, "%zu tasks as of: %s\n", json_array_size(result), time);
    if (json_array_size(result) == 0) {
        g_string_append_printf(out, "No %s tasks currently running.\n", filter_of(args));
        return;
    }
    int widths[COLUMNS] = {15, 19, 8, 0, 0};
    json_each (task, result) {
        size_t description = json_string_length(json_object_get(task, "description"));
        size_t status = json_string_length(json_object_get(task, "status")) + 27;
        widths[3] = MAX(widths[3], (int)MIN(description, WIDEST_DESCRIPTION));
        widths[4] = MAX(widths[4], (int)MIN(status, WIDEST_STATUS));
    }
    g_autoptr(GString) rule = g_string_new(NULL);
    append_row(rule, widths, (const char *[]){"", "", "", "", ""});
    g_strdelimit(g_strdelimit(rule->str, " ", '-'), "|", '+');
    append_row(g_string_append(out, rule->str), widths,
               (const char *[]){"Host", "Start Time", "State", "Description", "Status"});
    json_each (task, result) {
        g_autofree char *host = g_strdelimit(printed(task, "server"), ",", '\0');
        g_autofree char *started = time_without_zone(json_int(task, "start_time"));
        g_autofree char *state = printed(task, "state");
        g_autofree char *description = printed(task, "description");
        g_autofree char *said = printed(task, "status");
        gint64 since = MAX(json_int(task, "start_time"), json_int(task, "completion_time"));
        g_autofree char *status =
            g_strdup_printf("%s (since %" G_GINT64_FORMAT " seconds ago)", said, (now - since) / 1000);
        append_row(g_string_append(out, rule->str), widths,
                   (const char *[]){host, started, state, description, status});
    }
    g_string_append(out, rule->str);
}

const Command task_commands[] = {
    {
        .name = "processlist",
        .summary = "List the region servers' tasks",
        .details = "The filter is general (the default: all but RPC handlers), all, handler, rpc (busy handlers) or "
                   "operation (those that read or write rows). A server is HOST, HOST,PORT or its whole name.",
        .params = PARAMS({"filter", PARAM_STRING, .optional = true},
                         {"server", PARAM_STRING, .optional = true, .list = true}),
        .example = "processlist\nprocesslist 'rpc', 'rs1.example'",
        .run = processlist,
        .render = render_processes,
    },
    {},
};
