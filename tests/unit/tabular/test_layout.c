#include "tabular/dump/layout.h"
#include "tabular/text/records.h"
#include "tests/unit/support.h"

TestSuite(layout, .fini = scratch_remove);

/* In family "f". */
static void put_cell(GByteArray *block, Bytes row, Bytes qualifier, Bytes value)
{
    static const guint8 time_and_type[9] = {[8] = 4};
    guint start = wire_begin_frame(block);
    wire_put_u32(block, (guint32)(4 + row.len + qualifier.len + sizeof time_and_type));
    wire_put_u32(block, (guint32)value.len);
    Bytes parts[] = {{2, (guint8[]){0, (guint8)row.len}},
                     row,
                     bytes_of_string("\1f"),
                     qualifier,
                     {sizeof time_and_type, (guint8 *)time_and_type},
                     value};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_byte_array_append(block, parts[i].data, (guint)parts[i].len);
    wire_end_frame(block, start);
}

static void note_cell(json_t *cells, Bytes row, Bytes qualifier, Bytes value)
{
    g_autofree char *key = bytes_escape(row);
    g_autofree char *column = bytes_escape(qualifier);
    g_autofree char *place = g_strconcat(key, "\t", column, NULL);
    json_object_set_new(cells, place, json_escaped(value));
}

/* Each cell comes in a block of its own, as those of a very wide row do. */
static json_t *pack_table(GRand *chance, Packer *packer, GString *entries)
{
    static const char *const qualifiers[] = {"", " ", ":key", "=a", "A", "a", "a,\"b\"\r\n", "\xFF\\x41\t"};
    json_t *cells = json_object();
    for (int row = 1; row < 256; row++) {
        g_autoptr(GString) key = g_string_prepend_c(random_bytes(chance, 3), (char)row);
        for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++) {
            g_autoptr(GString) value = random_bytes(chance, 4);
            g_autoptr(GByteArray) block = g_byte_array_new();
            if (g_rand_boolean(chance))
                continue;
            put_cell(block, bytes_of_buffer(key), bytes_of_string(qualifiers[i]), bytes_of_buffer(value));
            note_cell(cells, bytes_of_buffer(key), bytes_of_string(qualifiers[i]), bytes_of_buffer(value));
            cr_assert(packer_add(packer, bytes_of_array(block), entries));
        }
    }
    return cells;
}

static json_t *read_table(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Records) records = records_open(NULL, path, NULL, &error);
    size_t key;
    cr_assert(records && records_find_key(records, &key));
    json_t *cells = json_object();
    for (const Record *record; (record = records_next(records, &error));) {
        for (size_t i = 0; i < record->count; i++) {
            if (i != key && record->fields[i].data)
                note_cell(cells, record->fields[key], column_qualifier(records_column_name(records, i)),
                          record->fields[i]);
        }
    }
    return cells;
}

Test(layout, a_sparse_table_reads_back_as_the_same_cells)
{
    for (TextFormat format = TEXT_CSV; format <= TEXT_JSONL; format++) {
        g_autoptr(GRand) chance = g_rand_new_with_seed(format);
        g_autoptr(GError) error = NULL;
        g_auto(Selection) selection = {};
        cr_assert(selection_load(&selection, NULL, NULL, &error));
        g_auto(Packer) packer = packer_new(&selection, format);
        g_autoptr(GString) entries = g_string_new(NULL);
        json_auto_t *cells = pack_table(chance, &packer, entries);

        g_auto(Layout) layout = layout_new(format);
        g_autoptr(GString) text = g_string_new(NULL);
        cr_assert(layout_learn(&layout, bytes_of_buffer(entries), &error));
        layout_begin(&layout, &selection);
        layout_add_header(&layout, text);
        layout_add(&layout, &(WireReader){bytes_of_buffer(entries)}, text);
        layout_end(&layout, text);
        json_auto_t *read = read_table(scratch_file("dump", text->str));
        cr_assert(json_equal(read, cells) && layout.cells == json_object_size(cells), "%s", format_name(format));
    }
}
