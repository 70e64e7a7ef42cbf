#include "tabular/text/source.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { READ_SIZE = 256 << 10, GZIP_WINDOW = 16 + MAX_WBITS };

struct Source {
    char *name;
    int fd; /* or -1, and the two below */
    FileStore *store;
    FileReader *reader;
    guint64 done, total;

    FileChunk chunk;
    z_stream stream; /* its input is what is left of the chunk, with or without gzip */
    bool is_gzip, is_in_member, has_ended;
};

void source_close(Source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    g_clear_pointer(&source->reader, file_reader_close);
    g_clear_pointer(&source->store, file_store_close);
    if (source->is_gzip)
        inflateEnd(&source->stream);
    file_chunk_clear(&source->chunk);
    g_free(source->name);
    g_free(source);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_close)

const char *source_name(const Source *source)
{
    return source->name;
}

void source_progress(const Source *source, guint64 *done, guint64 *total)
{
    *done = source->done;
    *total = source->total;
}

bool source_is_url(const char *path)
{
    return g_uri_peek_scheme(path) && strchr(path, ':')[1] == '/';
}

FileStore *source_open_store(const Session *session, const char *url, GError **error)
{
    return file_store_open(url, &(FileStoreOptions){session->config, cluster_settings(session->cluster)}, error);
}

/* Ctrl-C ends the writer of a pipe too, and that must not pass for the end of the input. */
static bool read_local(Source *source, size_t size, GError **error)
{
    GByteArray *data = g_byte_array_set_size(source->chunk.data, (guint)size);
    while (poll(&(struct pollfd){source->fd, POLLIN}, 1, INTERRUPT_POLL_MS) <= 0) {
        if (!interrupt_check(error))
            return false;
    }
    ssize_t got = TEMP_FAILURE_RETRY(read(source->fd, data->data, size));
    if (got < 0)
        return fail_errno(error, "Cannot read %s", source->name);
    g_byte_array_set_size(data, (guint)got);
    return interrupt_check(error);
}

static bool refill(Source *source, GError **error)
{
    if (source->stream.avail_in > 0 || source->has_ended)
        return true;
    if (source->reader ? !file_read(source->reader, READ_SIZE, &source->chunk, error)
                       : !read_local(source, READ_SIZE, error))
        return false;
    source->stream.next_in = source->chunk.data->data;
    source->stream.avail_in = source->chunk.data->len;
    source->done += source->chunk.data->len;
    source->has_ended = source->chunk.data->len == 0;
    return true;
}

/* Without O_NONBLOCK, a named pipe with no writer would wait here, where nothing interrupts it. */
static bool open_local(Source *source, const char *path, GError **error)
{
    g_autofree char *full = text_expand_home(path);
    source->fd =
        text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(full, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (source->fd < 0 || fstat(source->fd, &status) != 0)
        return fail_errno(error, "Cannot read %s", source->name);
    source->total = S_ISREG(status.st_mode) ? (guint64)status.st_size : 0;
    return true;
}

static bool open_remote(Source *source, const Session *session, const char *url, GError **error)
{
    const char *slash = strrchr(url, '/');
    g_autofree char *directory = g_strndup(url, (size_t)(slash + 1 - url));
    FileInfo info;
    if (!(source->store = source_open_store(session, directory, error)) ||
        !file_stat(source->store, slash + 1, &info, error))
        return false;
    if (info.is_directory)
        return fail(error, ERROR_USAGE, "%s is a directory. Name a file in it.", url);
    source->total = info.size;
    source->reader = file_open(source->store, slash + 1, 0, error);
    return source->reader != NULL;
}

Source *source_open(const Session *session, const char *path, GError **error)
{
    g_autoptr(Source) source = g_new(Source, 1);
    *source = (Source){g_strdup(text_equal(path, "-") ? "standard input" : path), -1, .chunk = file_chunk_new()};
    bool is_open = source_is_url(path) ? open_remote(source, session, path, error) : open_local(source, path, error);
    if (!is_open || !refill(source, error))
        return NULL;
    /* A pipe may give the first byte alone. */
    const guint8 *start = source->stream.next_in;
    source->is_gzip = !source->has_ended && start[0] == 0x1F && (source->stream.avail_in == 1 || start[1] == 0x8B);
    if (source->is_gzip && inflateInit2(&source->stream, GZIP_WINDOW) != Z_OK)
        return fail_null(error, ERROR_FAILED, "zlib cannot start.");
    return g_steal_pointer(&source);
}

/* A gzip file may be several, end to end. */
static bool inflate_some(Source *source, GString *out, GError **error)
{
    z_stream *stream = &source->stream;
    size_t start = out->len;
    stream->next_out = (guint8 *)g_string_set_size(out, start + READ_SIZE)->str + start;
    stream->avail_out = READ_SIZE;
    int status = inflate(stream, Z_NO_FLUSH);
    g_string_truncate(out, out->len - stream->avail_out);
    source->is_in_member = status != Z_STREAM_END;
    if (status == Z_OK || (status == Z_STREAM_END && inflateReset(stream) == Z_OK))
        return interrupt_check(error);
    return fail(error, ERROR_CORRUPT, "The gzip data of %s is damaged: %s.", source->name,
                stream->msg ? stream->msg : "it is cut short");
}

bool source_read(Source *source, GString *out, GError **error)
{
    for (size_t start = out->len; out->len == start;) {
        if (!refill(source, error))
            return false;
        if (source->has_ended && !source->is_in_member)
            break;
        if (!source->is_gzip) {
            g_string_append_len(out, (char *)source->stream.next_in, source->stream.avail_in);
            source->stream.avail_in = 0;
        } else if (!inflate_some(source, out, error)) {
            return false;
        }
    }
    return true;
}
