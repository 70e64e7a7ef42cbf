#include "tabular/keys/reading.h"

#include "base/interrupt.h"

enum { MOST_KEY_BYTES = 256 << 20 };

KeyDesign *reading_bind_key(Records *records, const json_t *typed, GError **error)
{
    if (!typed && !records_find_key(records, &(size_t){}))
        return fail_null(error, ERROR_USAGE, "The option KEY is missing.");
    json_auto_t *of_dump = json_string(KEY_COLUMN);
    g_autoptr(KeyDesign) key = key_parse(typed ? typed : of_dump, error);
    for (size_t i = 0; key && i < key->count; i++) {
        if (!records_find_column(records, bytes_of_string(key->fields[i].name), &key->fields[i].column, error))
            return NULL;
    }
    return g_steal_pointer(&key);
}

typedef struct {
    Records *records;
    const KeyDesign *key;
    GString *built;
    BadRows bad;
} KeyReader;

static void key_reader_clear(KeyReader *reader)
{
    g_string_free(reader->built, TRUE);
    g_free(reader->bad.problem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyReader, key_reader_clear)

/* The next record that gives a key, which is left in `built`. NULL with no error is the end. */
static const Record *next_key(KeyReader *reader, GError **error)
{
    for (const Record *record; interrupt_check(error) && (record = records_next(reader->records, error));) {
        g_autoptr(GError) problem = NULL;
        if (!record->problem && key_build(reader->key, record->fields, reader->built, &problem))
            return record;
        if (reader->bad.count++ == 0)
            reader->bad = (BadRows){1, record->line, g_strdup(problem ? problem->message : record->problem)};
    }
    return NULL;
}

static bool check_some(const KeyReader *reader, const KeySample *sample, GError **error)
{
    if (*error || sample->keys->len > 0)
        return !*error;
    if (reader->bad.count == 0)
        return fail(error, ERROR_FAILED, "There are no rows in %s.", records_name(reader->records));
    records_reject(reader->records, reader->bad.line, reader->bad.problem, error);
    error_append(error, "No row gives a key.");
    return false;
}

bool reading_gather(const Session *session, Records *records, const KeyDesign *key, KeySample *sample, GError **error)
{
    g_auto(KeyReader) reader = {records, key, g_string_new(NULL)};
    while (next_key(&reader, error))
        sample_offer(sample, bytes_of_buffer(reader.built));
    if (!check_some(&reader, sample, error))
        return false;
    g_autofree char *complaint = trial_describe_bad_rows(&reader.bad);
    if (complaint)
        session_notice(session, "%s", complaint);
    return true;
}

bool reading_try(Records *records, size_t limit, Trial *trial, GError **error)
{
    g_auto(KeyReader) reader = {records, trial->key, g_string_new(NULL)};
    const Record *record;
    while ((record = next_key(&reader, error)) && trial->sample.keys->len < limit && trial->key_bytes < MOST_KEY_BYTES)
        trial_add(trial, bytes_of_buffer(reader.built), record->fields, (gint64)record->line);
    trial->is_whole = !record;
    trial->bad = reader.bad;
    trial->bad.problem = g_strdup(reader.bad.problem);
    return check_some(&reader, &trial->sample, error);
}
