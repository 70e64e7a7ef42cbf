#include "tabular/dump/output.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "tabular/text/format.h"
#include "tabular/text/source.h"

#include <sys/stat.h>
#include <zlib.h>

/* A scan may be silent for longer than a DataNode waits, so a far file is open only while a burst is added to it. */
enum { NEAR_CHUNK = 1 << 20, FAR_BURST = 64 << 20 };
enum { DEFLATE_ROOM = 256 << 10, GZIP_WINDOW = 16 + MAX_WBITS, GZIP_MEMORY = 8 };

struct Output {
    Console *console;
    FileStore *store; /* NULL for the console */
    char *name;
    char *partial; /* its name until it is whole; NULL in a flat store, where it appears only then */
    char *stem;    /* how every such name for this file begins */
    gint64 started_ms;
    FileWriter *writer; /* unless it is written in bursts */
    FileChunk held;
    guint64 size;
    z_stream stream;
    bool is_gzip;
};

/* A rename would put a file in the place of a link, a pipe or a device, or of what a descriptor has open. */
static char *locate_near(const char *to, const char *name, GError **error)
{
    g_autofree char *typed = text_expand_home(to);
    bool is_directory = g_str_has_suffix(typed, "/") || g_file_test(typed, G_FILE_TEST_IS_DIR);
    g_autofree char *path = g_build_filename(typed, is_directory ? name : NULL, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *parent = g_path_get_dirname(path);
        g_autofree char *real = realpath(parent, NULL);
        g_autofree char *base = g_path_get_basename(path);
        return real ? g_build_filename(real, base, NULL) : g_canonicalize_filename(path, NULL);
    }
    bool is_descriptor = (g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/proc/")) &&
                         g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    char *real = !is_descriptor && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    if (!real)
        error_set(error, ERROR_USAGE, "%s is not an ordinary file. Leave TO out, and redirect the output.", path);
    return real;
}

char *output_locate(const Session *session, const char *to, const char *name, GError **error)
{
    if (!*to)
        return fail_null(error, ERROR_USAGE, "TO is empty.");
    if (!source_is_url(to))
        return locate_near(to, name, error);
    g_autoptr(FileStore) store = source_open_store(session, to, error);
    const char *url = store ? file_store_url(store) : NULL;
    if (url && g_str_has_prefix(url, "file://") && !g_str_has_suffix(to, "/"))
        return locate_near(url + strlen("file://"), name, error);
    FileInfo info = {.is_directory = g_str_has_suffix(to, "/")};
    if (!url || (!info.is_directory && !file_stat(store, "", &info, error) && !error_forgive(error, ERROR_NOT_FOUND)))
        return NULL;
    return g_build_filename(url, info.is_directory ? name : NULL, NULL);
}

/* A new file gets the mode that a redirection would give it, and one that is replaced keeps its own. */
static bool create_partial(Output *output, GError **error)
{
    FileStore *store = output->store;
    FileInfo old = {};
    if (!file_stat(store, output->name, &old, error) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    if (old.is_directory)
        return fail(error, ERROR_USAGE, "%s/%s is a directory.", file_store_url(store), output->name);
    mode_t mask = umask(0077);
    umask(mask);
    file_store_set_defaults(store, &(FileAttributes){.mode = old.mode ? old.mode : 0777 & ~mask});
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, output->name, -1);
    /* Hive and MapReduce pass over a name that begins with a dot. */
    output->stem = g_strdup_printf(".hbsh-dump-%s-", digest);
    output->partial = g_strdup_printf("%s%08x", output->stem, g_random_int());
    if (!(output->writer = file_create(store, output->partial, error)))
        return false;
    g_autoptr(GError) ignored = NULL;
    if (*old.group && !file_set_attributes(store, output->partial, &(FileAttributes){old.owner, old.group}, &ignored))
        file_set_attributes(store, output->partial, &(FileAttributes){.group = old.group}, &ignored);
    if (g_str_has_prefix(file_store_url(store), "file:"))
        return true;
    g_autoptr(FileWriter) empty = g_steal_pointer(&output->writer);
    return file_finish(empty, error);
}

Output *output_open(const Session *session, const char *path, GError **error)
{
    g_autoptr(Output) output = g_new(Output, 1);
    *output = (Output){session->console, .started_ms = g_get_real_time() / 1000, .held = file_chunk_new()};
    if (!path)
        return output_write(output, bytes_of_string(""), error) ? g_steal_pointer(&output) : NULL;
    const char *slash = strrchr(path, '/');
    g_autofree char *directory = g_strndup(path, (size_t)(slash + 1 - path));
    output->name = g_strdup(slash + 1);
    output->is_gzip = format_is_gzip(path);
    if (output->is_gzip &&
        deflateInit2(&output->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        return fail_null(error, ERROR_FAILED, "zlib cannot start.");
    if (!(output->store = source_open_store(session, directory, error)))
        return NULL;
    if (file_store_can(output->store, FILE_IS_FLAT))
        output->writer = file_create(output->store, output->name, error);
    else
        create_partial(output, error);
    return *error ? NULL : g_steal_pointer(&output);
}

static bool store_held(Output *output, GError **error)
{
    g_autoptr(FileWriter) burst = output->writer ? NULL : file_append(output->store, output->partial, error);
    bool stored = !*error && file_write(burst ? burst : output->writer, &output->held, error) &&
                  (!burst || file_finish(burst, error));
    output->size += output->held.data->len;
    g_byte_array_set_size(output->held.data, 0);
    return stored;
}

static void hold(Output *output, Bytes text, bool is_last)
{
    GByteArray *held = output->held.data;
    z_stream *stream = &output->stream;
    if (!output->is_gzip) {
        g_byte_array_append(held, text.data, (guint)text.len);
        return;
    }
    stream->next_in = text.data;
    stream->avail_in = (guint)text.len;
    do {
        guint start = held->len;
        stream->next_out = g_byte_array_set_size(held, start + DEFLATE_ROOM)->data + start;
        stream->avail_out = DEFLATE_ROOM;
        deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
        g_byte_array_set_size(held, held->len - stream->avail_out);
    } while (stream->avail_out == 0);
}

bool output_write(Output *output, Bytes text, GError **error)
{
    if (!output->store) {
        output->size += text.len;
        return output->console->write(output->console, text, error);
    }
    for (size_t done = 0, step; done < text.len; done += step) {
        step = MIN(text.len - done, NEAR_CHUNK);
        hold(output, (Bytes){step, text.data + done}, false);
        if (output->held.data->len >= (output->writer ? NEAR_CHUNK : FAR_BURST) && !store_held(output, error))
            return false;
    }
    return interrupt_check(error);
}

/* What killed dumps to the same file have left. */
static void remove_old_partials(const Output *output)
{
    g_autoptr(GError) ignored = NULL;
    g_autoptr(GPtrArray) entries = file_list(output->store, "", &ignored);
    for (guint i = 0; entries && i < entries->len && !ignored; i++) {
        const FileEntry *entry = entries->pdata[i];
        if (g_str_has_prefix(entry->name, output->stem) && entry->info.modified_ms < output->started_ms)
            file_remove(output->store, entry->name, &ignored);
    }
}

static bool publish(Output *output, GError **error)
{
    FileInfo info;
    if (!file_stat(output->store, output->partial, &info, error) || !interrupt_check(error))
        return false;
    if (info.size != output->size)
        return fail(error, ERROR_CORRUPT, "%s holds %" G_GUINT64_FORMAT " bytes of the dump's %" G_GUINT64_FORMAT ".",
                    file_store_url(output->store), info.size, output->size);
    g_auto(Shield) shield = shield_raise();
    /* SFTP and HttpFS remove the old file first, so after a failure the new one may be all that is left. */
    g_autofree char *whole = g_steal_pointer(&output->partial);
    if (!file_rename(output->store, whole, output->name, FILE_REPLACE, error)) {
        error_append(error, "The whole text was written to %s/%s.", file_store_url(output->store), whole);
        return false;
    }
    remove_old_partials(output);
    return true;
}

bool output_finish(Output *output, GError **error)
{
    if (!output->store)
        return true;
    hold(output, (Bytes){}, true);
    if (!store_held(output, error) || (output->writer && !file_finish(output->writer, error)))
        return false;
    g_clear_pointer(&output->writer, file_writer_close);
    return !output->partial || publish(output, error);
}

void output_close(Output *output)
{
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) ignored = NULL;
    g_clear_pointer(&output->writer, file_writer_close);
    if (output->partial)
        file_remove(output->store, output->partial, &ignored);
    g_clear_pointer(&output->store, file_store_close);
    if (output->is_gzip)
        deflateEnd(&output->stream);
    file_chunk_clear(&output->held);
    g_free(output->name);
    g_free(output->stem);
    g_free(output->partial);
    g_free(output);
}

guint64 output_size(const Output *output)
{
    return output->size;
}
