#include "replication/origin.h"

#include "base/text.h"
#include "replication/journal.h"
#include "replication/regions.h"

/* About what an HFile with no cells takes. Left in, it would make a compaction of small files look like a loss. */
enum { HFILE_OVERHEAD = 5120 };

static char *note_path(const char *table)
{
    g_autofree char *table_path = layout_table_path(table);
    return g_build_filename(LIVE_DIRECTORY, table_path, ".hbsh-origin", NULL);
}

json_t *origin_read(const Location *target, const char *table, GError **error)
{
    g_autofree char *path = note_path(table);
    json_t *note = journal_load(target->files, path, error);
    return error_forgive(error, ERROR_NOT_FOUND) || error_forgive(error, ERROR_CORRUPT) ? json_object() : note;
}

bool origin_matches(const json_t *note, const Origin *origin)
{
    return text_equal(json_text(note, "cluster_id"), origin->cluster_id) &&
           text_equal(json_text(note, "table"), origin->table);
}

static json_int_t data_bytes(const Plan *plan)
{
    guint64 bytes = 0;
    for (guint i = 0; i < plan->files->len; i++)
        bytes += MAX(((PlanFile *)plan->files->pdata[i])->size, HFILE_OVERHEAD) - HFILE_OVERHEAD;
    return (json_int_t)bytes;
}

bool origin_write(const Location *target, const char *table, const Origin *origin, const Plan *plan, GError **error)
{
    g_autofree char *path = note_path(table);
    json_auto_t *note =
        json_pack("{si ss ss sI sI}", "format", JOURNAL_FORMAT, "cluster_id", origin->cluster_id, "table",
                  origin->table, "files", (json_int_t)plan->files->len, "data_bytes", data_bytes(plan));
    return journal_save(target->files, path, note, error);
}

bool origin_would_shrink(const json_t *note, const json_t *regions, const Plan *plan)
{
    gint64 live = 0;
    json_each (region, regions)
        live += (gint64)region_bytes(region);
    return (plan->files->len == 0 && json_int(note, "files") > 0) ||
           data_bytes(plan) < MAX(json_int(note, "data_bytes"), live) / 2;
}
