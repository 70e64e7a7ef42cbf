#include "replication/shards/order.h"

#include "base/text.h"
#include "files/hdfs/delegation.h"
#include "replication/journal.h"

#define KIND "hbsh-plan"

enum { MAX_ORDER_SIZE = 1 << 20, KEY_PARTS = 5 };

static json_t *describe_end(const Location *location)
{
    return json_pack("{ss so}", "name", location->name, "files", delegation_describe(location->files));
}

json_t *order_new(const Export *export, const Job *job, const Run *run, unsigned shards, unsigned used)
{
    return json_pack("{ss si ss ss ss si si si sb so so}", "kind", KIND, "format", SHARDS_FORMAT, "job", job_id(job),
                     "table", run->table, "run", run->id, "shards", shards, "used", used, "workers", export->workers,
                     "deep", export->deep, "from", describe_end(export->from), "to", describe_end(export->to));
}

static bool check_format(const json_t *document, const char *what, GError **error)
{
    return json_int(document, "format") <= SHARDS_FORMAT ||
           fail(error, ERROR_FAILED, "The %s was written by a newer hbsh. Upgrade this one.", what);
}

static bool is_whole(const json_t *order)
{
    g_autoptr(GError) ignored = NULL;
    const char *job;
    const char *table;
    const char *run;
    const char *name;
    int shards;
    int workers;
    return json_unpack((json_t *)order, "{ss ss ss si si s{ss} s{ss}}", "job", &job, "table", &table, "run", &run,
                       "shards", &shards, "workers", &workers, "from", "name", &name, "to", "name", &name) == 0 &&
           journal_check_id(run, &ignored) && name_check_table(table, &ignored) && workers >= 1 &&
           workers <= MAX_WORKERS;
}

json_t *order_load(const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, "plan", MAX_ORDER_SIZE, error);
    if (!text)
        return NULL;
    json_auto_t *order = json_loads(text, 0, NULL);
    bool is_ours = text_equal(json_text(order, "kind"), KIND);
    if (is_ours && !check_format(order, "plan", error))
        return NULL;
    return is_ours && is_whole(order) ? json_incref(order)
                                      : fail_null(error, ERROR_USAGE, "%s is not a plan from plan_export.", path);
}

bool order_check_replaceable(const char *path, GError **error)
{
    json_auto_t *old = g_file_test(path, G_FILE_TEST_EXISTS) ? order_load(path, error) : NULL;
    if (*error)
        error_append(error, "Choose another name for the new one.");
    return !*error;
}

bool order_save(const char *path, const json_t *order, GError **error)
{
    g_autofree char *text = json_dumps(order, JSON_INDENT(1));
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents(path, text, -1, &problem) ||
           fail(error, ERROR_FAILED, "Cannot write the plan: %s.", problem->message);
}

char *order_format_list(const GPtrArray *files, guint64 bytes_per_second)
{
    json_t *items = json_array();
    for (guint i = 0; i < files->len; i++) {
        const PlanFile *file = files->pdata[i];
        json_array_append_new(items, json_pack("{so sI so* ss*}", "key", json_escaped(bytes_of_string(file->key)),
                                               "size", (json_int_t)file->size, "crc",
                                               file->has_crc ? json_integer(file->crc) : NULL, "host", file->host));
    }
    json_auto_t *list = json_pack("{si sI so}", "format", SHARDS_FORMAT, "bytes_per_second",
                                  (json_int_t)bytes_per_second, "files", items);
    return json_dumps(list, JSON_COMPACT);
}

/* A key becomes a path at the source, and the list comes from the target. */
static bool is_key(const GString *key)
{
    g_auto(GStrv) parts = g_strsplit(key->str, "/", -1);
    return strlen(key->str) == key->len && g_strv_length(parts) == KEY_PARTS &&
           !g_strv_contains((const char *const *)parts, "..") && !g_strv_contains((const char *const *)parts, "");
}

static bool add_file(Plan *plan, const json_t *item)
{
    const json_t *printed = json_object_get(item, "key");
    g_autoptr(GString) key = json_is_escaped(printed) ? json_unescaped(printed) : NULL;
    if (!key || !is_key(key) || json_int_or(item, "size", -1) < 0)
        return false;
    PlanFile *file = plan_add(plan, key->str);
    file->has_size = true;
    file->size = (guint64)json_int(item, "size");
    file->has_crc = json_object_get(item, "crc") != NULL;
    file->crc = (guint32)json_int(item, "crc");
    file->host = json_text(item, "host");
    return true;
}

json_t *order_parse_list(Bytes text, Export *export, GError **error)
{
    json_auto_t *list = text.len ? json_loadb((char *)text.data, text.len, 0, NULL) : NULL;
    if (!check_format(list, "shard's list", error))
        return NULL;
    const json_t *files = json_object_get(list, "files");
    bool is_good = json_is_array(files) && json_int(list, "bytes_per_second") >= 0;
    json_each (item, files)
        is_good = is_good && add_file(export->plan, item);
    export->bytes_per_second = (guint64)json_int(list, "bytes_per_second");
    return is_good ? json_incref(list) : fail_null(error, ERROR_CORRUPT, "The shard's list is damaged.");
}
