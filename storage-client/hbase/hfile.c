#include "hbase/hfile.h"

#include "base/crc32c.h"
#include "base/text.h"

#define TRAILER_MAGIC "TRABLK\"$"
#define FILE_INFO_MAGIC "FILEINF2"
#define ROOT_INDEX_MAGIC "IDXROOT2"

enum { MAGIC_SIZE = 8, HEADER_SIZE = 33, TRAILER_SIZE = 4096, VERSION_2_TRAILER_SIZE = 212 };
enum { VERSION_3_3 = 3 << 24 | 3, CHECKSUM_CRC32C = 2, CHECKSUM_SPAN = 16384 };
/* The first read nearly always takes in the file's info too. */
enum { TAIL_SIZE = 16 << 10, MAX_INFO_SIZE = 16 << 20 };

void hfile_info_free(HFileInfo *info)
{
    g_ptr_array_unref(info->replaces);
    g_free(info->encoding);
    g_free(info);
}

typedef struct {
    FileStore *store;
    const char *key;
    guint64 offset; /* of `bytes` in the file */
    GByteArray *bytes;
} Window;

/* Returns fewer bytes at the end of the file, and none on failure. */
static Bytes look(Window *window, guint64 offset, size_t size, GError **error)
{
    GByteArray *bytes = window->bytes;
    if (offset < window->offset || offset + size > window->offset + bytes->len) {
        g_autoptr(FileReader) reader = hfile_open(window->store, window->key, offset, error);
        g_auto(FileChunk) chunk = file_chunk_new();
        window->offset = offset;
        g_byte_array_set_size(bytes, 0);
        while (reader && bytes->len < size && file_read(reader, MAX(size, TAIL_SIZE), &chunk, error) && chunk.data->len)
            g_byte_array_append(bytes, chunk.data->data, chunk.data->len);
    }
    size_t skipped = offset - window->offset;
    return *error || skipped >= bytes->len ? (Bytes){0}
                                           : (Bytes){MIN(size, bytes->len - skipped), bytes->data + skipped};
}

static bool take_magic(WireReader *reader, const char *magic)
{
    return bytes_compare(wire_get_bytes(reader, strlen(magic)), bytes_of_string(magic)) == 0;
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
    if (!take_magic(&reader, TRAILER_MAGIC))
        return NULL;
    *is_old = major == 2 && version >> 24 < 2;
    return *is_old ? NULL : wire_get_delimited(&reader, &pb__file_trailer__descriptor);
}

static Pb__FileInfo *read_info_block(Window *window, guint64 offset, Codec codec, GError **error)
{
    WireReader header = {.rest = look(window, offset, HEADER_SIZE, error)};
    bool is_info = take_magic(&header, FILE_INFO_MAGIC);
    wire_get_u32(&header);
    guint32 size = wire_get_u32(&header);
    wire_get_bytes(&header, 8 + 1 + 4);
    guint32 stored = wire_get_u32(&header) - HEADER_SIZE;
    if (!is_info || header.failed || size > MAX_INFO_SIZE || stored > MAX_INFO_SIZE)
        return NULL;
    g_autoptr(GByteArray) plain = codec_expand(codec, look(window, offset + HEADER_SIZE, stored, error), size);
    WireReader reader = {.rest = plain ? bytes_of_array(plain) : (Bytes){0}};
    return take_magic(&reader, "PBUF") ? wire_get_delimited(&reader, &pb__file_info__descriptor) : NULL;
}

static void take_entry(HFileInfo *info, const Pb__BytesBytesPair *entry)
{
    g_autofree char *key = bytes_to_string(entry->first);
    if (text_equal(key, "MAX_SEQ_ID_KEY") || text_equal(key, "MAX_MEMSTORE_TS_KEY")) {
        gint64 sequence = (gint64)wire_get_u64(&(WireReader){.rest = entry->second});
        info->sequence = MAX(info->sequence, sequence);
    } else if (text_equal(key, "DATA_BLOCK_ENCODING") && !info->encoding) {
        info->encoding = bytes_to_string(entry->second);
    } else if (text_equal(key, "COMPACTION_EVENT_KEY")) {
        pb_auto Pb__CompactionEventTracker *event =
            wire_unpack_magic(&pb__compaction_event_tracker__descriptor, entry->second);
        for (size_t i = 0; event && i < event->n_compacted_store_file; i++)
            g_ptr_array_add(info->replaces, bytes_to_string(event->compacted_store_file[i]));
    }
}

