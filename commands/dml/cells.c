#include "commands/dml/cells.h"

#include "base/text.h"
#include "commands/units.h"
#include "hbase/names.h"

static void append_region(GString *out, Bytes value)
{
    pb_auto Pb__RegionInfo *info = wire_unpack_magic(&pb__region_info__descriptor, value);
    if (!info)
        return;
    char encoded[ENCODED_NAME_LENGTH + 1];
    name_encode_region(info, encoded);
    g_autoptr(GString) name = name_of_region(info);
    g_string_append_printf(out, "{ENCODED => %s, NAME => '", encoded);
    bytes_append_escaped(out, bytes_of_buffer(name));
    bytes_append_escaped(g_string_append(out, "', STARTKEY => '"), info->start_key);
    bytes_append_escaped(g_string_append(out, "', ENDKEY => '"), info->end_key);
    g_string_append_printf(out, "'%s%s}", info->offline ? ", OFFLINE => true" : "",
                           info->split ? ", SPLIT => true" : "");
}

bool cells_are_decoded(const char *table, const char *column)
{
    return text_equal(table, META_TABLE) && column &&
           (text_equal(column, "info:regioninfo") || text_equal(column, "info:serverstartcode") ||
            g_str_has_prefix(column, "info:split") || g_str_has_prefix(column, "info:merge"));
}

static void append_meta_value(GString *out, const char *column, const json_t *value)
{
    g_autoptr(GString) bytes = json_unescaped(value);
    if (!text_equal(column, "info:serverstartcode"))
        append_region(out, bytes_of_buffer(bytes));
    else if (bytes->len == sizeof(guint64))
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, wire_get_u64(&(WireReader){.rest = bytes_of_buffer(bytes)}));
    else
        g_string_append(out, json_string_value(value));
}

static void append_text(GString *out, const char *before, const json_t *object, const char *key)
{
    Bytes text = json_contents(json_object_get(object, key));
    g_string_append_len(g_string_append(out, before), (char *)text.data, (gssize)text.len);
}

static void append_cell(GString *out, const json_t *args, const json_t *cell)
{
    size_t start = out->len;
    const json_t *value = json_object_get(cell, "value");
    units_append_timestamp(g_string_append(out, "timestamp="), json_int(cell, "timestamp"));
    if (!json_is_string(value))
        append_text(out, ", type=", cell, "type");
    else if (cells_are_decoded(json_text(args, "table"), json_text(cell, "column")))
        append_meta_value(g_string_append(out, ", value="), json_text(cell, "column"), value);
    else
        append_text(out, ", value=", cell, "value");
    glong most = json_int_or(args, "maxlength", -1);
    if (most >= 0 && g_utf8_strlen(out->str + start, -1) > most)
        g_string_truncate(out, (size_t)(g_utf8_offset_to_pointer(out->str + start, most) - out->str));
    g_string_append_c(out, '\n');
}

void cells_render_got(GString *out, const json_t *args, const json_t *cell)
{
    append_text(out, " ", cell, "column");
    g_string_append_c(out, ' ');
    append_cell(out, args, cell);
}

void cells_render_scanned(GString *out, const json_t *args, const json_t *row)
{
    json_each (cell, json_object_get(row, "cells")) {
        append_text(out, " ", row, "row");
        append_text(out, " column=", cell, "column");
        g_string_append(out, ", ");
        append_cell(out, args, cell);
    }
}

void cells_render_footer(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%" G_GINT64_FORMAT " row(s)\n",
                           json_int_or(result, "count", json_integer_value(result)));
    if (json_flag(result, "stale"))
        g_string_append(out, " (possible stale results) \n");
    if (json_object_get(result, "metrics"))
        g_string_append(out, "\nMETRIC  VALUE\n");
    json_each (metric, json_object_get(result, "metrics"))
        g_string_append_printf(out, " %s %" G_GINT64_FORMAT "\n", json_text(metric, "name"), json_int(metric, "value"));
}
