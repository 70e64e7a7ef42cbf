/* list_regions, get_splits and locate_region. */
#include "base/text.h"
#include "commands/ddl/ddl.h"

#define REGION_COLUMNS "SERVER_NAME|REGION_NAME|START_KEY|END_KEY|SIZE|REQ|LOCALITY"

static const struct {
    const char *name;
    int least_width;
    const char *key; /* of the region; NULL for what comes from its load */
} columns[] = {
    {"SERVER_NAME", 12, "server"},
    {"REGION_NAME", 12, "name"},
    {"START_KEY", 10, "start"},
    {"END_KEY", 10, "end"},
    {"SIZE", 5},
    {"REQ", 5},
    {"LOCALITY", 10},
};

static const json_t *locality_of(const json_t *region)
{
    return json_object_get(json_object_get(region, "load"), "data_locality");
}

static json_t *list_regions(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    const char *state = ddl_known_state(session, table, error);
    if (state && !text_equal(state, "ENABLED"))
        return fail_null(error, ERROR_DISABLED, "Table %s must be enabled.", table);
    /* A gateway, which has no identity, tells no locality. */
    if (state && json_object_get(args, "locality_threshold") && !cluster_identity(session_cluster(session), error))
        return NULL;
    json_auto_t *input = json_pack("{ss sb}", "table", table, "loads", true);
    json_auto_t *regions = state ? command_fetch(session, ADMIN_LIST_REGIONS, input, "regions", error) : NULL;
    const char *server = json_text(args, "server_name");
    const json_t *threshold = json_object_get(args, "locality_threshold");
    json_t *chosen = regions ? json_array() : NULL;
    json_each (region, regions) {
        const char *host = json_text(region, "server");
        if ((!server || (host && g_str_has_prefix(host, server))) &&
            (!threshold || json_number_value(locality_of(region)) <= json_number_value(threshold)))
            json_array_append(chosen, region);
    }
    return chosen;
}

static char *cell_text(const json_t *region, size_t column)
{
    const json_t *load = json_object_get(region, "load");
    if (columns[column].key || !load)
        return g_strdup(columns[column].key && json_text(region, columns[column].key)
                            ? json_text(region, columns[column].key)
                            : "");
    if (text_equal(columns[column].name, "LOCALITY"))
        return locality_of(region) ? text_of_float((float)json_number_value(locality_of(region))) : g_strdup("");
    gint64 requests = json_int(load, "read_requests_count") + json_int(load, "write_requests_count");
    return g_strdup_printf("%" G_GINT64_FORMAT,
                           text_equal(columns[column].name, "REQ") ? requests : json_int(load, "storefile_size_mb"));
}

static void append_column(GPtrArray *lines, const json_t *regions, size_t column)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    int width = columns[column].least_width;
    json_each (region, regions) {
        g_ptr_array_add(cells, cell_text(region, column));
        width = MAX(width, (int)strlen(cells->pdata[region_index]));
    }
    g_ptr_array_insert(cells, 0, g_strnfill((gsize)width, '-'));
    g_ptr_array_insert(cells, 0, g_strdup(columns[column].name));
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(lines->pdata[i], " %*s |", width, (char *)cells->pdata[i]);
}

static void render_regions(GString *out, const json_t *args, const json_t *result)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    while (lines->len < json_array_size(result) + 2)
        g_ptr_array_add(lines, g_string_new(NULL));
    const json_t *wanted = json_object_get(args, "columns");
    for (size_t i = 0; i < (wanted ? json_array_size(wanted) : G_N_ELEMENTS(columns)); i++) {
        size_t column = wanted ? 0 : i;
        while (wanted && !text_equal(columns[column].name, json_string_value(json_array_get(wanted, i))))
            column++;
        append_column(lines, result, column);
    }
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *line = g_string_free(lines->pdata[i], FALSE);
        g_string_append_printf(out, "%s\n", line);
    }
    g_string_append_printf(out, " %zu rows\n", json_array_size(result));
}

