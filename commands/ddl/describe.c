/* The stock shell's text for a schema. */
#include "base/text.h"
#include "commands/ddl/ddl.h"
#include "commands/quotas/quotas.h"
#include "commands/units.h"

/* These are printed bare, and all other attributes under METADATA. */
static const char *const family_keywords[] = {
    "BLOCKCACHE",
    "BLOCKSIZE",
    "BLOOMFILTER",
    "COMPRESSION",
    "DATA_BLOCK_ENCODING",
    "ENCRYPTION",
    "ENCRYPTION_KEY",
    "IN_MEMORY",
    "IS_MOB",
    "KEEP_DELETED_CELLS",
    "MIN_VERSIONS",
    "MOB_COMPACT_PARTITION_POLICY",
    "MOB_THRESHOLD",
    "REPLICATION_SCOPE",
    "TTL",
    "VERSIONS",
    NULL,
};
static const char *const table_keywords[] = {
    "DURABILITY", "IS_META", "MAX_FILESIZE", "MEMSTORE_FLUSHSIZE", "PRIORITY", "READONLY", "REGION_REPLICATION", NULL,
};

/* hbase:quota may be closed, or closed to this user, and the rest is of use without it. */
bool describe_add_quotas(Session *session, const char *key, json_t *description, GError **error)
{
    g_autofree char *pattern = g_regex_escape_string(json_text(description, key), -1);
    json_auto_t *filter = json_pack("{ss}", key, pattern);
    json_object_set_new(description, "quotas", quotas_fetch(session, filter, error));
    if (!*error || error_is(*error, ERROR_INTERRUPTED))
        return !*error;
    session_notice(session, "The quotas are left out: %s", (*error)->message);
    g_clear_error(error);
    return true;
}

static json_t *describe(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    json_auto_t *schema = admin_call(cluster, ADMIN_GET_SCHEMA, args, error);
    const char *state = schema ? admin_table_state(cluster, json_text(args, "table"), error) : NULL;
    if (!state)
        return NULL;
    json_auto_t *result = json_pack("{ss ss}", "table", json_text(args, "table"), "state", state);
    json_object_update(result, schema);
    return describe_add_quotas(session, "table", result, error) ? json_incref(result) : NULL;
}

static void append_setting(GString *out, const char *key, const json_t *value, bool quoted)
{
    const char *text = json_string_value(value);
    gint64 seconds;
    g_string_append_printf(out, quoted ? "%s'%s' => '" : "%s%s => '", out->len ? ", " : "", key);
    if (text_equal(key, "TTL") && text && g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &seconds, NULL))
        units_append_duration(out, seconds);
    else
        g_string_append(out, text ? text : "");
    g_string_append_c(out, '\'');
}

static void append_hash(GString *out, const char *name, const GString *settings)
{
    if (settings->len > 0)
        g_string_append_printf(out, "%s%s => {%s}", out->len ? ", " : "", name, settings->str);
}

static void append_attributes(GString *out, const json_t *holder, const char *const *keywords)
{
    g_autoptr(GString) metadata = g_string_new(NULL);
    g_autoptr(GString) configuration = g_string_new(NULL);
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(holder, "attributes"), key, value) {
        bool bare =
            g_strv_contains(keywords, key) || (keywords == table_keywords && g_str_has_prefix(key, "coprocessor$"));
        append_setting(bare ? out : metadata, key, value, !bare);
    }
    json_object_foreach (json_object_get(holder, "configuration"), key, value)
        append_setting(configuration, key, value, true);
    append_hash(out, "METADATA", metadata);
    append_hash(out, "CONFIGURATION", configuration);
}

static void render_description(GString *out, const json_t *, const json_t *result)
{
    const char *table = json_text(result, "table");
    const json_t *families = json_object_get(result, "families");
    /* A table's attributes are sorted, while a family's keep the server's order. */
    g_autofree char *text = json_dumps(json_object_get(result, "attributes"), JSON_SORT_KEYS);
    json_auto_t *sorted = json_pack("{so*}", "attributes", text ? json_loads(text, 0, NULL) : NULL);
    if (text_equal(json_text(json_object_get(sorted, "attributes"), "IS_META"), "false"))
        json_object_del(json_object_get(sorted, "attributes"), "IS_META");
    g_autoptr(GString) attributes = g_string_new(NULL);
    append_attributes(attributes, sorted, table_keywords);
    g_string_append_printf(out, "Table %s is %s\n%s", table,
                           text_equal(json_text(result, "state"), "ENABLED") ? "ENABLED" : "DISABLED", table);
    if (attributes->len > 0)
        g_string_append_printf(out, ", {TABLE_ATTRIBUTES => {%s}}", attributes->str);
    g_string_append(out, "\nCOLUMN FAMILIES DESCRIPTION\n");
    json_each (family, families) {
        g_autoptr(GString) line = g_string_new(NULL);
        append_setting(line, "NAME", json_object_get(family, "name"), false);
        append_attributes(line, family, family_keywords);
        g_string_append_printf(out, "{%s}\n\n", line->str);
    }
    command_render_count(out, families);
    const json_t *quotas = json_object_get(result, "quotas");
    if (json_is_null(quotas) || (quotas && !text_equal(table, META_TABLE)))
        quotas_render(g_string_append(out, json_is_null(quotas) ? "" : "\n"), quotas);
}

const Command describe_commands[] = {
    {
        .name = "describe",
        .alias = "desc",
        .summary = "Show a table's families, attributes and quotas",
        .params = PARAMS(TABLE_PARAM),
        .example = "describe 'orders'",
        .run = describe,
        .render = render_description,
    },
    {},
};
