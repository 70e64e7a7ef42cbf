#include "tabular/text/names.h"

#include "base/crc32c.h"

#include <string.h>

static guint hash(const void *name)
{
    return crc32c_extend(0, *(const Bytes *)name);
}

static gboolean is_equal(const void *a, const void *b)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b) == 0;
}

Names names_new(void)
{
    return (Names){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(hash, is_equal)};
}

void names_clear(Names *names)
{
    g_clear_pointer(&names->numbers, g_hash_table_unref);
    g_clear_pointer(&names->list, g_ptr_array_unref);
}

bool names_find(const Names *names, Bytes name, size_t *number)
{
    void *value;
    bool found = g_hash_table_lookup_extended(names->numbers, &name, NULL, &value);
    if (found && number)
        *number = GPOINTER_TO_SIZE(value);
    return found;
}

size_t names_add(Names *names, Bytes name)
{
    size_t number = names_count(names);
    if (names_find(names, name, &number))
        return number;
    Bytes *copy = g_malloc0(sizeof *copy + name.len + 1);
    *copy = (Bytes){name.len, (guint8 *)(copy + 1)};
    if (name.len > 0)
        memcpy(copy->data, name.data, name.len);
    g_ptr_array_add(names->list, copy);
    g_hash_table_insert(names->numbers, copy, GSIZE_TO_POINTER(number));
    return number;
}

Bytes names_get(const Names *names, size_t number)
{
    return *(const Bytes *)names->list->pdata[number];
}
