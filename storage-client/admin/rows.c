#include "admin/rows.h"

#include <string.h>

Pb__Column *rows_parse_column(const json_t *text)
{
    g_autoptr(GString) bytes = json_unescaped(text);
    const char *colon = memchr(bytes->str, ':', bytes->len);
    Pb__Column *column = wire_new(&pb__column__descriptor);
    column->family = wire_own_bytes((Bytes){colon ? (size_t)(colon - bytes->str) : bytes->len, (guint8 *)bytes->str});
    if (colon) {
        column->n_qualifier = 1;
        column->qualifier = g_new(Bytes, 1);
        column->qualifier[0] = wire_own_bytes((Bytes){bytes->len - column->family.len - 1, (guint8 *)colon + 1});
    }
    return column;
}

/* The server lets a later mention of a family undo an earlier one, so whole families go last. */
Pb__Column **rows_parse_columns(const json_t *input, size_t *count)
{
    const json_t *texts = json_object_get(input, "columns");
    *count = json_array_size(texts);
    Pb__Column **columns = g_new(Pb__Column *, *count);
    size_t front = 0;
    size_t back = *count;
    json_each (text, texts) {
        Pb__Column *column = rows_parse_column(text);
        columns[column->n_qualifier ? front++ : --back] = column;
    }
    return columns;
}

Pb__TimeRange *rows_parse_time_range(const json_t *input)
{
    Pb__TimeRange *range = wire_new(&pb__time_range__descriptor);
    range->from = (guint64)json_int(input, "min_time");
    range->to = (guint64)json_int_or(input, "max_time", G_MAXINT64);
    return range;
}

guint32 rows_parse_versions(const json_t *input)
{
    return (guint32)CLAMP(json_int(input, "versions"), 1, G_MAXINT32);
}

static Pb__NameBytesPair *new_attribute(const char *name, Bytes value)
{
    Pb__NameBytesPair *pair = wire_new(&pb__name_bytes_pair__descriptor);
    pair->name = g_strdup(name);
    pair->value = value;
    return pair;
}

/* Some options travel as attributes too. */
Pb__NameBytesPair **rows_parse_attributes(const json_t *input, size_t *count)
{
    json_t *map = json_object_get(input, "attributes");
    Pb__NameBytesPair **pairs = g_new(Pb__NameBytesPair *, json_object_size(map) + 2);
    const char *name;
    json_t *value;
    json_object_foreach (map, name, value)
        pairs[(*count)++] = new_attribute(name, json_take_bytes(value));
    if (json_flag(input, "raw"))
        pairs[(*count)++] = new_attribute("_raw_", wire_own_bytes(bytes_of_string("\xFF")));
    if (json_object_get(input, "ttl"))
        pairs[(*count)++] = new_attribute(
            "_ttl", wire_own_bytes((Bytes){8, (guint8 *)&(gint64){GINT64_TO_BE(json_int(input, "ttl"))}}));
    return pairs;
}

json_t *rows_cells_to_json(Pb__Cell *const *cells, size_t count)
{
    static const char *const markers[] = {
        [PB__CELL_TYPE__DELETE] = "Delete",
        [PB__CELL_TYPE__DELETE_FAMILY_VERSION] = "DeleteFamilyVersion",
        [PB__CELL_TYPE__DELETE_COLUMN] = "DeleteColumn",
        [PB__CELL_TYPE__DELETE_FAMILY] = "DeleteFamily",
    };
    json_t *list = json_array();
    g_autoptr(GString) column = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const Pb__Cell *cell = cells[i];
        bytes_append_escaped(g_string_truncate(column, 0), cell->family);
        bytes_append_escaped(g_string_append_c(column, ':'), cell->qualifier);
        const char *marker = (size_t)cell->cell_type < G_N_ELEMENTS(markers) ? markers[cell->cell_type] : NULL;
        json_array_append_new(list, json_pack("{ss sI so}", "column", column->str, "timestamp",
                                              (json_int_t)cell->timestamp, marker ? "type" : "value",
                                              marker ? json_string(marker) : json_escaped(cell->value)));
    }
    return list;
}

/* The server's own message spells out the whole schema. */
void *rows_explain(HBase *hbase, const json_t *input, GError **error)
{
    g_autoptr(GError) ignored = NULL;
    json_auto_t *schema = strstr((*error)->message, "Column family") ? handle_get_schema(hbase, input, &ignored) : NULL;
    if (!schema || !error_is(*error, ERROR_NOT_FOUND))
        return NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    json_each (family, json_object_get(schema, "families"))
        g_string_append_printf(names, "%s%s:*", family_index ? ", " : "", json_text(family, "name"));
    return fail_null(error, ERROR_NOT_FOUND, "Unknown column family! Valid column names: %s", names->str);
}
