#include "tabular/import/mapping.h"

#include "base/text.h"
#include "hbase/cells.h"
#include "tabular/import/naming.h"
#include "tabular/keys/key.h"

enum { MAX_QUALIFIER_LENGTH = 32767 };

/* In front of a cell's qualifier and value. */
typedef struct {
    guint16 family, qualifier_length;
    guint32 value_length;
} CellHeader;

typedef struct {
    size_t column;
    const Family *family; /* NULL for a column that is not stored */
    Bytes qualifier;      /* within its name, which the records or the mapping own */
} Target;

struct Mapping {
    Load *load;
    Records *records;
    json_t *naming, *names; /* see naming.h */
    GString *family;        /* for names that have none; NULL if it is not known */
    KeyDesign *key;         /* NULL if a column holds whole keys */
    size_t key_column;
    bool doubts_first_row;
    GArray *targets; /* one for each column */
    GArray *order;   /* those to store, in order. For JSON Lines, only the latest record's. */
    GHashTable *taken;
    Target first; /* the first that is stored */
};

void mapping_free(Mapping *mapping)
{
    g_hash_table_unref(mapping->taken);
    g_array_unref(mapping->order);
    g_array_unref(mapping->targets);
    g_clear_pointer(&mapping->key, key_free);
    if (mapping->family)
        g_string_free(mapping->family, TRUE);
    json_decref(mapping->names);
    json_decref(mapping->naming);
    g_clear_pointer(&mapping->records, records_close);
    g_free(mapping);
}

Records *mapping_records(const Mapping *mapping)
{
    return mapping->records;
}

static bool is_renamed(const Mapping *mapping, size_t column)
{
    return json_is_string(json_array_get(mapping->names, column));
}

static Bytes name_of(const Mapping *mapping, size_t column)
{
    return is_renamed(mapping, column) ? json_contents(json_array_get(mapping->names, column))
                                       : records_column_name(mapping->records, column);
}

static bool is_whole_key(Bytes name)
{
    return bytes_compare(name, bytes_of_string(KEY_COLUMN)) == 0 ||
           bytes_compare(name, bytes_of_string(STOCK_KEY_COLUMN)) == 0;
}

/* A column that is named with its family is stored unless a list leaves it out. Of the others, the key has its own. */
static bool is_stored(const Mapping *mapping, size_t column, bool has_family)
{
    Bytes name = name_of(mapping, column);
    if (name.len == 0 || is_whole_key(name) || (json_is_array(mapping->naming) && !is_renamed(mapping, column)))
        return false;
    if (has_family || (json_is_object(mapping->naming) && is_renamed(mapping, column)))
        return true;
    if (mapping->key && key_uses_column(mapping->key, column))
        return false;
    if (json_is_object(mapping->naming))
        session_notice(mapping->load->session, "Column '%.100s' is not in COLUMNS, and is left out.",
                       (char *)name.data);
    return !json_is_object(mapping->naming);
}

static bool place(Mapping *mapping, Target *target, GError **error)
{
    Bytes name = name_of(mapping, target->column);
    guint8 *colon = name.len ? memchr(name.data, ':', name.len) : NULL;
    if (!is_stored(mapping, target->column, colon))
        return true;
    if (!colon && !mapping->family)
        return fail(error, ERROR_USAGE, "Table %s has several families. Choose one with FAMILY, or give COLUMNS.",
                    mapping->load->table);
    Bytes family = colon ? (Bytes){(size_t)(colon - name.data), name.data} : bytes_of_buffer(mapping->family);
    target->qualifier = colon ? (Bytes){name.len - family.len - 1, colon + 1} : name;
    if (!(target->family = load_use_family(mapping->load, family, error))) {
        error_append(error, "COLUMNS can send it elsewhere, or leave it out.");
        return false;
    }
    if (target->qualifier.len > MAX_QUALIFIER_LENGTH)
        return fail(error, ERROR_USAGE, "Its name is longer than the limit of %d bytes.", MAX_QUALIFIER_LENGTH);
    g_autofree char *qualifier = bytes_escape(target->qualifier);
    return g_hash_table_add(mapping->taken, g_strconcat(target->family->name, ":", qualifier, NULL)) ||
           fail(error, ERROR_USAGE, "Another column goes to %s:%.100s as well.", target->family->name, qualifier);
}

