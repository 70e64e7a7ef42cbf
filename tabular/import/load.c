#include "tabular/import/load.h"

#include "admin/loading.h"
#include "base/parallel.h"
#include "base/text.h"
#include "hbase/schema.h"
#include "replication/peers/peers.h"
#include "replication/staging.h"

enum { DEFAULT_BLOCK_SIZE = 64 << 10, DEFAULT_INDEX_BLOCK_SIZE = 128 << 10, LARGEST_BLOCK_SIZE = 16 << 20 };

StagedFile *staged_file_new(const Family *family, Bytes first_row)
{
    StagedFile *file = g_new(StagedFile, 1);
    *file =
        (StagedFile){NULL, family, g_string_new_len((char *)first_row.data, (gssize)first_row.len), g_string_new(NULL)};
    return file;
}

void staged_file_free(StagedFile *file)
{
    g_string_free(file->first_row, TRUE);
    g_string_free(file->last_row, TRUE);
    g_free(file->name);
    g_free(file);
}

static void load_free(Load *load)
{
    for (guint i = 0; i < load->family_count; i++)
        g_string_free(load->families[i].bytes, TRUE);
    g_free(load->families);
    json_decref(load->regions);
    g_ptr_array_unref(load->staged);
    g_mutex_clear(&load->lock);
    json_decref(load->settings);
    json_decref(load->schema);
    g_free(load);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Load, load_free)

static gint64 number_setting(const json_t *holder, const char *key, gint64 fallback)
{
    const char *text = schema_setting(holder, key);
    gint64 number = text ? g_ascii_strtoll(text, NULL, 10) : 0;
    return number > 0 ? number : fallback;
}

static Codec codec_of(const json_t *family)
{
    for (Codec codec = 0; codec < CODEC_COUNT; codec++) {
        if (schema_setting_is(family, "COMPRESSION", codec_name(codec)))
            return codec;
    }
    return CODEC_NONE;
}

static HFileStyle style_of(const Load *load, const json_t *family)
{
    const char *index_key = "hfile.index.block.max.size";
    gint64 index_size =
        number_setting(family, index_key, number_setting(load->schema, index_key, DEFAULT_INDEX_BLOCK_SIZE));
    gint64 block_size = number_setting(family, "BLOCKSIZE", DEFAULT_BLOCK_SIZE);
    Codec codec = codec_of(family);
    return (HFileStyle){{codec_is_supported(codec) ? codec : CODEC_NONE, json_flag(load->settings, "frames_zstd")},
                        (size_t)MIN(block_size, LARGEST_BLOCK_SIZE),
                        (size_t)MIN(index_size, LARGEST_BLOCK_SIZE),
                        !schema_setting_is(family, "BLOOMFILTER", "NONE")};
}

static bool inspect_table(Load *load, GError **error)
{
    Cluster *cluster = load->session->cluster;
    if (g_str_has_prefix(load->table, "hbase:"))
        return fail(error, ERROR_USAGE, "Table %s is HBase's own, so nothing is loaded into it.", load->table);
    if (!(load->schema = admin_table_schema(cluster, load->table, error)) ||
        !(load->settings = admin_call(cluster, ADMIN_LOAD_SETTINGS, NULL, error)))
        return false;
    if (schema_setting_is(load->schema, "READONLY", "true"))
        return fail(error, ERROR_FAILED, "Table %s is read-only.", load->table);
    const json_t *families = json_object_get(load->schema, "families");
    load->families = g_new(Family, json_array_size(families));
    json_each (family, families) {
        const json_t *name = json_object_get(family, "name");
        load->families[load->family_count] =
            (Family){family, json_string_value(name), json_unescaped(name), load->family_count, style_of(load, family)};
        load->family_count++;
    }
    return load_find_regions(load, error);
}

/* What a dead load had staged is of no use, so a failed one is not kept for resume_job either. */
static bool begin_job(Load *load, const char *command, const json_t *args, GError **error)
{
    json_auto_t *recorded = json_pack("{ss ss}", "table", load->table, "from", json_text(args, "from"));
    JobStart start = {command, recorded, load->session->cluster, load->root, load->table};
    if (!location_adopt(load->root, &(FileAttributes){}, 0700, error) ||
        !(load->job = job_begin(load->session, &start, error)))
        return false;
    load->job->worth_resuming = false;
    job_add_leftover(load->job, undo_remove_staging(load->table));
    if (job_step(load->job, "stage", NULL, error) && staging_remove(load->root, load->table, error))
        return true;
    return job_end(load->job, NULL, error);
}

Load *load_begin(Session *session, const char *command, const json_t *args, GError **error)
{
    g_autoptr(Load) load = g_new(Load, 1);
    *load = (Load){session, name_normal_table(json_text(args, "table")),
                   (unsigned)json_int_or(args, "workers", DEFAULT_LOAD_WORKERS),
                   .staged = g_ptr_array_new_with_free_func((GDestroyNotify)staged_file_free)};
    g_mutex_init(&load->lock);
    if (!inspect_table(load, error) || !(load->root = location_of_cluster(session, session->cluster, error)) ||
        (!session->plan && !begin_job(load, command, args, error)))
        return NULL;
    return g_steal_pointer(&load);
}

