#include "tabular/import/intact.h"

#include "admin/loading.h"
#include "hbase/cells.h"
#include "hbase/hfile.h"
#include "hbase/hfile_reader.h"
#include "replication/journal.h"

enum { COPY_SIZE = 1 << 20, MAX_END_SIZE = 64 << 20 };

static const char *path_of_url(const char *url)
{
    return strchr(strstr(url, "://") + strlen("://"), '/');
}

bool intact_allow_moves(const Load *load, FileStore *directory, GError **error)
{
    const char *root = file_store_url(load->root->files), *url = file_store_url(directory);
    int origin_length = (int)(path_of_url(root) - root);
    if (strncmp(url, root, (size_t)origin_length + 1) != 0)
        return fail(error, ERROR_USAGE, "MOVE needs a directory in the cluster's own file system, %.*s/.",
                    origin_length, root);
    g_autofree char *inside = g_build_filename(root, "/", NULL);
    g_autofree char *given = g_build_filename(url, "/", NULL);
    if (g_str_has_prefix(given, inside))
        return fail(error, ERROR_USAGE,
                    "MOVE takes nothing from the cluster's root, where a table or a snapshot may need it.");
    json_auto_t *note = json_pack("{si ss}", "format", LOADING_ORIGIN_FORMAT, "directory", path_of_url(url));
    g_autofree char *path = loading_path(load->table, LOADING_ORIGIN);
    return !load->job || journal_save(load->root->files, path, note, error);
}

/* A file that a store has written holds sequence ids and the names of files that it replaces, which mean nothing in
 * another. Every server can expand GZ. */
static bool suits(const HFileTail *tail, const Family *family)
{
    return !tail->is_opaque && tail->trailer->entry_count > 0 && hfile_tail_find(tail, "MAX_SEQ_ID_KEY").len == 0 &&
           wire_get_u64(&(WireReader){hfile_tail_find(tail, "MAX_MEMSTORE_TS_KEY")}) == 0 &&
           (tail->codec == family->style.packing.codec || tail->codec == CODEC_NONE || tail->codec == CODEC_GZ);
}

/* After the last cells lie the indexes and the Bloom filter, which a reader of cells does not see. If they are damaged,
 * writing the file anew mends them. */
static bool has_sound_end(const HFileSource *source, const HFileTail *tail, GError **error)
{
    guint64 start = tail->trailer->last_data_block_offset;
    if (start >= source->size || source->size - start > MAX_END_SIZE)
        return false;
    g_autoptr(FileReader) reader = file_open(source->store, source->name, start, error);
    g_autoptr(GByteArray) end = reader ? file_read_rest(reader, MAX_END_SIZE, error) : NULL;
    WireReader blocks = {end ? bytes_of_array(end) : (Bytes){}};
    for (BlockHeader header; blocks.rest.len > TRAILER_SIZE;) {
        if (!block_parse_header(blocks.rest, MAX_END_SIZE, &header))
            return false;
        g_autoptr(GByteArray) contents = block_expand(&header, wire_get_bytes(&blocks, header.whole_size), tail->codec);
        /* The index of meta blocks is empty, and so does not expand. */
        if (blocks.failed || (!contents && header.plain_size > 0))
            return false;
    }
    return blocks.rest.len == TRAILER_SIZE;
}

/* A server goes by the last key in the file's info. */
static bool has_sound_cells(HFileReader *reader, HFileCell cell, Bytes last_key, GError **error)
{
    bool is_last;
    do
        is_last = bytes_compare(cell.key, last_key) == 0;
    while (hfile_reader_next(reader, &cell, error));
    return is_last && !*error;
}

static bool copy_file(Load *load, const HFileSource *source, StagedFile *file, GError **error)
{
    g_autoptr(FileReader) reader = file_open(source->store, source->name, 0, error);
    g_autoptr(FileWriter) writer = reader ? load_create_file(load, file, error) : NULL;
    g_auto(FileChunk) chunk = file_chunk_new();
    guint64 copied = 0;
    while (writer && file_read(reader, COPY_SIZE, &chunk, error) && chunk.data->len > 0 &&
           file_write(writer, &chunk, error))
        copied += chunk.data->len;
    if (!*error && copied != source->size)
        return fail(error, ERROR_FAILED, "The file %s changed while it was being read.", source->name);
    return !*error && file_finish(writer, error);
}

bool intact_stage(Load *load, const Family *family, FileStore *directory, const char *path, bool moves, guint64 *cells,
                  GError **error)
{
    FileInfo info = {};
    bool exists = file_stat(directory, path, &info, error);
    HFileSource source = {directory, path, info.size, file_open};
    g_auto(HFileTail) tail = {};
    if (!exists || !hfile_read_tail(&source, &tail, error) || !suits(&tail, family))
        return false;
    Bytes last_key = hfile_tail_find(&tail, "hfile.LASTKEY");
    g_autoptr(HFileReader) reader = hfile_reader_open(directory, path, bytes_of_buffer(family->bytes), error);
    HFileCell first;
    Pb__Cell last;
    if (!reader || !hfile_reader_next(reader, &first, error) || !cells_parse_key(last_key, &last) ||
        !load_is_one_region(load, cells_row_of_key(first.key), last.row) || !has_sound_end(&source, &tail, error))
        return false;

    g_autoptr(StagedFile) file = staged_file_new(family, cells_row_of_key(first.key));
    g_string_append_len(file->last_row, (char *)last.row.data, (gssize)last.row.len);
    file->size = info.size;
    if (moves) {
        file->name = g_strdup(path);
        file->origin = directory;
    } else if (!has_sound_cells(reader, first, last_key, error) || !copy_file(load, &source, file, error)) {
        return false;
    }
    *cells = tail.trailer->entry_count;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&load->lock);
    g_ptr_array_add(load->staged, g_steal_pointer(&file));
    return true;
}
