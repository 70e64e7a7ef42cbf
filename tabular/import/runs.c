#include "tabular/import/runs.h"

#include "base/interrupt.h"
#include "hbase/cells.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

enum { WRITE_SIZE = 1 << 20 };

/* In the file, each run is followed by a table of where its parts begin, and where the last ends. */
struct Runs {
    char *directory;
    GPtrArray *bounds;
    int fd;
    guint64 written;
    GByteArray *pending;
    GArray *tables; /* the offset of each run's */
    GArray *table;  /* that of the run that is being written */
};

SortRecord sort_record_at(guint8 *stored)
{
    SortHeader header;
    memcpy(&header, stored, sizeof header);
    guint8 *key = stored + sizeof header;
    return (SortRecord){{header.key_length, key}, {header.value_length, key + header.key_length}};
}

guint8 *sort_record_store(guint8 *to, const SortRecord *record)
{
    SortHeader header = {(guint32)record->key.len, (guint32)record->value.len};
    return cells_copy(cells_copy(mempcpy(to, &header, sizeof header), record->key), record->value);
}

static size_t stored_size(SortRecord record)
{
    return sizeof(SortHeader) + record.key.len + record.value.len;
}

Runs *runs_new(const char *directory, GPtrArray *bounds, GError **error)
{
    g_autofree char *path = g_build_filename(directory, "hbsh-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_set_errno(error, "Cannot make a temporary file in %s", directory);
        return NULL;
    }
    g_unlink(path);
    Runs *runs = g_new(Runs, 1);
    *runs = (Runs){g_strdup(directory),
                   g_ptr_array_ref(bounds),
                   fd,
                   0,
                   g_byte_array_new(),
                   g_array_new(FALSE, FALSE, sizeof(guint64)),
                   g_array_new(FALSE, FALSE, sizeof(guint64))};
    return runs;
}

void runs_free(Runs *runs)
{
    close(runs->fd);
    g_array_unref(runs->table);
    g_array_unref(runs->tables);
    g_byte_array_unref(runs->pending);
    g_ptr_array_unref(runs->bounds);
    g_free(runs->directory);
    g_free(runs);
}

size_t runs_count_parts(const Runs *runs)
{
    return runs->bounds->len + 1;
}

static bool flush(Runs *runs, GError **error)
{
    for (size_t done = 0; done < runs->pending->len;) {
        ssize_t step = write(runs->fd, runs->pending->data + done, runs->pending->len - done);
        if (step < 0 && errno != EINTR) {
            error_set_errno(error, "Cannot write a temporary file in %s", runs->directory);
            error_append(error, "TEMP_DIR chooses another place.");
            return false;
        }
        done += (size_t)MAX(step, 0);
    }
    runs->written += runs->pending->len;
    g_byte_array_set_size(runs->pending, 0);
    return interrupt_check(error);
}

static void mark(const Runs *runs, GArray *offsets)
{
    g_array_append_vals(offsets, &(guint64){runs->written + runs->pending->len}, 1);
}

bool runs_add(Runs *runs, const SortRecord *record, GError **error)
{
    GArray *table = runs->table;
    while (table->len == 0 || (table->len <= runs->bounds->len &&
                               bytes_compare(record->key, bytes_of_buffer(runs->bounds->pdata[table->len - 1])) >= 0))
        mark(runs, table);
    guint start = runs->pending->len;
    sort_record_store(g_byte_array_set_size(runs->pending, start + (guint)stored_size(*record))->data + start, record);
    return runs->pending->len < WRITE_SIZE || flush(runs, error);
}

bool runs_end_run(Runs *runs, GError **error)
{
    while (runs->table->len <= runs_count_parts(runs))
        mark(runs, runs->table);
    mark(runs, runs->tables);
    g_byte_array_append(runs->pending, (guint8 *)runs->table->data, runs->table->len * (guint)sizeof(guint64));
    g_array_set_size(runs->table, 0);
    return flush(runs, error);
}

typedef struct {
    guint64 next, end; /* what is still to be read from the file */
    guint8 *buffer;
    size_t capacity, taken, filled;
    SortRecord record;
} Cursor;

struct Merge {
    const Runs *runs;
    Cursor *cursors;
    size_t count;
    Cursor **heap; /* those that are not at their end, with the least record on top */
    size_t live;
    bool has_begun;
};

static bool read_at(const Runs *runs, void *to, size_t size, guint64 offset, GError **error)
{
    ssize_t got = pread(runs->fd, to, size, (off_t)offset);
    errno = got < 0 ? errno : EIO;
    return got == (ssize_t)size ? interrupt_check(error)
                                : fail_errno(error, "Cannot read back a temporary file in %s", runs->directory);
}

