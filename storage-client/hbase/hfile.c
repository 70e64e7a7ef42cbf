#include "hbase/hfile.h"

#include "base/text.h"
#include "hbase/hfile_block.h"
#include "hbase/hfile_search.h"
#include "hbase/hfile_writer.h"

enum { VERSION_2_TRAILER_SIZE = 212 };
/* The first read nearly always takes in the file's info too. */
enum { TAIL_SIZE = 16 << 10, MAX_INDEX_BLOCK_SIZE = 16 << 20 };

void hfile_info_free(HFileInfo *info)
{
    g_ptr_array_unref(info->replaces);
    g_free(info->encoding);
    g_free(info);
}

typedef struct {
    const HFileSource *source;
    guint64 offset; /* of `bytes` in the file */
    GByteArray *bytes;
} Window;

/* Returns fewer bytes at the end of the file, and none on failure. */
static Bytes look(Window *window, guint64 offset, size_t size, GError **error)
{
    GByteArray *bytes = window->bytes;
    if (offset < window->offset || offset + size > window->offset + bytes->len) {
        g_autoptr(FileReader) reader = window->source->open(window->source->store, window->source->name, offset, error);
        g_auto(FileChunk) chunk = file_chunk_new();
        window->offset = offset;
        g_byte_array_set_size(bytes, 0);
        while (reader && bytes->len < size && file_read(reader, MAX(size, TAIL_SIZE), &chunk, error) && chunk.data->len)
            g_byte_array_append(bytes, chunk.data->data, chunk.data->len);
    }
    size_t skipped = offset - window->offset;
    return *error || skipped >= bytes->len ? (Bytes){}
                                           : (Bytes){MIN(size, bytes->len - skipped), bytes->data + skipped};
}

/* Before version 2.2 the trailer was no protobuf message. */
static Pb__FileTrailer *parse_trailer(Bytes tail, bool *is_old)
{
    if (tail.len < VERSION_2_TRAILER_SIZE)
        return NULL;
    guint32 version = wire_get_u32(&(WireReader){.rest = {4, tail.data + tail.len - 4}});
    guint32 major = version & 0xFFFFFF;
    size_t size = major == 2 ? VERSION_2_TRAILER_SIZE : TRAILER_SIZE;
    if (tail.len < size || major < 2 || major > 3)
        return NULL;
    WireReader reader = {.rest = {size, tail.data + tail.len - size}};
    if (!wire_get_magic(&reader, TRAILER_MAGIC))
        return NULL;
    *is_old = major == 2 && version >> 24 < 2;
    return *is_old ? NULL : wire_get_delimited(&reader, &pb__file_trailer__descriptor);
}

static GByteArray *read_block(Window *window, guint64 offset, Codec codec, const char *kind, GError **error)
{
    BlockHeader header;
    if (!block_parse_header(look(window, offset, BLOCK_HEADER_SIZE, error), MAX_INDEX_BLOCK_SIZE, &header) ||
        !text_equal(header.kind, kind))
        return NULL;
    return block_expand(&header, look(window, offset, header.whole_size, error), codec);
}

GByteArray *hfile_read_block(const HFileSource *source, guint64 offset, Codec codec, const char *kind, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GByteArray *contents = read_block(&(Window){source, 0, bytes}, offset, codec, kind, error);
    if (!contents && !*error)
        error_set(error, ERROR_CORRUPT, "The file %s has a damaged block.", source->name);
    return contents;
}

static Pb__FileInfo *read_info_block(Window *window, guint64 offset, Codec codec, GError **error)
{
    g_autoptr(GByteArray) plain = read_block(window, offset, codec, FILE_INFO_BLOCK, error);
    WireReader reader = {.rest = plain ? bytes_of_array(plain) : (Bytes){}};
    return wire_get_magic(&reader, "PBUF") ? wire_get_delimited(&reader, &pb__file_info__descriptor) : NULL;
}