static bool read_info(Window *window, HFileInfo *info, GError **error)
{
    guint64 start = info->size - MIN(info->size, TAIL_SIZE);
    pb_auto Pb__FileTrailer *trailer = parse_trailer(look(window, start, info->size - start, error), &info->is_opaque);
    /* That is how the file store refuses what it cannot decode. */
    info->is_opaque |= error_forgive(error, ERROR_FAILED);
    if (!trailer || trailer->compression_codec >= CODEC_COUNT || trailer->file_info_offset >= info->size)
        return info->is_opaque;
    info->codec = (Codec)trailer->compression_codec;
    info->is_opaque = trailer->has_encryption_key || !codec_is_supported(info->codec);
    pb_auto Pb__FileInfo *entries =
        info->is_opaque ? NULL : read_info_block(window, trailer->file_info_offset, info->codec, error);
    for (size_t i = 0; entries && i < entries->n_map_entry; i++)
        take_entry(info, entries->map_entry[i]);
    return entries || info->is_opaque;
}

HFileInfo *hfile_read_info(FileStore *store, const char *key, GError **error)
{
    FileInfo file;
    g_autofree char *path = hfile_find(store, key, &file, error);
    if (!path)
        return NULL;
    /* A file that was bulk loaded has its sequence id in its name. */
    const char *loaded = strstr(strrchr(key, '/'), "_SeqId_");
    g_autoptr(HFileInfo) info = g_new(HFileInfo, 1);
    *info = (HFileInfo){file.size, CODEC_NONE, .replaces = g_ptr_array_new_with_free_func(g_free),
                        .sequence = loaded ? g_ascii_strtoll(loaded + strlen("_SeqId_"), NULL, 10) : 0};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (read_info(&(Window){store, key, 0, bytes}, info, error))
        return g_steal_pointer(&info);
    return *error ? NULL : fail_null(error, ERROR_CORRUPT, "The file %s does not end as an HFile does.", key);
}

static void put_text(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const guint8 *)text, (guint)strlen(text));
}

/* The contents must fit one checksum. */
static void put_block(GByteArray *out, const char *magic, Bytes contents, guint64 previous)
{
    guint start = out->len;
    put_text(out, magic);
    wire_put_u32(out, (guint32)contents.len + 4);
    wire_put_u32(out, (guint32)contents.len);
    wire_put_u64(out, previous);
    g_byte_array_append(out, &(guint8){CHECKSUM_CRC32C}, 1);
    wire_put_u32(out, CHECKSUM_SPAN);
    wire_put_u32(out, (guint32)contents.len + HEADER_SIZE);
    g_byte_array_append(out, contents.data, (guint)contents.len);
    wire_put_u32(out, crc32c_extend(0, (Bytes){out->len - start, out->data + start}));
}

static void add_number(Pb__FileInfo *info, const char *key, guint64 value, size_t width)
{
    guint64 big_endian = GUINT64_TO_BE(value);
    Pb__BytesBytesPair *entry = wire_new(&pb__bytes_bytes_pair__descriptor);
    entry->first = wire_own_bytes(bytes_of_string(key));
    entry->second = wire_own_bytes((Bytes){width, (guint8 *)&big_endian + sizeof big_endian - width});
    wire_append(info, map_entry, entry);
}

GByteArray *hfile_make_fence(gint64 sequence)
{
    pb_auto Pb__FileInfo *info = wire_new(&pb__file_info__descriptor);
    /* Counted as a file, it would set off the rewriting of a store that has only two. */
    add_number(info, "EXCLUDE_FROM_MINOR_COMPACTION", 0xFF, 1);
    add_number(info, "MAX_SEQ_ID_KEY", (guint64)sequence, 8);
    add_number(info, "hfile.AVG_KEY_LEN", 0, 4);
    add_number(info, "hfile.AVG_VALUE_LEN", 0, 4);
    g_autoptr(GByteArray) contents = g_byte_array_new();
    put_text(contents, "PBUF");
    wire_put_delimited(contents, info);

    GByteArray *out = g_byte_array_new();
    put_block(out, ROOT_INDEX_MAGIC, (Bytes){0}, G_MAXUINT64);
    put_block(out, ROOT_INDEX_MAGIC, (Bytes){0}, 0);
    Pb__FileTrailer trailer = PB__FILE_TRAILER__INIT;
    trailer.file_info_offset = out->len;
    trailer.num_data_index_levels = 1;
    trailer.first_data_block_offset = trailer.last_data_block_offset = G_MAXUINT64;
    trailer.comparator_class_name = "org.apache.hadoop.hbase.KeyValue$KVComparator";
    trailer.compression_codec = CODEC_NONE;
    put_block(out, FILE_INFO_MAGIC, bytes_of_array(contents), G_MAXUINT64);

    guint version_at = out->len + TRAILER_SIZE - 4;
    put_text(out, TRAILER_MAGIC);
    wire_put_delimited(out, &trailer);
    while (out->len < version_at)
        g_byte_array_append(out, &(guint8){0}, 1);
    wire_put_u32(out, VERSION_3_3);
    return out;
}