json_t *load_end(Load *load, json_t *result, GError **error)
{
    g_autoptr(Load) owned = load;
    if (result)
        json_object_update_new(result,
                               json_pack("{ss sI sI}", "table", load->table, "files", (json_int_t)load->files_loaded,
                                         "bytes", (json_int_t)load->bytes_loaded));
    else if (load->may_have_loaded)
        error_append(error, "Some regions may have their new rows. The same command again completes the table.");
    return load->job ? job_end(load->job, result, error) : result;
}

static bool warn_of_peers(const Load *load, const Family *family, GError **error)
{
    if (json_flag(load->settings, "replicates") || number_setting(family->schema, SCOPE_SETTING, 0) == 0)
        return true;
    json_auto_t *reply =
        admin_call_new(load->session->cluster, ADMIN_LIST_PEERS, json_pack("{ss}", "table", load->table), error);
    /* One who may load a table need not be allowed to list the peers. */
    if (json_array_size(json_object_get(reply, "peers")) > 0 || error_forgive(error, ERROR_DENIED))
        session_notice(load->session,
                       "Family %s is replicated, but peers get no loaded files unless "
                       "hbase.replication.bulkload.enabled is set. Load them there too.",
                       family->name);
    return !*error;
}

static Family *find_family(const Load *load, Bytes name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < load->family_count; i++) {
        if (bytes_compare(name, bytes_of_buffer(load->families[i].bytes)) == 0)
            return &load->families[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", load->families[i].name);
    }
    g_autofree char *printed = bytes_escape(name);
    return fail_null(error, ERROR_USAGE, "Table %s has no column family '%.100s', but only %.300s.", load->table,
                     printed, names->str);
}

const Family *load_use_family(Load *load, Bytes name, GError **error)
{
    Family *family = find_family(load, name, error);
    if (!family || family->is_used)
        return family;
    if (schema_setting(family->schema, "ENCRYPTION"))
        return fail_null(error, ERROR_FAILED, "Family %s is encrypted, and hbsh would write its files in the clear.",
                         family->name);
    if (codec_of(family->schema) != family->style.packing.codec)
        session_notice(load->session, "hbsh cannot write %s, so family %s's new files stay plain until a compaction.",
                       codec_name(codec_of(family->schema)), family->name);
    family->is_used = true;
    return warn_of_peers(load, family, error) ? family : NULL;
}

bool load_has_expired(const Load *load, gint64 timestamp)
{
    gint64 age = (g_get_real_time() / 1000 - timestamp) / 1000;
    for (guint i = 0; i < load->family_count; i++) {
        gint64 ttl = number_setting(load->families[i].schema, "TTL", G_MAXINT32);
        if (load->families[i].is_used && ttl < G_MAXINT32 && age >= ttl)
            return true;
    }
    return false;
}

/* In the middle of a split the list may be out of step. The region's server has the last word. */
bool load_find_regions(Load *load, GError **error)
{
    Cluster *cluster = load->session->cluster;
    const char *state = admin_table_state(cluster, load->table, error);
    if (state && g_str_has_prefix(state, "DISABL"))
        return fail(error, ERROR_DISABLED, "Table %s is disabled!", load->table);
    json_t *regions = state ? regions_list(cluster, load->table, error) : NULL;
    if (!regions)
        return false;
    json_decref(load->regions);
    load->regions = regions;
    return json_array_size(regions) > 0 || fail(error, ERROR_BUSY, "Table %s has no regions.", load->table);
}

bool load_is_one_region(const Load *load, Bytes first, Bytes last)
{
    return regions_find(load->regions, first) == regions_find(load->regions, last);
}

FileWriter *load_create_file(Load *load, StagedFile *file, GError **error)
{
    file->name = g_strdup_printf("%s-%u", job_id(load->job), (guint)g_atomic_int_add(&load->names, 1));
    g_autofree char *path = loading_path(load->table, file->name);
    FileWriter *writer = file_create(load->root->files, path, error);
    const json_t *region = regions_find(load->regions, bytes_of_buffer(file->first_row));
    if (writer)
        file_prefer_host(writer, server_host(json_text(region, "server")));
    return writer;
}

typedef struct {
    const Load *load;
    const LoadTasks *tasks;
    int done;
} Running;

static bool run_task(void *context, size_t index, GError **error)
{
    Running *running = context;
    bool done = running->tasks->task(running->tasks->context, index, error);
    g_atomic_int_add(&running->done, done);
    return done;
}

static void show_progress(void *context)
{
    Running *running = context;
    Console *console = running->load->session->console;
    console->progress(console,
                      &(Progress){running->tasks->label, .files_done = (size_t)g_atomic_int_get(&running->done),
                                  running->tasks->count, "parts"});
}

bool load_run_tasks(Load *load, const LoadTasks *tasks, GError **error)
{
    Running running = {load, tasks};
    Parallel work = {tasks->count,  load->workers, run_task,
                     show_progress, &running,      file_store_timeout(load->root->files)};
    bool done = parallel_run(&work, error);
    load->session->console->progress(load->session->console, NULL);
    return done;
}