static bool place_new_columns(Mapping *mapping, GError **error)
{
    while (mapping->targets->len < records_column_count(mapping->records)) {
        Target target = {mapping->targets->len};
        if (!place(mapping, &target, error)) {
            g_autofree char *name = bytes_escape(records_column_name(mapping->records, target.column));
            g_prefix_error(error, "Column '%.100s' of %s: ", name, records_name(mapping->records));
            return false;
        }
        g_array_append_val(mapping->targets, target);
        if (target.family)
            g_array_append_val(mapping->order, target);
        mapping->first = mapping->first.family ? mapping->first : target;
    }
    return true;
}

static int compare_targets(const void *left, const void *right)
{
    const Target *a = left;
    const Target *b = right;
    return a->family != b->family ? (a->family < b->family ? -1 : 1) : bytes_compare(a->qualifier, b->qualifier);
}

static bool find_key_column(Mapping *mapping, GError **error)
{
    for (size_t column = 0; column < records_column_count(mapping->records); column++) {
        mapping->key_column = column;
        if (is_whole_key(name_of(mapping, column)))
            return true;
    }
    return fail(error, ERROR_USAGE, "Say how the row key is made, as in KEY => '%.100s'.",
                (char *)name_of(mapping, 0).data);
}

static bool is_key_field(const Mapping *mapping, Bytes name)
{
    for (size_t i = 0; mapping->key && i < mapping->key->count; i++) {
        if (bytes_compare(name, bytes_of_string(mapping->key->fields[i].name)) == 0)
            return true;
    }
    return false;
}

/* The key may know a column by the name that a list gives it. */
static bool bind_key(Mapping *mapping, GError **error)
{
    for (size_t i = 0; i < mapping->key->count; i++) {
        KeyField *field = &mapping->key->fields[i];
        size_t listed = json_is_array(mapping->naming) ? json_array_size(mapping->names) : 0;
        for (field->column = 0; field->column < listed; field->column++) {
            if (text_equal(json_string_value(json_array_get(mapping->names, field->column)), field->name))
                break;
        }
        if (field->column == listed &&
            !records_find_column(mapping->records, bytes_of_string(field->name), &field->column, error))
            return false;
    }
    return true;
}

/* A list of columns suits a file with a header and one without. To mistake one for the other would lose a row, or add
 * one. The fields are a first row's, or NULL for the header's. */
static bool check_first_line(const Mapping *mapping, const Bytes *fields, GError **error)
{
    bool is_header = false;
    for (size_t i = 0; i < records_column_count(mapping->records); i++) {
        Bytes field = fields ? fields[i] : records_column_name(mapping->records, i);
        is_header |= naming_fits(json_array_get(mapping->names, i), field) || (!fields && is_key_field(mapping, field));
    }
    return is_header == !fields ||
           fail(error, ERROR_USAGE, "The first line of %s may be a header or a row. Give HEADER => true or false.",
                records_name(mapping->records));
}

static bool open_records(Mapping *mapping, const json_t *args, GError **error)
{
    json_auto_t *options = json_copy((json_t *)args);
    bool is_unsaid = json_is_array(mapping->naming) && !json_object_get(args, "header");
    mapping->doubts_first_row = is_unsaid && naming_is_stock(mapping->naming);
    if (mapping->doubts_first_row)
        json_object_set_new(options, "header", json_false());
    if (!(mapping->records = records_open(mapping->load->session, json_text(args, "from"), options, error)) ||
        (mapping->naming && !(mapping->names = naming_apply(mapping->naming, mapping->records, error))))
        return false;
    return !is_unsaid || mapping->doubts_first_row || records_format(mapping->records) == TEXT_JSONL ||
           check_first_line(mapping, NULL, error);
}

