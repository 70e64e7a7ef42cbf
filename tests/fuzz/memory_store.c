#include "files/driver.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
    FileStore base;
    const char *name;
    GByteArray *contents;
} MemoryStore;

typedef struct {
    FileReader base;
    WireReader unread;
} MemoryReader;

typedef struct {
    FileWriter base;
    GByteArray *contents;
} MemoryWriter;

static GByteArray *contents_of(FileStore *store)
{
    return ((MemoryStore *)store)->contents;
}

static void close_store(FileStore *store)
{
    g_byte_array_unref(contents_of(store));
    g_free(store);
}

static bool stat_file(FileStore *store, const char *, FileInfo *info, GError **)
{
    *info = (FileInfo){.size = contents_of(store)->len};
    return true;
}

static bool list_file(FileStore *store, const char *, GPtrArray *entries, GError **)
{
    file_entry_add(entries, bytes_of_string(((MemoryStore *)store)->name), &(FileInfo){});
    return true;
}

static FileReader *open_file(FileStore *store, const char *, guint64 offset, GError **)
{
    MemoryReader reader = {{store->driver}, {bytes_of_array(contents_of(store))}};
    wire_get_bytes(&reader.unread, offset);
    return g_memdup2(&reader, sizeof reader);
}

/* Short reads cut across whatever the caller decodes. */
static bool read_file(FileReader *reader, size_t size, FileChunk *chunk, GError **)
{
    WireReader *unread = &((MemoryReader *)reader)->unread;
    append(chunk->data, wire_get_bytes(unread, MIN(MIN(size, 1000), unread->rest.len)));
    return true;
}

static void close_reader(FileReader *reader)
{
    g_free(reader);
}

static FileWriter *create_file(FileStore *store, const char *, unsigned, GError **)
{
    MemoryWriter writer = {{store->driver}, g_byte_array_set_size(contents_of(store), 0)};
    return g_memdup2(&writer, sizeof writer);
}

static bool write_file(FileWriter *writer, const FileChunk *chunk, GError **)
{
    append(((MemoryWriter *)writer)->contents, bytes_of_array(chunk->data));
    return true;
}

static bool finish_file(FileWriter *, GError **)
{
    return true;
}

static void close_writer(FileWriter *writer)
{
    g_free(writer);
}

FileStore *memory_store_new(const char *name, Bytes contents)
{
    static const FileDriver driver = {
        .capabilities = FILE_IS_FLAT,
        .close = close_store,
        .stat = stat_file,
        .list = list_file,
        .open = open_file,
        .read = read_file,
        .close_reader = close_reader,
        .create = create_file,
        .write = write_file,
        .finish = finish_file,
        .close_writer = close_writer,
    };
    MemoryStore store = {
        {&driver, .url = g_strdup("memory:"), .root = g_strdup("/")}, name, append(g_byte_array_new(), contents)};
    return g_memdup2(&store, sizeof store);
}
