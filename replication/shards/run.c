#include "replication/shards/run.h"

#include "replication/staging.h"

#define MARKERS "markers"

static char *path_in(const Run *run, const char *directory, const char *name)
{
    g_autofree char *runs = staging_runs_path(run->table);
    return g_build_filename(runs, run->id, directory, name, NULL);
}

char *run_path(const Run *run, unsigned shard, const char *name)
{
    g_autofree char *number = g_strdup_printf("%u", shard);
    return path_in(run, number, name);
}

bool run_save(const Run *run, const char *path, Bytes contents, GError **error)
{
    g_autoptr(FileWriter) writer = file_create_strictly(run->files, path, error);
    g_auto(FileChunk) chunk = file_chunk_new();
    g_byte_array_append(chunk.data, contents.data, (guint)contents.len);
    return writer && file_write(writer, &chunk, error) && file_finish(writer, error);
}

bool run_close(const Run *run, GError **error)
{
    g_autofree char *open = path_in(run, NULL, NULL);
    g_autofree char *closed = g_strconcat(open, CLOSED_RUN_SUFFIX, NULL);
    return file_rename_strictly(run->files, open, closed, FILE_KEEP_EXISTING, error) ||
           error_forgive(error, ERROR_NOT_FOUND) || error_forgive(error, ERROR_EXISTS);
}

static char *marker_path(const Run *run, const Marker *marker)
{
    g_autofree char *name = g_strdup_printf("%u-%u-%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT "-%u", marker->shard,
                                            marker->state, marker->files, marker->bytes, marker->beat);
    return path_in(run, MARKERS, name);
}

static bool parse_marker(const char *name, Marker *marker)
{
    static const guint64 limits[] = {MAX_SHARDS - 1, SHARD_DONE, G_MAXUINT32, G_MAXINT64 / MAX_SHARDS, G_MAXUINT32};
    guint64 numbers[G_N_ELEMENTS(limits)];
    g_auto(GStrv) parts = g_strsplit(name, "-", G_N_ELEMENTS(limits));
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (!parts[i] || !g_ascii_string_to_unsigned(parts[i], 10, 0, limits[i], &numbers[i], NULL))
            return false;
    }
    *marker = (Marker){(unsigned)numbers[0], (ShardState)numbers[1], numbers[2], numbers[3], (guint32)numbers[4]};
    return true;
}

bool marker_create(const Run *run, const Marker *marker, GError **error)
{
    g_autofree char *path = marker_path(run, marker);
    return file_save(run->files, path, (Bytes){}, error);
}

/* A rename costs the NameNode one edit, and of two workers that try the same one, it lets only one succeed. */
bool marker_change(const Run *run, Marker *marker, Marker next, GError **error)
{
    next.shard = marker->shard;
    next.beat = marker->beat + (guint32)g_random_int_range(1, G_MAXINT32);
    g_autofree char *from = marker_path(run, marker);
    g_autofree char *to = marker_path(run, &next);
    if (!file_rename_strictly(run->files, from, to, FILE_KEEP_EXISTING, error))
        return false;
    *marker = next;
    return true;
}

/* A listing that takes several calls may show a marker under two names. Either will do. */
GArray *markers_read(const Run *run, GError **error)
{
    g_autofree char *path = path_in(run, MARKERS, NULL);
    g_autoptr(GPtrArray) entries = file_list(run->files, path, error);
    if (!entries)
        return NULL;
    g_autoptr(GArray) markers = g_array_new(FALSE, TRUE, sizeof(Marker));
    for (guint i = 0; i < entries->len; i++) {
        Marker marker;
        if (!parse_marker(((FileEntry *)entries->pdata[i])->name, &marker))
            continue;
        g_array_set_size(markers, MAX(markers->len, marker.shard + 1));
        g_array_index(markers, Marker, marker.shard) = marker;
    }
    if (markers->len == 0)
        return fail_null(error, ERROR_NOT_FOUND,
                         "The shards of this plan are no longer wanted: their export was committed, stopped or "
                         "taken over by another.");
    return g_steal_pointer(&markers);
}