Mapping *mapping_open(Load *load, const json_t *args, GError **error)
{
    g_autoptr(Mapping) mapping = g_new(Mapping, 1);
    *mapping = (Mapping){load, .targets = g_array_new(FALSE, FALSE, sizeof(Target)),
                         .order = g_array_new(FALSE, FALSE, sizeof(Target)),
                         .taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (json_object_get(args, "family"))
        mapping->family = json_unescaped(json_object_get(args, "family"));
    else if (load->family_count == 1)
        mapping->family = json_unescaped(json_object_get(load->families[0].schema, "name"));
    const json_t *columns = json_object_get(args, "columns");
    const json_t *key = json_object_get(args, "key");
    if ((columns && !(mapping->naming = naming_parse(columns, error))) ||
        (key && !(mapping->key = key_parse(key, error))) || !open_records(mapping, args, error) ||
        !(key ? bind_key(mapping, error) : find_key_column(mapping, error)) || !place_new_columns(mapping, error))
        return NULL;
    if (!mapping->first.family && records_format(mapping->records) != TEXT_JSONL)
        return fail_null(error, ERROR_USAGE,
                         "%s has no column to store besides the key. COLUMNS can store one of the key's too.",
                         records_name(mapping->records));
    g_array_sort(mapping->order, compare_targets);
    return g_steal_pointer(&mapping);
}

const Record *mapping_next(Mapping *mapping, GError **error)
{
    const Record *record = records_next(mapping->records, error);
    if (!record || (mapping->doubts_first_row && !check_first_line(mapping, record->fields, error)))
        return NULL;
    mapping->doubts_first_row = false;
    if (records_format(mapping->records) != TEXT_JSONL)
        return record;
    if (!place_new_columns(mapping, error))
        return NULL;
    g_array_set_size(mapping->order, 0);
    for (size_t i = 0; i < record->filled_count; i++) {
        const Target *target = &g_array_index(mapping->targets, Target, record->filled[i]);
        if (target->family)
            g_array_append_vals(mapping->order, target, 1);
    }
    g_array_sort(mapping->order, compare_targets);
    return record;
}

static void append_cell(GByteArray *cells, const Target *target, Bytes value)
{
    CellHeader header = {(guint16)target->family->index, (guint16)target->qualifier.len, (guint32)value.len};
    guint start = cells->len;
    g_byte_array_set_size(cells, start + (guint)(sizeof header + target->qualifier.len + value.len));
    cells_copy(cells_copy(mempcpy(cells->data + start, &header, sizeof header), target->qualifier), value);
}

MappedCell mapping_take_cell(Bytes *cells)
{
    CellHeader header;
    memcpy(&header, cells->data, sizeof header);
    Bytes qualifier = {header.qualifier_length, cells->data + sizeof header};
    Bytes value = {header.value_length, qualifier.data + qualifier.len};
    *cells = (Bytes){cells->len - sizeof header - qualifier.len - value.len, value.data + value.len};
    return (MappedCell){header.family, qualifier, value};
}

static bool build_key(const Mapping *mapping, const Record *record, GString *key, GError **error)
{
    if (mapping->key)
        return key_build(mapping->key, record->fields, key, error);
    Bytes whole = record->fields[mapping->key_column];
    if (whole.len == 0 || whole.len > MAX_ROW_LENGTH)
        return fail(error, ERROR_FAILED, "Its key has %zu bytes, and must have from 1 to %d.", whole.len,
                    MAX_ROW_LENGTH);
    g_string_append_len(g_string_truncate(key, 0), (char *)whole.data, (gssize)whole.len);
    return true;
}

bool mapping_build(Mapping *mapping, const Record *record, GString *key, GByteArray *cells, GError **error)
{
    if (record->problem)
        return fail(error, ERROR_FAILED, "%s", record->problem);
    if (!build_key(mapping, record, key, error))
        return false;
    guint start = cells->len;
    for (guint i = 0; i < mapping->order->len; i++) {
        const Target *target = &g_array_index(mapping->order, Target, i);
        if (record->fields[target->column].data)
            append_cell(cells, target, record->fields[target->column]);
    }
    if (cells->len == start && mapping->first.family)
        append_cell(cells, &mapping->first, (Bytes){});
    return cells->len > start || fail(error, ERROR_FAILED, "It has nothing to store besides its key.");
}
