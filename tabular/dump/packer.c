#include "tabular/dump/packer.h"

#include "hbase/cells.h"

#include <string.h>

Packer packer_new(const Selection *selection, TextFormat format)
{
    return (Packer){selection, format, g_string_new(NULL), g_string_new(NULL)};
}

void packer_clear(Packer *packer)
{
    g_string_free(packer->row, TRUE);
    g_string_free(packer->column, TRUE);
}

static void add_entry(const Packer *packer, GString *entries, Bytes column, Bytes value)
{
    guint32 lengths[2] = {(guint32)column.len};
    size_t start = entries->len;
    memcpy(g_string_set_size(entries, start + sizeof lengths + column.len)->str + start + sizeof lengths, column.data,
           column.len);
    format_append_field(entries, packer->format, value);
    lengths[1] = (guint32)(entries->len - start - sizeof lengths - column.len);
    memcpy(entries->str + start, lengths, sizeof lengths);
}

bool entry_read(WireReader *entries, Entry *entry)
{
    guint32 lengths[2];
    if (entries->rest.len < sizeof lengths)
        return false;
    memcpy(lengths, wire_get_bytes(entries, sizeof lengths).data, sizeof lengths);
    entry->column = wire_get_bytes(entries, lengths[0]);
    entry->text = wire_get_bytes(entries, lengths[1]);
    return true;
}

static void add_cell(Packer *packer, const Pb__Cell *cell, GString *entries)
{
    if (bytes_compare(cell->row, bytes_of_buffer(packer->row)) != 0) {
        g_string_append_len(g_string_truncate(packer->row, 0), (char *)cell->row.data, (gssize)cell->row.len);
        packer->is_excluded = names_find(&packer->selection->excluded, cell->row, NULL);
        packer->has_key = false;
    }
    g_string_append_len(g_string_truncate(packer->column, 0), (char *)cell->family.data, (gssize)cell->family.len);
    g_string_append_c(packer->column, ':');
    g_string_append_len(packer->column, (char *)cell->qualifier.data, (gssize)cell->qualifier.len);
    if (packer->is_excluded || !selection_has_prefix(packer->selection, bytes_of_buffer(packer->column)))
        return;
    if (!packer->has_key)
        add_entry(packer, entries, bytes_of_string(""), cell->row);
    packer->has_key = true;
    add_entry(packer, entries, bytes_of_buffer(packer->column), cell->value);
}

bool packer_add(Packer *packer, Bytes cells, GString *entries)
{
    WireReader block = {cells};
    for (Pb__Cell cell; cells_read(&block, &cell);)
        add_cell(packer, &cell, entries);
    return !block.failed;
}
