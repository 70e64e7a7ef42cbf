#include "tabular/import/import.h"

#include "base/crc32c.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "replication/journal.h"
#include "tabular/import/mapping.h"
#include "tabular/import/rows.h"
#include "tabular/import/sorter.h"

enum { MOST_PARTS = 256, ROWS_BETWEEN_REPORTS = 1 << 16 };
/* The program needs some of the memory, and a quarter is left for the reader and for what the allocator holds on to.
 * One row, of which each step has a copy, may take a small share. */
enum { PROGRAM_MEMORY = 24 << 20, ROW_SHARE = 32, ROW_COPIES = 6, WORKER_MEMORY = 3 << 20 };

typedef struct {
    const json_t *args;
    Load *load;
    Mapping *mapping;
    Rejects *rejects;
    Runs *runs;
    Duplicates duplicates;
    size_t memory, largest_row;
    guint32 checksum; /* of the keys and cells, in the order of the file */
    char *note_path;  /* see choose_timestamp */
    bool is_rerun;
} Import;

static void import_clear(Import *import)
{
    g_clear_pointer(&import->runs, runs_free);
    g_clear_pointer(&import->rejects, rejects_free);
    g_clear_pointer(&import->mapping, mapping_free);
    g_free(import->note_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

static size_t working_memory(const Import *import)
{
    return import->memory / 4 * 3 - PROGRAM_MEMORY;
}

static void free_bound(void *bound)
{
    g_string_free(bound, TRUE);
}

/* Some of the regions' starts bound the parts of the runs. /tmp often lies in memory. */
static Runs *open_runs(const Import *import, GError **error)
{
    const json_t *regions = import->load->regions;
    g_autoptr(GPtrArray) bounds = g_ptr_array_new_with_free_func(free_bound);
    size_t step = (json_array_size(regions) + MOST_PARTS - 1) / MOST_PARTS;
    for (size_t i = step; i < json_array_size(regions); i += step)
        g_ptr_array_add(bounds, json_unescaped(json_object_get(json_array_get(regions, i), "start")));
    const char *chosen = json_text(import->args, "temp_dir");
    const char *usual = g_getenv("TMPDIR");
    g_autofree char *directory = text_expand_home(chosen ? chosen : usual && *usual ? usual : "/var/tmp");
    return runs_new(directory, bounds, error);
}

static void show_reading(const Import *import)
{
    Progress progress = {"Reading", .files_total = 1};
    records_progress(mapping_records(import->mapping), &progress.bytes_done, &progress.bytes_total);
    progress.bytes_total = MAX(progress.bytes_total, progress.bytes_done);
    import->load->session->console->progress(import->load->session->console, &progress);
}

static bool build_row(Import *import, const Record *record, GString *key, GByteArray *value, GError **problem)
{
    bool may_be_rejected = import->duplicates == DUPLICATES_ARE_BAD && json_text(import->args, "rejects");
    RowHeader header = {record->line, may_be_rejected ? record->text.len : 0};
    g_byte_array_append(g_byte_array_set_size(value, 0), (guint8 *)&header, sizeof header);
    guint start = g_byte_array_append(value, record->text.data, (guint)header.text_length)->len;
    if (!mapping_build(import->mapping, record, key, value, problem))
        return false;
    Bytes cells = {value->len - start, value->data + start};
    if (key->len + cells.len > import->memory / ROW_SHARE || header.text_length > import->memory / ROW_SHARE * 4)
        return fail(problem, ERROR_FAILED, "It is larger than %zu MiB, which is 1/%d of MEMORY.",
                    import->memory / ROW_SHARE >> 20, ROW_SHARE);
    import->checksum = crc32c_extend(crc32c_extend(import->checksum, bytes_of_buffer(key)), cells);
    import->largest_row = MAX(import->largest_row, key->len + value->len);
    return true;
}

static bool sort_rows(Import *import, GError **error)
{
    g_autoptr(Sorter) sorter = sorter_new(import->runs, working_memory(import), error);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GByteArray) value = g_byte_array_new();
    const Record *record;
    for (guint64 count = 1; !*error && (record = mapping_next(import->mapping, error)); count++) {
        g_autoptr(GError) problem = NULL;
        if (build_row(import, record, key, value, &problem))
            sorter_add(sorter, &(SortRecord){bytes_of_buffer(key), bytes_of_array(value)}, error);
        else
            rejects_add(import->rejects, record->line, record->text, problem->message, error);
        if (count % ROWS_BETWEEN_REPORTS == 0)
            show_reading(import);
    }
    import->load->session->console->progress(import->load->session->console, NULL);
    return !*error && sorter_flush(sorter, error);
}

/* Half of the memory is for what the workers write, and half for the runs that they read. */
static bool fit_to_memory(const Import *import, GError **error)
{
    Load *load = import->load;
    size_t block = 0;
    for (guint i = 0; i < load->family_count; i++)
        block = MAX(block, load->families[i].is_used ? load->families[i].style.block_size : 0);
    size_t half = working_memory(import) / 2;
    size_t affordable = half / (WORKER_MEMORY + ROW_COPIES * (import->largest_row + block));
    load->workers = (unsigned)CLAMP(affordable, 1, load->workers);
    size_t runs = half / load->workers / (RUN_BUFFER_SIZE + import->largest_row);
    return runs_reduce(import->runs, MAX(runs, 2), error);
}

/* Rows that a dead import had loaded must not get a second version. So while files are being loaded, a note keeps their
 * timestamp. It is named for the rows, and lies where dropping the table removes it. */
static bool choose_timestamp(Import *import, gint64 *timestamp, GError **error)
{
    const Load *load = import->load;
    *timestamp = json_int_or(import->args, "timestamp", g_get_real_time() / 1000);
    if (json_object_get(import->args, "timestamp")) {
        if (load_has_expired(load, *timestamp))
            session_notice(load->session,
                           "TIMESTAMP is further back than a family's TTL, so those cells have expired.");
        return true;
    }
    g_autofree char *table_path = layout_table_path(load->table);
    import->note_path = g_strdup_printf(LIVE_DIRECTORY "/%s/.hbsh-import-%08x", table_path, import->checksum);
    json_auto_t *note = journal_load(load->root->files, import->note_path, error);
    if (!note)
        return error_forgive(error, ERROR_NOT_FOUND);
    import->is_rerun = !load_has_expired(load, json_int(note, "timestamp"));
    if (import->is_rerun) {
        *timestamp = json_int(note, "timestamp");
        g_autofree char *date = text_of_java_date(*timestamp);
        session_notice(load->session, "An import of these rows was cut off. Completing it, with its timestamp: %s.",
                       date);
    }
    return true;
}

static bool load_rows(Import *import, gint64 timestamp, GError **error)
{
    Load *load = import->load;
    json_auto_t *note = json_pack("{si sI}", "format", JOURNAL_FORMAT, "timestamp", (json_int_t)timestamp);
    /* The note would bring back the directory of a table that has been dropped. */
    return load_find_regions(load, error) &&
           (!import->note_path || import->is_rerun ||
            journal_save(load->root->files, import->note_path, note, error)) &&
           load_commit(load, error);
}

static json_t *import_rows(Import *import, GError **error)
{
    Load *load = import->load;
    if (!(import->mapping = mapping_open(load, import->args, error)) || !(import->runs = open_runs(import, error)) ||
        !(import->rejects = rejects_open(load->session, import->args, mapping_records(import->mapping), error)))
        return NULL;
    SortedRows sorted = {load, import->runs, import->rejects, import->duplicates};
    RowCounts counts = {};
    if (!sort_rows(import, error) || !fit_to_memory(import, error) ||
        !choose_timestamp(import, &sorted.timestamp, error) || !load_find_regions(load, error) ||
        !rows_stage(&sorted, &counts, error) || !rejects_finish(import->rejects, error))
        return NULL;
    g_clear_pointer(&import->runs, runs_free);
    guint64 rejected = rejects_count(import->rejects);
    if (counts.rows == 0 && rejected > 0)
        return fail_null(error, ERROR_FAILED, "Every row is bad, so nothing was loaded.");
    if (!load->job)
        session_plan(load->session,
                     "Load %" G_GUINT64_FORMAT " rows with %" G_GUINT64_FORMAT
                     " cells into %s, and reject %" G_GUINT64_FORMAT ".",
                     counts.rows, counts.cells, load->table, rejected);
    else if (!load_rows(import, sorted.timestamp, error))
        return NULL;
    return json_pack("{sI sI sI sI sI}", "rows", (json_int_t)counts.rows, "cells", (json_int_t)counts.cells,
                     "duplicates", (json_int_t)counts.duplicates, "rejected", (json_int_t)rejected, "timestamp",
                     (json_int_t)sorted.timestamp);
}

static Duplicates duplicates_of(const char *choice)
{
    if (text_equal(choice, "first"))
        return DUPLICATES_KEEP_FIRST;
    return text_equal(choice, "last") ? DUPLICATES_KEEP_LAST : DUPLICATES_ARE_BAD;
}

json_t *import_run(Session *session, const json_t *args, GError **error)
{
    g_auto(Import) import = {args, load_begin(session, "import_table", args, error),
                             .duplicates = duplicates_of(json_text(args, "duplicates")),
                             .memory = (size_t)json_int_or(args, "memory", DEFAULT_IMPORT_MEMORY)};
    if (!import.load)
        return NULL;
    json_t *result = import_rows(&import, error);
    FileStore *root = import.load->root->files;
    bool is_settled = result || (!import.is_rerun && !import.load->may_have_loaded);
    result = load_end(import.load, result, error);
    /* This comes last, so that a kill at any earlier moment leaves the note. */
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) problem = NULL;
    if (is_settled && import.note_path && !session->plan && !file_remove(root, import.note_path, &problem))
        session_notice(session, "Cannot tidy up: %s", problem->message);
    return result;
}
