/* Each task merges one part of the keys for one family, and so writes one file at a time. */
#include "tabular/import/rows.h"

#include "hbase/cells.h"
#include "tabular/import/cutter.h"
#include "tabular/import/mapping.h"

typedef struct {
    Bytes key, text, cells;
    guint64 line;
} Row;

typedef struct {
    const SortedRows *sorted;
    GPtrArray *families; /* those that are used. The first one's tasks count the rows, and reject them. */
    guint64 *rejected;   /* for each part, so that a task that is repeated rejects no row twice */
    RowCounts *counts;
} Staging;

typedef struct {
    const Staging *staging;
    size_t part;
    const Family *family;
    Cutter *cutter;
    GByteArray *held, *cell_key;
    Row row; /* within `held`: the best so far for its key */
    RowCounts counts;
    guint64 rejected;
} Task;

static Row row_of(SortRecord record)
{
    RowHeader header;
    memcpy(&header, record.value.data, sizeof header);
    Bytes text = {header.text_length, record.value.data + sizeof header};
    return (Row){record.key, text, {record.value.len - sizeof header - text.len, text.data + text.len}, header.line};
}

static void hold(Task *task, const SortRecord *record)
{
    g_byte_array_set_size(task->held, (guint)(sizeof(SortHeader) + record->key.len + record->value.len));
    sort_record_store(task->held->data, record);
    task->row = row_of(sort_record_at(task->held->data));
}

static bool write_row(Task *task, GError **error)
{
    Pb__Cell cell = {.row = task->row.key,
                     .family = bytes_of_buffer(task->family->bytes),
                     .timestamp = (guint64)task->staging->sorted->timestamp,
                     .cell_type = PB__CELL_TYPE__PUT};
    task->counts.rows += task->row.key.len > 0;
    for (Bytes rest = task->row.cells; rest.len > 0;) {
        MappedCell mapped = mapping_take_cell(&rest);
        if (mapped.family != task->family->index)
            continue;
        cell.qualifier = mapped.qualifier;
        cells_make_key(task->cell_key, &cell);
        task->counts.cells++;
        if (!cutter_add(task->cutter, &(HFileCell){bytes_of_array(task->cell_key), mapped.value}, error))
            return false;
    }
    return true;
}

static bool leads(const Task *task)
{
    return task->family == task->staging->families->pdata[0];
}

static bool reject_duplicate(Task *task, const Row *row, GError **error)
{
    guint64 *already = &task->staging->rejected[task->part];
    if (!leads(task) || ++task->rejected <= *already)
        return true;
    ++*already;
    g_autofree char *key = bytes_escape(row->key);
    g_autofree char *problem =
        g_strdup_printf("Line %" G_GUINT64_FORMAT " has the same key, '%.200s', and other values. "
                        "DUPLICATES => 'first' or 'last' keeps one of them.",
                        task->row.line, key);
    return rejects_add(task->staging->sorted->rejects, row->line, row->text, problem, error);
}

static bool take_record(Task *task, const SortRecord *record, GError **error)
{
    Duplicates duplicates = task->staging->sorted->duplicates;
    if (bytes_compare(record->key, task->row.key) != 0) {
        bool written = write_row(task, error);
        hold(task, record);
        return written;
    }
    Row row = row_of(*record);
    if (duplicates == DUPLICATES_ARE_BAD && bytes_compare(row.cells, task->row.cells) != 0)
        return reject_duplicate(task, &row, error);
    if (duplicates == DUPLICATES_KEEP_LAST)
        hold(task, record);
    task->counts.duplicates++;
    return true;
}

static bool stage_part(void *context, size_t index, GError **error)
{
    const Staging *staging = context;
    Load *load = staging->sorted->load;
    size_t part = index / staging->families->len;
    const Family *family = staging->families->pdata[index % staging->families->len];
    g_autoptr(Cutter) cutter = cutter_new(load, family, false);
    g_autoptr(GByteArray) held = g_byte_array_new();
    g_autoptr(GByteArray) cell_key = g_byte_array_new();
    g_autoptr(Merge) merge = merge_open(staging->sorted->runs, part, error);
    Task task = {staging, part, family, cutter, held, cell_key};
    for (SortRecord record; merge && merge_next(merge, &record, error) && take_record(&task, &record, error);)
        continue;
    if (*error || !write_row(&task, error) || !cutter_finish(cutter, error))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&load->lock);
    staging->counts->cells += task.counts.cells;
    staging->counts->rows += leads(&task) ? task.counts.rows : 0;
    staging->counts->duplicates += leads(&task) ? task.counts.duplicates : 0;
    return true;
}

bool rows_stage(const SortedRows *sorted, RowCounts *counts, GError **error)
{
    Load *load = sorted->load;
    g_autoptr(GPtrArray) families = g_ptr_array_new();
    for (guint i = 0; i < load->family_count; i++) {
        if (load->families[i].is_used)
            g_ptr_array_add(families, &load->families[i]);
    }
    size_t parts = runs_count_parts(sorted->runs);
    g_autofree guint64 *rejected = g_new0(guint64, parts);
    Staging staging = {sorted, families, rejected, counts};
    return load_run_tasks(load, &(LoadTasks){"Writing", parts * families->len, stage_part, &staging}, error);
}