/* Makes the buffer hold this many bytes that are not yet taken. */
static bool fill(const Runs *runs, Cursor *cursor, size_t size, GError **error)
{
    size_t kept = cursor->filled - cursor->taken;
    if (kept >= size)
        return true;
    if (kept > 0)
        memmove(cursor->buffer, cursor->buffer + cursor->taken, kept);
    size_t more = MIN(MAX(size, RUN_BUFFER_SIZE) - kept, cursor->end - cursor->next);
    if (kept + more < size)
        return fail(error, ERROR_CORRUPT, "A temporary file in %s is damaged.", runs->directory);
    if (kept + more > cursor->capacity)
        cursor->buffer = g_realloc(cursor->buffer, cursor->capacity = kept + more);
    cursor->taken = 0;
    cursor->filled = kept + more;
    cursor->next += more;
    return read_at(runs, cursor->buffer + kept, more, cursor->next - more, error);
}

/* Returns false with no error at the end. */
static bool advance(const Runs *runs, Cursor *cursor, GError **error)
{
    if ((cursor->taken == cursor->filled && cursor->next == cursor->end) ||
        !fill(runs, cursor, sizeof(SortHeader), error) ||
        !fill(runs, cursor, stored_size(sort_record_at(cursor->buffer + cursor->taken)), error))
        return false;
    cursor->record = sort_record_at(cursor->buffer + cursor->taken);
    cursor->taken += stored_size(cursor->record);
    return true;
}

static bool precedes(const Cursor *a, const Cursor *b)
{
    int order = bytes_compare(a->record.key, b->record.key);
    return order < 0 || (order == 0 && a < b);
}

static void sift_down(Merge *merge, size_t at)
{
    Cursor **heap = merge->heap;
    Cursor *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < merge->live; at = child) {
        child += child + 1 < merge->live && precedes(heap[child + 1], heap[child]);
        if (precedes(sinking, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static Merge *merge_some(const Runs *runs, size_t first, size_t count, size_t part, GError **error)
{
    g_autoptr(Merge) merge = g_new(Merge, 1);
    *merge = (Merge){runs, g_new0(Cursor, count), count, g_new(Cursor *, count)};
    for (size_t i = 0; i < count; i++) {
        guint64 span[2];
        guint64 table = g_array_index(runs->tables, guint64, first + i);
        if (!read_at(runs, span, sizeof span, table + part * sizeof *span, error))
            return NULL;
        merge->cursors[i] = (Cursor){span[0], span[1]};
        if (advance(runs, &merge->cursors[i], error))
            merge->heap[merge->live++] = &merge->cursors[i];
        else if (*error)
            return NULL;
    }
    for (size_t at = merge->live / 2; at-- > 0;)
        sift_down(merge, at);
    return g_steal_pointer(&merge);
}

Merge *merge_open(const Runs *runs, size_t part, GError **error)
{
    return merge_some(runs, 0, runs->tables->len, part, error);
}

bool merge_next(Merge *merge, SortRecord *record, GError **error)
{
    if (merge->has_begun && merge->live > 0) {
        if (!advance(merge->runs, merge->heap[0], error))
            merge->heap[0] = merge->heap[--merge->live];
        sift_down(merge, 0);
    }
    merge->has_begun = true;
    if (merge->live == 0 || *error)
        return false;
    *record = merge->heap[0]->record;
    return true;
}

void merge_close(Merge *merge)
{
    for (size_t i = 0; i < merge->count; i++)
        g_free(merge->cursors[i].buffer);
    g_free(merge->cursors);
    g_free((void *)merge->heap);
    g_free(merge);
}

static bool merge_into(Runs *fewer, const Runs *runs, size_t first, size_t count, GError **error)
{
    for (size_t part = 0; part < runs_count_parts(runs) && !*error; part++) {
        g_autoptr(Merge) merge = merge_some(runs, first, count, part, error);
        for (SortRecord record; merge && merge_next(merge, &record, error) && runs_add(fewer, &record, error);)
            continue;
    }
    return !*error && runs_end_run(fewer, error);
}

bool runs_reduce(Runs *runs, size_t most, GError **error)
{
    for (size_t count; (count = runs->tables->len) > most;) {
        g_autoptr(Runs) fewer = runs_new(runs->directory, runs->bounds, error);
        if (!fewer)
            return false;
        for (size_t first = 0; first < count; first += most) {
            if (!merge_into(fewer, runs, first, MIN(most, count - first), error))
                return false;
        }
        Runs old = *runs;
        *runs = *fewer;
        *fewer = old;
    }
    return true;
}
