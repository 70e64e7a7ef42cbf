#include "replication/export/checksums.h"

#include "base/crc32c.h"
#include "base/text.h"

#define TITLE "hbsh-checksums "
#define END_FORMAT "end %08x\n"

enum { FORMAT = 1, MAX_LIST_SIZE = 1 << 30, END_LENGTH = sizeof "end 12345678\n" - 1 };

GString *checksums_format(const Plan *plan, guint32 manifest_crc)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, TITLE "%d\nmanifest %08x\n", FORMAT, manifest_crc);
    for (guint i = 0; i < plan->files->len; i++) {
        const PlanFile *file = plan->files->pdata[i];
        if (file->has_crc)
            g_string_append_printf(text, "%08x %" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %s\n", file->crc, file->size,
                                   file->modified_ms, file->key);
    }
    g_string_append_printf(text, END_FORMAT, crc32c_extend(0, bytes_of_buffer(text)));
    return text;
}

/* The list's own checksum has passed, so a line that makes no sense is one that a later release added. */
static void parse_line(char *line, Plan *plan, ChecksumsUse *use)
{
    if (g_str_has_prefix(line, "manifest ")) {
        use->manifest_crc = (guint32)g_ascii_strtoull(line + strlen("manifest "), NULL, 16);
        return;
    }
    guint32 crc = (guint32)g_ascii_strtoull(line, &line, 16);
    guint64 size = g_ascii_strtoull(line, &line, 10);
    gint64 modified = g_ascii_strtoll(line, &line, 10);
    PlanFile *file = *line == ' ' ? g_hash_table_lookup(plan->by_key, line + 1) : NULL;
    if (!file || file->size != size || (file->has_crc && file->crc != crc))
        return;
    file->has_crc = true;
    file->crc = crc;
    if (use->with_times)
        file->modified_ms = MAX(file->modified_ms, modified);
}

bool checksums_parse(Bytes text, Plan *plan, ChecksumsUse *use, GError **error)
{
    g_autofree char *title = bytes_to_string((Bytes){MIN(text.len, sizeof TITLE + 8), text.data});
    guint64 format = g_str_has_prefix(title, TITLE) ? g_ascii_strtoull(title + strlen(TITLE), NULL, 10) : 0;
    if (format > FORMAT)
        return fail(error, ERROR_FAILED, "The checksum list was written by a newer hbsh. Upgrade this one.");
    Bytes body = {text.len - MIN(text.len, END_LENGTH), text.data};
    g_autofree char *end = g_strdup_printf(END_FORMAT, crc32c_extend(0, body));
    if (format == 0 || bytes_compare((Bytes){text.len - body.len, text.data + body.len}, bytes_of_string(end)) != 0)
        return fail(error, ERROR_CORRUPT, "The checksum list is damaged.");
    use->found = true;
    for (const guint8 *at = body.data, *stop; (stop = memchr(at, '\n', (size_t)(body.data + body.len - at)));
         at = stop + 1) {
        g_autofree char *line = g_strndup((const char *)at, (gsize)(stop - at));
        parse_line(line, plan, use);
    }
    return true;
}

bool checksums_load(FileStore *files, const char *path, Plan *plan, ChecksumsUse *use, GError **error)
{
    g_autoptr(GByteArray) text = file_load(files, path, MAX_LIST_SIZE, error);
    if (!text)
        return error_forgive(error, ERROR_NOT_FOUND);
    if (checksums_parse(bytes_of_array(text), plan, use, error))
        return true;
    g_prefix_error(error, "%s/%s: ", file_store_url(files), path);
    return false;
}

bool checksums_read(FileStore *files, const char *snapshot, Plan *plan, ChecksumsUse *use, GError **error)
{
    g_autofree char *path = g_build_filename(SNAPSHOTS_DIRECTORY, snapshot, CHECKSUMS_FILE, NULL);
    return checksums_load(files, path, plan, use, error);
}

bool checksums_read_own(FileStore *files, const char *snapshot, const Manifest *manifest, Plan *plan, bool with_times,
                        GError **error)
{
    ChecksumsUse use = {with_times};
    if (!checksums_read(files, snapshot, plan, &use, error))
        return false;
    return !use.found || use.manifest_crc == manifest->stored_crc ||
           fail(error, ERROR_CORRUPT, "The manifest of snapshot %s in %s does not match its checksum.", snapshot,
                file_store_url(files));
}
