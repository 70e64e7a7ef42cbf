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

static void append_meta_value(GString *out, const char *column, const json_t *value)
{
    g_autoptr(GString) bytes = json_unescaped(value);
    if (text_equal(column, "info:regioninfo") || g_str_has_prefix(column, "info:split") ||
        g_str_has_prefix(column, "info:merge"))
        append_region(out, bytes_of_buffer(bytes));
    else if (text_equal(column, "info:serverstartcode") && bytes->len == sizeof(guint64))
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, wire_get_u64(&(WireReader){.rest = bytes_of_buffer(bytes)}));
    else
        g_string_append(out, json_string_value(value));
}

static void append_cell(GString *out, const json_t *args, const json_t *cell)
{
    size_t start = out->len;
    const json_t *value = json_object_get(cell, "value");
    units_append_timestamp(g_string_append(out, "timestamp="), json_int(cell, "timestamp"));
    if (!json_is_string(value))
        g_string_append_printf(out, ", type=%s", json_text(cell, "type"));
    else if (text_equal(json_text(args, "table"), META_TABLE))
        append_meta_value(g_string_append(out, ", value="), json_text(cell, "column"), value);
    else
        g_string_append(g_string_append(out, ", value="), json_string_value(value));
    if (json_int_or(args, "maxlength", -1) >= 0)
        g_string_truncate(out, start + (size_t)json_int(args, "maxlength"));
    g_string_append_c(out, '\n');
}

void cells_render_get(GString *out, const json_t *args, const json_t *row)
{
    const json_t *cells = json_object_get(row, "cells");
    g_string_append(out, "COLUMN  CELL\n");
    json_each (cell, cells) {
        g_string_append_printf(out, " %s ", json_text(cell, "column"));
        append_cell(out, args, cell);
    }
    g_string_append_printf(out, "%d row(s)\n", json_array_size(cells) > 0);
}

void cells_render_scanned(GString *out, const json_t *args, const json_t *row)
{
    json_each (cell, json_object_get(row, "cells")) {
        g_string_append_printf(out, " %s column=%s, ", json_text(row, "row"), json_text(cell, "column"));
        append_cell(out, args, cell);
    }
}
