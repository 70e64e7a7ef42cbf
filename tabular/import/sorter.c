#include "tabular/import/sorter.h"

#include <stdlib.h>
#include <string.h>

/* Most comparisons need only the prefix, and so stay in the cache. */
typedef struct {
    guint64 prefix;
    guint8 *record;
} Entry;

/* Records fill the arena from its start, and entries from its end. */
struct Sorter {
    Runs *runs;
    guint8 *arena, *free;
    Entry *entries, *end;
    size_t common; /* how many bytes all the keys start with */
};

/* Sorting takes scratch space as large as the entries. Once touched, the whole arena counts, so that has to be set
 * aside for the most entries there can be. */
enum { ENTRY_SHARE = 8 };

Sorter *sorter_new(Runs *runs, size_t memory, GError **error)
{
    size_t count = (memory - memory / ENTRY_SHARE) / sizeof(Entry);
    Entry *arena = g_try_new(Entry, count);
    if (!arena)
        return fail_null(error, ERROR_USAGE, "This machine does not have that much MEMORY.");
    Sorter *sorter = g_new(Sorter, 1);
    *sorter = (Sorter){runs, (guint8 *)arena, (guint8 *)arena, arena + count, arena + count};
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    g_free(sorter->arena);
    g_free(sorter);
}

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    if (a->prefix != b->prefix)
        return a->prefix < b->prefix ? -1 : 1;
    int order = bytes_compare(sort_record_at(a->record).key, sort_record_at(b->record).key);
    return order ? order : (a->record > b->record) - (a->record < b->record);
}

bool sorter_flush(Sorter *sorter, GError **error)
{
    Entry *entries = sorter->entries;
    size_t count = (size_t)(sorter->end - entries);
    for (size_t i = 0; i < count; i++) {
        Bytes key = sort_record_at(entries[i].record).key;
        guint64 prefix = 0;
        memcpy(&prefix, key.data + sorter->common, MIN(key.len - sorter->common, sizeof prefix));
        entries[i].prefix = GUINT64_FROM_BE(prefix);
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(entries[MIN(i + 8, count - 1)].record);
        SortRecord record = sort_record_at(entries[i].record);
        if (!runs_add(sorter->runs, &record, error))
            return false;
    }
    sorter->free = sorter->arena;
    sorter->entries = sorter->end;
    return runs_end_run(sorter->runs, error);
}

static bool has_room(const Sorter *sorter, const SortRecord *record)
{
    size_t size = sizeof(SortHeader) + record->key.len + record->value.len + sizeof(Entry);
    return size <= (size_t)((guint8 *)sorter->entries - sorter->free) &&
           (guint8 *)sorter->end - (guint8 *)sorter->entries < ((guint8 *)sorter->end - sorter->arena) / ENTRY_SHARE;
}

bool sorter_add(Sorter *sorter, const SortRecord *record, GError **error)
{
    if (!has_room(sorter, record) && !sorter_flush(sorter, error))
        return false;
    bool is_first = sorter->entries == sorter->end;
    *--sorter->entries = (Entry){.record = sorter->free};
    sorter->free = sort_record_store(sorter->free, record);
    const guint8 *first = sorter->arena + sizeof(SortHeader);
    size_t most = is_first ? record->key.len : MIN(sorter->common, record->key.len);
    for (sorter->common = 0; sorter->common < most && first[sorter->common] == record->key.data[sorter->common];)
        sorter->common++;
    return true;
}
