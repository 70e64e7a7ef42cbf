#include "tabular/import/cutter.h"

#include "hbase/cells.h"
#include "hbase/hfile_reader.h"

enum { SEND_SIZE = 512 << 10 };

struct Cutter {
    Load *load;
    const Family *family;
    HFileStyle style;
    GPtrArray *files;
    /* For the last of them, while it is open. */
    FileWriter *file;
    HFileWriter *writer;
    FileChunk chunk;
    GString *end; /* of its region; NULL for none */
};

Cutter *cutter_new(Load *load, const Family *family, bool has_tags)
{
    Cutter *cutter = g_new(Cutter, 1);
    *cutter = (Cutter){load, family, family->style, g_ptr_array_new_with_free_func((GDestroyNotify)staged_file_free),
                       .chunk = file_chunk_new()};
    cutter->style.has_tags = has_tags;
    return cutter;
}

static void close_file(Cutter *cutter)
{
    g_clear_pointer(&cutter->writer, hfile_writer_free);
    g_clear_pointer(&cutter->file, file_writer_close);
    if (cutter->end)
        g_string_free(g_steal_pointer(&cutter->end), TRUE);
}

void cutter_free(Cutter *cutter)
{
    close_file(cutter);
    file_chunk_clear(&cutter->chunk);
    g_ptr_array_unref(cutter->files);
    g_free(cutter);
}

static StagedFile *current(const Cutter *cutter)
{
    return cutter->files->pdata[cutter->files->len - 1];
}

static bool begin_file(Cutter *cutter, Bytes row, GError **error)
{
    g_ptr_array_add(cutter->files, staged_file_new(cutter->family, row));
    if (!(cutter->file = load_create_file(cutter->load, current(cutter), error)))
        return false;
    cutter->writer = hfile_writer_new(&cutter->style, cutter->chunk.data);
    /* The last region has no end. In the middle of a split a row may be in none, and its file is cut again later. */
    g_autoptr(GString) end = json_unescaped(json_object_get(regions_find(cutter->load->regions, row), "end"));
    cutter->end = bytes_compare(row, bytes_of_buffer(end)) < 0 ? g_steal_pointer(&end) : NULL;
    return true;
}

static bool send_bytes(Cutter *cutter, GError **error)
{
    bool sent = file_write(cutter->file, &cutter->chunk, error);
    current(cutter)->size += cutter->chunk.data->len;
    g_byte_array_set_size(cutter->chunk.data, 0);
    return sent;
}

static bool end_file(Cutter *cutter, GError **error)
{
    if (!cutter->file)
        return true;
    guint64 now = (guint64)g_get_real_time() / 1000;
    hfile_writer_note(cutter->writer, "BULKLOAD_TIMESTAMP", now, 8);
    hfile_writer_note(cutter->writer, "hfile.CREATE_TIME_TS", now, 8);
    Bytes last = hfile_writer_last_row(cutter->writer);
    g_string_append_len(current(cutter)->last_row, (char *)last.data, (gssize)last.len);
    hfile_writer_finish(cutter->writer);
    bool stored = send_bytes(cutter, error) && file_finish(cutter->file, error);
    close_file(cutter);
    return stored;
}

bool cutter_add(Cutter *cutter, const HFileCell *cell, GError **error)
{
    if (!cutter->load->job)
        return true;
    Bytes row = cells_row_of_key(cell->key);
    bool fits = cutter->file && (!cutter->end || bytes_compare(row, bytes_of_buffer(cutter->end)) < 0);
    if (!fits && !(end_file(cutter, error) && begin_file(cutter, row, error)))
        return false;
    hfile_writer_add(cutter->writer, cell);
    return cutter->chunk.data->len < SEND_SIZE || send_bytes(cutter, error);
}

bool cutter_finish(Cutter *cutter, GError **error)
{
    if (!end_file(cutter, error))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cutter->load->lock);
    g_ptr_array_extend(cutter->load->staged, cutter->files, NULL, NULL);
    g_ptr_array_set_free_func(cutter->files, NULL);
    return true;
}

bool cutter_cut_file(Load *load, const Family *family, FileStore *store, const char *path, guint64 *cells,
                     GError **error)
{
    g_autoptr(HFileReader) reader = hfile_reader_open(store, path, bytes_of_buffer(family->bytes), error);
    if (!reader)
        return false;
    g_autoptr(Cutter) cutter = cutter_new(load, family, hfile_reader_has_tags(reader));
    *cells = 0;
    for (HFileCell cell; hfile_reader_next(reader, &cell, error) && cutter_add(cutter, &cell, error);)
        ++*cells;
    return !*error && cutter_finish(cutter, error);
}