json_t *get_splits_run(Session *session, const json_t *args, GError **error)
{
    json_auto_t *regions = command_fetch(session, ADMIN_LIST_REGIONS, args, "regions", error);
    json_t *keys = regions ? json_array() : NULL;
    json_each (region, regions) {
        if (json_string_length(json_object_get(region, "start")) > 0)
            json_array_append(keys, json_object_get(region, "start"));
    }
    return keys;
}

static void render_splits(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Total number of splits = %zu\n%s", json_array_size(result) + 1,
                           json_array_size(result) ? "" : "\n");
    json_each (key, result)
        g_string_append_printf(out, "%s\n", json_string_value(key));
}

static json_t *locate_region(Session *session, const json_t *args, GError **error)
{
    g_autoptr(GString) typed = json_unescaped(json_object_get(args, "row"));
    g_autoptr(GString) row = bytes_unescape(bytes_of_buffer(typed), error);
    if (!row)
        return NULL;
    json_auto_t *input =
        json_pack("{ss so}", "table", json_text(args, "table"), "row", json_escaped(bytes_of_buffer(row)));
    json_auto_t *regions = command_fetch(session, ADMIN_LIST_REGIONS, input, "regions", error);
    json_each (region, regions) {
        g_autoptr(GString) start = json_unescaped(json_object_get(region, "start"));
        g_autoptr(GString) end = json_unescaped(json_object_get(region, "end"));
        if (bytes_compare(bytes_of_buffer(start), bytes_of_buffer(row)) <= 0 &&
            (end->len == 0 || bytes_compare(bytes_of_buffer(row), bytes_of_buffer(end)) < 0))
            return json_incref(region);
    }
    return regions ? fail_null(error, ERROR_BUSY, "No region of %s holds the row.", json_text(args, "table")) : NULL;
}

void ddl_append_region(GString *out, const json_t *region)
{
    g_string_append_printf(out, "{ENCODED => %s, NAME => '%s', STARTKEY => '%s', ENDKEY => '%s'",
                           json_text(region, "encoded"), json_text(region, "name"), json_text(region, "start"),
                           json_text(region, "end"));
    if (json_int(region, "replica") > 0)
        g_string_append_printf(out, ", REPLICA_ID => %" G_GINT64_FORMAT, json_int(region, "replica"));
    g_string_append(out, "}\n");
}

static void render_location(GString *out, const json_t *, const json_t *result)
{
    g_auto(GStrv) server = g_strsplit(json_text(result, "server") ? json_text(result, "server") : "", ",", 3);
    g_string_append(out, "HOST  REGION\n ");
    if (g_strv_length(server) == 3)
        g_string_append_printf(out, "%s:%s", server[0], server[1]);
    ddl_append_region(g_string_append_c(out, ' '), result);
    g_string_append(out, "1 row(s)\n");
}

const Command region_list_commands[] = {
    {
        .name = "get_splits",
        .summary = "List a table's split keys",
        .params = PARAMS(TABLE_PARAM),
        .example = "get_splits 'orders'",
        .run = get_splits_run,
        .render = render_splits,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "list_regions",
        .summary = "List a table's regions, with their servers, sizes and locality",
        .params = PARAMS(TABLE_PARAM, {"server_name", PARAM_STRING, .optional = true},
                         {"columns", PARAM_STRING, .choices = REGION_COLUMNS, .optional = true, .list = true}),
        .options =
            OPTIONS(PARAMS({"server_name", PARAM_STRING, "Only the regions on servers whose names begin with this."},
                           {"locality_threshold", PARAM_FRACTION, "Only the regions with at most this locality."},
                           {"columns", PARAM_STRING, "The columns to show.", .choices = REGION_COLUMNS, .list = true})),
        .example =
            "list_regions 'orders'\nlist_regions 'orders', {LOCALITY_THRESHOLD => 0.8}, ['SERVER_NAME', 'LOCALITY']",
        .run = list_regions,
        .render = render_regions,
    },
    {
        .name = "locate_region",
        .summary = "Show the region that holds a row, and its server",
        .details = "As in a split key, \\xNN stands for a byte.",
        .params = PARAMS(TABLE_PARAM, {"row", PARAM_BYTES}),
        .example = "locate_region 'orders', 'row-1'",
        .run = locate_region,
        .render = render_location,
    },
    {},
};
