/* Commands for a person at the prompt. */
#include "commands/prompt/prompt.h"

#include "base/interrupt.h"
#include "commands/groups.h"

static json_t *use(Session *session, const json_t *args, GError **error)
{
    if (json_text(args, "cluster") && !session_use(session, json_text(args, "cluster"), error))
        return NULL;
    return json_string(cluster_name(session_cluster(session)));
}

static void render_use(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Using cluster %s\n", json_string_value(result));
}

bool top_read_view(const json_t *args, LoadsView *view, GRegex **tables, GError **error)
{
    const char *mode = json_text(args, "mode") ? json_text(args, "mode") : "servers";
    const Figure *sort = loads_find_figure(json_text(args, "sort") ? json_text(args, "sort") : "requests");
    if (!loads_has_figure(mode, sort))
        return fail(error, ERROR_USAGE, "The view of %s has no column '%s' to sort by.", mode, sort->key);
    *tables = json_text(args, "tables") ? text_compile_pattern(json_text(args, "tables"), error) : NULL;
    *view = (LoadsView){mode, sort, json_flag(args, "reverse"), *tables};
    return !*error;
}

void top_cut_rows(json_t *frame, size_t skipped, size_t kept)
{
    json_t *rows = json_array();
    json_each (row, json_object_get(frame, "rows")) {
        if (row_index >= skipped && row_index - skipped < kept)
            json_array_append(rows, row);
    }
    json_object_set_new(frame, "rows", rows);
}

/* A rate needs two samples, so even the first frame comes after a delay. */
static json_t *top_in_batch(Session *session, const json_t *args, GError **error)
{
    LoadsView view;
    g_autoptr(GRegex) tables = NULL;
    json_auto_t *earlier =
        top_read_view(args, &view, &tables, error) ? loads_sample(session_cluster(session), error) : NULL;
    gint64 iterations = json_int_or(args, "iterations", 1);
    for (gint64 i = 0; earlier && i < iterations; i++) {
        if (!interrupt_sleep(json_int_or(args, "delay", TOP_DEFAULT_DELAY) * G_TIME_SPAN_SECOND, error))
            return NULL;
        json_t *sample = loads_sample(session_cluster(session), error);
        json_auto_t *frame = sample ? loads_frame(earlier, sample, &view) : NULL;
        json_decref(earlier);
        earlier = sample;
        if (!frame)
            return NULL;
        top_cut_rows(frame, 0, (size_t)json_int_or(args, "limit", G_MAXINT64));
        json_object_set_new(frame, "time_ms", json_integer(g_get_real_time() / 1000));
        if (!session->console->emit(session->console, frame, error))
            return NULL;
    }
    return earlier ? json_pack("{sI}", "iterations", (json_int_t)iterations) : NULL;
}

static void render_frame(GString *out, const json_t *, const json_t *frame)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(json_int(frame, "time_ms") / 1000);
    g_autofree char *text = g_date_time_format(time, "%F %T: ");
    loads_render(g_string_append(out, text), frame, 0);
    g_string_append_c(out, '\n');
}

static const Command commands[] = {
    {
        .name = "use",
        .summary = "Switch to another cluster, or show the current one",
        .details = "A table object stays with the cluster that it came from.",
        .params = PARAMS({"cluster", PARAM_STRING, .complete = COMPLETE_CLUSTER, .optional = true}),
        .example = "use 'dr'",
        .run = use,
        .render = render_use,
    },
    {
        .name = "top",
        .summary = "Watch the busiest servers, tables or regions",
        .details =
            "On a terminal it fills the screen. Press s, t or r for servers, tables or regions; left and right, or "
            "< and >, to choose the column to sort by; i to invert the order; up, down, Page Up and Page Down to "
            "scroll; space to refresh; and q to leave. COMPACT counts the regions that are compacting. Elsewhere, "
            "or with ITERATIONS or --json, it prints plain frames.",
        .params = PARAMS({"mode", PARAM_STRING, .choices = "servers|tables|regions", .optional = true}),
        .options = OPTIONS(PARAMS(
            {"sort", PARAM_STRING, "The default is requests. The worst come first.", .choices = LOADS_FIGURE_KEYS},
            {"reverse", PARAM_BOOL},
            {"tables", PARAM_STRING, "Count only the tables that match this pattern.", COMPLETE_TABLE},
            {"delay", PARAM_DURATION, "Between samples. The default is 3 seconds.", .min = 1, .max = 86400},
            {"iterations", PARAM_INT, "Print this many frames. The default is 1.", .min = 1},
            {"limit", PARAM_INT, "The most rows in a printed frame.", .min = 1})),
        .example =
            "top\ntop 'regions', SORT => 'writes', TABLES => 'orders'\ntop 'tables', ITERATIONS => 6, DELAY => 10",
        .run = top_in_batch,
        .render_item = render_frame,
        .items_key = "frames",
        .is_slow = true,
    },
    {},
};

const Command *const prompt_tables[] = {commands, NULL};
