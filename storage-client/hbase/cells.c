#include "hbase/cells.h"

bool cells_parse_key(Bytes key, Pb__Cell *cell)
{
    WireReader reader = {.rest = key};
    cell->row = wire_get_bytes(&reader, wire_get_u16(&reader));
    cell->family = wire_get_bytes(&reader, wire_get_u8(&reader));
    cell->qualifier = wire_get_bytes(&reader, MAX(reader.rest.len, KEY_TIME_AND_TYPE) - KEY_TIME_AND_TYPE);
    cell->timestamp = wire_get_u64(&reader);
    cell->cell_type = (Pb__CellType)wire_get_u8(&reader);
    return !reader.failed;
}

void cells_make_key(GByteArray *key, const Pb__Cell *cell)
{
    size_t size = KEY_ROW_LENGTH + cell->row.len + 1 + cell->family.len + cell->qualifier.len + KEY_TIME_AND_TYPE;
    guint8 *at = g_byte_array_set_size(key, (guint)size)->data;
    *at++ = (guint8)(cell->row.len >> 8);
    *at++ = (guint8)cell->row.len;
    at = cells_copy(at, cell->row);
    *at++ = (guint8)cell->family.len;
    at = cells_copy(cells_copy(at, cell->family), cell->qualifier);
    at = mempcpy(at, &(guint64){GUINT64_TO_BE(cell->timestamp)}, sizeof(guint64));
    *at = (guint8)cell->cell_type;
}

int cells_compare(const Pb__Cell *a, const Pb__Cell *b)
{
    int order = bytes_compare(a->row, b->row);
    order = order ? order : bytes_compare(a->qualifier, b->qualifier);
    if (order == 0 && a->timestamp != b->timestamp)
        return (gint64)a->timestamp > (gint64)b->timestamp ? -1 : 1;
    return order ? order : (int)b->cell_type - (int)a->cell_type;
}

bool cells_read(WireReader *block, Pb__Cell *cell)
{
    if (block->rest.len == 0)
        return false;
    WireReader whole = {.rest = wire_get_bytes(block, wire_get_u32(block))};
    size_t key_length = wire_get_u32(&whole);
    size_t value_length = wire_get_u32(&whole);
    *cell = (Pb__Cell)PB__CELL__INIT;
    cell->has_row = cell->has_family = cell->has_qualifier = cell->has_value = true;
    cell->has_timestamp = cell->has_cell_type = true;
    block->failed |= !cells_parse_key(wire_get_bytes(&whole, key_length), cell);
    cell->value = wire_get_bytes(&whole, value_length);
    block->failed |= whole.failed;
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
