#include "replication/journal.h"

#include "base/text.h"
#include "replication/location.h"

#define JOBS OWN_DIRECTORY "/jobs"
#define HISTORY OWN_DIRECTORY "/history"
#define DRAFT ".new"

enum { MAX_RECORD_SIZE = 1 << 20, MAX_ID_LENGTH = 64, HISTORY_LENGTH = 200 };

char *journal_new_id(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    return g_strdup_printf("%s-%03d%04x", time, g_date_time_get_microsecond(now) / 1000, g_random_int() & 0xFFFF);
}

bool journal_check_id(const char *id, GError **error)
{
    size_t length = strspn(id, "0123456789abcdef-");
    return (length > 0 && length <= MAX_ID_LENGTH && !id[length]) ||
           fail(error, ERROR_USAGE, "'%.100s' is not the id of a job. List them with jobs.", id);
}

static json_t *load_file(FileStore *files, const char *path, GError **error)
{
    g_autoptr(GByteArray) bytes = file_load(files, path, MAX_RECORD_SIZE, error);
    if (!bytes)
        return NULL;
    json_auto_t *document = bytes->len ? json_loadb((char *)bytes->data, bytes->len, 0, NULL) : NULL;
    if (json_int(document, "format") < 1)
        return fail_null(error, ERROR_CORRUPT, "%s/%s is damaged.", file_store_url(files), path);
    if (json_int(document, "format") > JOURNAL_FORMAT)
        return fail_null(error, ERROR_FAILED, "%s/%s was written by a newer hbsh. Upgrade this one.",
                         file_store_url(files), path);
    return json_incref(document);
}

/* Where a rename cannot replace a file in one step, for a moment there is only the finished draft. */
json_t *journal_load(FileStore *files, const char *path, GError **error)
{
    json_t *document = load_file(files, path, error);
    if (!error_is(*error, ERROR_NOT_FOUND))
        return document;
    g_autoptr(GError) ignored = NULL;
    g_autofree char *draft = g_strconcat(path, DRAFT, NULL);
    document = load_file(files, draft, &ignored);
    if (document)
        g_clear_error(error);
    return document;
}

bool journal_save(FileStore *files, const char *path, const json_t *document, GError **error)
{
    g_autofree char *draft = g_strconcat(path, DRAFT, NULL);
    g_autofree char *text = json_dumps(document, JSON_INDENT(1));
    if (file_store_can(files, FILE_IS_FLAT))
        return file_save(files, path, bytes_of_string(text), error);
    Retry retry = retry_within(file_store_timeout(files));
    while (!file_save(files, draft, bytes_of_string(text), error) ||
           !file_rename(files, draft, path, FILE_REPLACE, error)) {
        if (!retry_again(&retry, error))
            return false;
    }
    return true;
}

static char *path_of(const char *directory, const char *id)
{
    return g_strdup_printf("%s/%s.json", directory, id);
}

bool journal_write(FileStore *files, const json_t *record, GError **error)
{
    g_autofree char *path = path_of(JOBS, json_text(record, "id"));
    return journal_save(files, path, record, error);
}

bool journal_retire(FileStore *files, const json_t *record, GError **error)
{
    g_autofree char *open = path_of(JOBS, json_text(record, "id"));
    g_autofree char *ended = path_of(HISTORY, json_text(record, "id"));
    if (!journal_save(files, ended, record, error) || !file_remove(files, open, error))
        return false;
    g_autoptr(GPtrArray) entries = file_list(files, HISTORY, error);
    for (guint i = 0; entries && i + HISTORY_LENGTH < entries->len; i++) {
        g_autofree char *old = g_build_filename(HISTORY, ((FileEntry *)entries->pdata[i])->name, NULL);
        if (!file_remove(files, old, error))
            return false;
    }
    return entries != NULL;
}

static json_t *read_record(FileStore *files, const char *directory, const char *id, GError **error)
{
    g_autofree char *path = path_of(directory, id);
    json_auto_t *record = journal_load(files, path, error);
    if (record &&
        !(text_equal(json_text(record, "id"), id) && json_text(record, "command") && json_text(record, "table") &&
          json_is_array(json_object_get(record, "undo")) && json_is_array(json_object_get(record, "leftovers"))))
        return fail_null(error, ERROR_CORRUPT, "%s/%s is damaged.", file_store_url(files), path);
    return json_incref(record);
}

json_t *journal_read(FileStore *files, const char *id, GError **error)
{
    return read_record(files, JOBS, id, error);
}

json_t *journal_read_ended(FileStore *files, const char *id, GError **error)
{
    return read_record(files, HISTORY, id, error);
}

static json_t *list_records(FileStore *files, const char *directory, size_t most, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(files, directory, error);
    if (!entries)
        return NULL;
    json_auto_t *records = json_array();
    for (size_t i = entries->len - MIN(most, entries->len); i < entries->len; i++) {
        const char *name = ((FileEntry *)entries->pdata[i])->name;
        g_autofree char *id = g_strndup(name, strcspn(name, "."));
        g_autoptr(GError) foreign = NULL;
        if (!journal_check_id(id, &foreign) || json_find(records, "id", id))
            continue;
        json_t *record = read_record(files, directory, id, error);
        if (error_forgive(error, ERROR_CORRUPT))
            record = json_pack("{ss ss}", "id", id, "state", "damaged");
        if (!record && !error_forgive(error, ERROR_NOT_FOUND))
            return NULL;
        json_array_append_new(records, record);
    }
    return json_incref(records);
}

json_t *journal_list(FileStore *files, GError **error)
{
    return list_records(files, JOBS, G_MAXSIZE, error);
}

json_t *journal_list_ended(FileStore *files, size_t most, GError **error)
{
    return list_records(files, HISTORY, most, error);
}
