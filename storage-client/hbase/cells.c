#include "hbase/cells.h"

static size_t get_short(WireReader *reader, size_t size)
{
    Bytes bytes = wire_get_bytes(reader, size);
    return bytes.len == 0 ? 0 : bytes.data[size - 1] + (size == 2 ? bytes.data[0] * 256U : 0);
}

bool cells_read(WireReader *block, Pb__Cell *cell)
{
    enum { TIME_AND_TYPE = 9 };
    if (block->rest.len == 0)
        return false;
    WireReader whole = {.rest = wire_get_bytes(block, wire_get_u32(block))};
    size_t key_length = wire_get_u32(&whole);
    size_t value_length = wire_get_u32(&whole);
    WireReader key = {.rest = wire_get_bytes(&whole, key_length)};
    *cell = (Pb__Cell)PB__CELL__INIT;
    cell->has_row = cell->has_family = cell->has_qualifier = cell->has_value = true;
    cell->has_timestamp = cell->has_cell_type = true;
    cell->value = wire_get_bytes(&whole, value_length);
    cell->row = wire_get_bytes(&key, get_short(&key, 2));
    cell->family = wire_get_bytes(&key, get_short(&key, 1));
    cell->qualifier = wire_get_bytes(&key, MAX(key.rest.len, TIME_AND_TYPE) - TIME_AND_TYPE);
    cell->timestamp = wire_get_u64(&key);
    cell->cell_type = (Pb__CellType)get_short(&key, 1);
    block->failed |= whole.failed || key.failed;
    return !block->failed;
}

json_t *cell_to_json(const Pb__Cell *cell)
{
    static const char *const markers[] = {
        [PB__CELL_TYPE__DELETE] = "Delete",
        [PB__CELL_TYPE__DELETE_FAMILY_VERSION] = "DeleteFamilyVersion",
        [PB__CELL_TYPE__DELETE_COLUMN] = "DeleteColumn",
        [PB__CELL_TYPE__DELETE_FAMILY] = "DeleteFamily",
    };
    const char *marker = (size_t)cell->cell_type < G_N_ELEMENTS(markers) ? markers[cell->cell_type] : NULL;
    g_autoptr(GString) text = g_string_sized_new(255);
    bytes_append_escaped(text, cell->family);
    bytes_append_escaped(g_string_append_c(text, ':'), cell->qualifier);
    size_t column = text->len;
    if (marker)
        g_string_append(text, marker);
    else
        bytes_append_escaped(text, cell->value);
    /* A scan spends much of its time here, and json_pack would double that. */
    json_t *object = json_object();
    json_object_set_new_nocheck(object, "column", json_stringn_nocheck(text->str, column));
    json_object_set_new_nocheck(object, "timestamp", json_integer((json_int_t)cell->timestamp));
    json_object_set_new_nocheck(object, marker ? "type" : "value",
                                json_stringn_nocheck(text->str + column, text->len - column));
    return object;
}
