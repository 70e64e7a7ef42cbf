#include "commands/dumping/dump.h"

#include "base/interrupt.h"
#include "commands/dml/pager.h"
#include "commands/dml/query.h"
#include "commands/dml/ranges.h"
#include "commands/dml/spool.h"
#include "commands/units.h"
#include "tabular/dump/layout.h"
#include "tabular/dump/output.h"
#include "tabular/dump/subject.h"

typedef struct {
    Session *session;
    const json_t *args;
    const char *path; /* NULL for the console */
    json_t *input;    /* for ADMIN_SCAN */
    Selection selection;
    Layout layout;
    Spool backlog; /* the entries, until their columns are known */
    GString *text;
    Output *output;
} Dump;

static void dump_clear(Dump *dump)
{
    json_decref(dump->input);
    selection_clear(&dump->selection);
    layout_clear(&dump->layout);
    spool_clear(&dump->backlog);
    g_string_free(dump->text, TRUE);
    g_clear_pointer(&dump->output, output_close);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dump, dump_clear)

static bool pack_range(void *context, Cluster *const *clusters, const json_t *input, Range *range, GError **error)
{
    const Dump *dump = context;
    g_auto(Pager) pager = {clusters[0], json_copy((json_t *)input)};
    g_auto(Packer) packer = packer_new(&dump->selection, dump->layout.format);
    g_autoptr(GString) entries = g_string_new(NULL);
    while (!pager.done) {
        json_auto_t *page = pager_next(&pager, error);
        const json_t *cells = json_object_get(page, ATTACHMENT);
        if (!cells || !packer_add(&packer, json_contents(cells), g_string_truncate(entries, 0)))
            return page && fail(error, ERROR_FAILED, "The server's answer does not hold a block of cells.");
        range_add_lines(range, bytes_of_buffer(entries));
    }
    return true;
}

static bool write_text(Dump *dump, GError **error)
{
    bool written = output_write(dump->output, bytes_of_buffer(dump->text), error);
    g_string_truncate(dump->text, 0);
    return written;
}

static void begin_text(Dump *dump)
{
    layout_begin(&dump->layout, &dump->selection);
    if (!json_is_false(json_object_get(dump->args, "header")))
        layout_add_header(&dump->layout, dump->text);
}

static bool write_entries(void *context, Bytes entries, GError **error)
{
    Dump *dump = context;
    WireReader reader = {entries};
    for (bool has_more = true; has_more;) {
        has_more = layout_add(&dump->layout, &reader, dump->text);
        if (!write_text(dump, error))
            return false;
    }
    return true;
}

static bool keep_entries(void *context, Bytes entries, GError **error)
{
    Dump *dump = context;
    spool_add(&dump->backlog, entries);
    if (spool_is_full(&dump->backlog) && !spool_spill(&dump->backlog)) {
        error_set_errno(error, "Cannot keep the rows in %s until their columns are known", g_get_tmp_dir());
        error_append(error, "Set TMPDIR, name every column in COLUMNS, or use FORMAT => 'jsonl'.");
        return false;
    }
    return layout_learn(&dump->layout, entries, error);
}

static bool must_learn_columns(const Dump *dump)
{
    return dump->layout.format != TEXT_JSONL && !selection_is_explicit(&dump->selection);
}

static bool scan_table(void *context, const char *table, GError **error)
{
    Dump *dump = context;
    Cluster *cluster = session_cluster(dump->session);
    json_auto_t *schema = admin_table_schema(cluster, table, error);
    if (!schema || !selection_check(&dump->selection, schema, error))
        return false;
    json_object_set_new(dump->input, "table", json_string(table));
    RangeRun run = {
        .clusters = {cluster},
        .input = dump->input,
        .workers = (unsigned)json_int_or(dump->args, "workers", DEFAULT_RANGE_WORKERS),
        .work = pack_range,
        .take_block = must_learn_columns(dump) ? keep_entries : write_entries,
        .context = dump,
        .label = dump->path ? "Dumping" : NULL,
    };
    return ranges_run(dump->session, &run, error);
}

/* One scan costs the servers half as much as two, and no column can appear after the header is written. */
static bool write_dump(Dump *dump, const json_t *subject, GError **error)
{
    if (!(dump->output = output_open(dump->session, dump->path, error)))
        return false;
    if (!must_learn_columns(dump))
        begin_text(dump);
    if (!subject_read(dump->session, subject, dump->args, scan_table, dump, error))
        return false;
    if (must_learn_columns(dump))
        begin_text(dump);
    while (!spool_is_empty(&dump->backlog)) {
        g_autoptr(GString) entries = spool_take(&dump->backlog, error);
        if (!entries || !write_entries(dump, bytes_of_buffer(entries), error))
            return false;
    }
    layout_end(&dump->layout, dump->text);
    return write_text(dump, error) && output_finish(dump->output, error);
}