static bool read_tail(Window *window, HFileTail *tail, GError **error)
{
    guint64 size = window->source->size;
    guint64 start = size - MIN(size, TAIL_SIZE);
    const Pb__FileTrailer *trailer = tail->trailer =
        parse_trailer(look(window, start, size - start, error), &tail->is_opaque);
    /* That is how the file store refuses what it cannot decode. */
    tail->is_opaque |= error_forgive(error, ERROR_FAILED);
    if (!trailer || trailer->compression_codec >= CODEC_COUNT || trailer->file_info_offset >= size)
        return tail->is_opaque;
    tail->codec = (Codec)trailer->compression_codec;
    tail->is_opaque = trailer->has_encryption_key || !codec_is_supported(tail->codec);
    tail->info = tail->is_opaque ? NULL : read_info_block(window, trailer->file_info_offset, tail->codec, error);
    return tail->info || tail->is_opaque;
}

bool hfile_read_tail(const HFileSource *source, HFileTail *tail, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    *tail = (HFileTail){CODEC_NONE};
    return read_tail(&(Window){source, 0, bytes}, tail, error) ||
           (!*error && fail(error, ERROR_CORRUPT, "The file %s does not end as an HFile does.", source->name));
}

void hfile_tail_clear(HFileTail *tail)
{
    wire_free_message(tail->trailer);
    wire_free_message(tail->info);
}

Bytes hfile_tail_find(const HFileTail *tail, const char *key)
{
    for (size_t i = 0; tail->info && i < tail->info->n_map_entry; i++) {
        if (bytes_compare(tail->info->map_entry[i]->first, bytes_of_string(key)) == 0)
            return tail->info->map_entry[i]->second;
    }
    return (Bytes){};
}

static gint64 find_sequence(const HFileTail *tail, const char *key)
{
    /* A file that was bulk loaded has its sequence id in its name. */
    const char *loaded = strstr(strrchr(key, '/'), "_SeqId_");
    gint64 named = loaded ? g_ascii_strtoll(loaded + strlen("_SeqId_"), NULL, 10) : 0;
    gint64 flushed = (gint64)wire_get_u64(&(WireReader){.rest = hfile_tail_find(tail, "MAX_SEQ_ID_KEY")});
    gint64 written = (gint64)wire_get_u64(&(WireReader){.rest = hfile_tail_find(tail, "MAX_MEMSTORE_TS_KEY")});
    return MAX(named, MAX(flushed, written));
}

HFileInfo *hfile_read_info(FileStore *store, const char *key, GError **error)
{
    FileInfo file;
    g_autofree char *path = hfile_find(store, key, &file, error);
    g_auto(HFileTail) tail = {};
    if (!path || !hfile_read_tail(&(HFileSource){store, key, file.size, hfile_open}, &tail, error))
        return NULL;
    Bytes encoding = hfile_tail_find(&tail, "DATA_BLOCK_ENCODING");
    HFileInfo *info = g_new(HFileInfo, 1);
    *info = (HFileInfo){file.size,
                        tail.codec,
                        tail.is_opaque,
                        find_sequence(&tail, key),
                        encoding.len ? bytes_to_string(encoding) : NULL,
                        g_ptr_array_new_with_free_func(g_free)};
    pb_auto Pb__CompactionEventTracker *event =
        wire_unpack_magic(&pb__compaction_event_tracker__descriptor, hfile_tail_find(&tail, "COMPACTION_EVENT_KEY"));
    for (size_t i = 0; event && i < event->n_compacted_store_file; i++)
        g_ptr_array_add(info->replaces, bytes_to_string(event->compacted_store_file[i]));
    return info;
}

GByteArray *hfile_make_fence(gint64 sequence)
{
    GByteArray *out = g_byte_array_new();
    g_autoptr(HFileWriter) writer = hfile_writer_new(&(HFileStyle){{CODEC_NONE}}, out);
    /* Counted as a file, it would set off the rewriting of a store that has only two. */
    hfile_writer_note(writer, "EXCLUDE_FROM_MINOR_COMPACTION", 0xFF, 1);
    hfile_writer_note(writer, "MAX_SEQ_ID_KEY", (guint64)sequence, 8);
    hfile_writer_finish(writer);
    return out;
}