static bool parse_moment(const char *text, gint64 *ms)
{
    gint64 seconds;
    if (g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, ms, NULL))
        return true;
    if (units_parse_duration(text, &seconds)) {
        gint64 now = g_get_real_time() / 1000;
        *ms = seconds < now / 1000 ? now - seconds * 1000 : 0;
        return true;
    }
    size_t length = strlen(text);
    const char *rest = length == strlen("2027-01-02") ? "T00:00:00" : length == strlen("2027-01-02 03:04") ? ":00" : "";
    g_autofree char *whole = g_strconcat(text, rest, NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
    *ms = time ? MAX(g_date_time_to_unix(time) * 1000 + g_date_time_get_microsecond(time) / 1000, 0) : 0;
    return time != NULL;
}

static bool set_moment(json_t *input, const char *field, const json_t *args, const char *option, GError **error)
{
    const char *text = json_text(args, option);
    g_autofree char *name = option_spelling(option, false);
    gint64 ms;
    if (text && !parse_moment(text, &ms))
        return fail(
            error, ERROR_USAGE,
            "%s: '%.100s' is not a timestamp in milliseconds, a time such as '2027-01-02 03:00', or an age such "
            "as '1 DAY'.",
            name, text);
    return !text || json_object_set_new(input, field, json_integer(ms)) == 0;
}

static bool prepare_scan(Dump *dump, GError **error)
{
    json_auto_t *of_rows = json_copy((json_t *)dump->args);
    json_object_del(of_rows, "columns");
    json_t *input = dump->input = query_input(of_rows, error);
    if (!input || !set_moment(input, "min_time", dump->args, "since", error) ||
        !set_moment(input, "max_time", dump->args, "until", error))
        return false;
    if (json_int(input, "min_time") > json_int_or(input, "max_time", G_MAXINT64))
        return fail(error, ERROR_USAGE, "SINCE is after UNTIL.");
    if (!selection_load(&dump->selection, dump->session, dump->args, error))
        return false;
    selection_narrow(&dump->selection, input);
    json_object_update_new(input, json_pack("{sb sb}", "cell_block", true, "cache_blocks", false));
    return true;
}

/* A snapshot that skipped the flush lacks older writes too. */
static json_t *find_next_since(const Dump *dump, const json_t *subject)
{
    gint64 moment = json_int_or(subject, "created", g_get_real_time() / 1000);
    return text_equal(json_text(subject, "kind"), "skip_flush")
               ? NULL
               : json_integer(MIN(moment, json_int_or(dump->input, "max_time", G_MAXINT64)));
}

static json_t *plan_dump(const Dump *dump, const json_t *subject, GError **error)
{
    bool is_snapshot = json_text(subject, "name");
    json_auto_t *schema =
        is_snapshot ? NULL : admin_table_schema(session_cluster(dump->session), subject_name(subject), error);
    if (!is_snapshot && (!schema || !selection_check(&dump->selection, schema, error)))
        return NULL;
    session_plan(dump->session, "Write %s %s as %s to %s%s.", is_snapshot ? "snapshot" : "table", subject_name(subject),
                 format_name(dump->layout.format), dump->path ? dump->path : "standard output",
                 is_snapshot ? ", through a temporary clone" : "");
    return json_object();
}

json_t *dump_run(Session *session, const json_t *args, GError **error)
{
    const char *to = text_equal(json_text(args, "to"), "-") ? NULL : json_text(args, "to");
    TextFormat format = TEXT_CSV;
    format_choose(json_text(args, "format"), to ? to : "", &format);
    g_auto(Dump) dump = {session, args, .layout = layout_new(format), .text = g_string_new(NULL)};
    json_auto_t *subject = prepare_scan(&dump, error) ? subject_find(session, args, error) : NULL;
    if (!subject)
        return NULL;
    g_autofree char *name = g_strdelimit(g_strconcat(subject_name(subject), ".", format_name(format), NULL), ":", '-');
    g_autofree char *path = to ? output_locate(session, to, name, error) : NULL;
    dump.path = path;
    if (*error || session->plan)
        return *error ? NULL : plan_dump(&dump, subject, error);
    json_auto_t *next_since = find_next_since(&dump, subject);
    if (!write_dump(&dump, subject, error))
        return NULL;
    return json_pack("{ss ss* so* ss sI sI sI sO*}", "table", json_text(subject, "table"), "snapshot",
                     json_text(subject, "name"), "to", path ? json_valid_string(path) : NULL, "format",
                     format_name(format), "rows", (json_int_t)dump.layout.rows, "cells", (json_int_t)dump.layout.cells,
                     "bytes", (json_int_t)output_size(dump.output), "next_since", next_since);
}

void dump_render(GString *out, const json_t *args, const json_t *result)
{
    const char *kind = json_text(result, "snapshot") ? "snapshot" : "table";
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes"));
    g_string_append_printf(out, "Dumped %" G_GINT64_FORMAT " row(s) of %s %s to %s: %s.\n", json_int(result, "rows"),
                           kind, json_text(result, kind),
                           json_text(result, "to") ? json_text(result, "to") : "standard output", size);
    if (json_text(args, "since") && json_int(result, "next_since"))
        g_string_append_printf(out, "To go on from here: SINCE => %" G_GINT64_FORMAT "\n",
                               json_int(result, "next_since"));
}
