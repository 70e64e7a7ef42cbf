/* Operations that describe regions, from hbase:meta and straight from their servers. */
#include "admin/find.h"
#include "admin/handlers.h"
#include "admin/region_loads.h"
#include "base/text.h"
#include "hbase/regions.pb-c.h"
#include "hbase/sweep.h"

static json_t *replica_to_json(const Region *region)
{
    g_autofree char *server = region->server.port ? region_server_name(region) : NULL;
    return json_pack("{so ss so so sI}", "name", json_escaped(bytes_of_buffer(region->name)), "encoded",
                     region->encoded, "server", json_valid_string(server), "state", json_valid_string(region->state),
                     "sequence", (json_int_t)region->sequence);
}

static json_t *region_to_json(const Region *region)
{
    json_t *replicas = region->replicas ? json_array() : NULL;
    for (guint i = 0; replicas && i < region->replicas->len; i++)
        json_array_append_new(replicas, replica_to_json(region->replicas->pdata[i]));
    json_t *result = replica_to_json(region);
    json_object_update_new(result, json_pack("{sI so so so*}", "id", (json_int_t)region->info->region_id, "start",
                                             json_escaped(region->info->start_key), "end",
                                             json_escaped(region->info->end_key), "replicas", replicas));
    return result;
}

json_t *handle_list_regions(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autoptr(GString) row = json_object_get(input, "row") ? json_unescaped(json_object_get(input, "row")) : NULL;
    g_autoptr(GPtrArray) regions =
        row ? meta_list_nearest(hbase, table, bytes_of_buffer(row), error) : meta_list_regions(hbase, table, error);
    if (!regions || (regions->len == 0 && !meta_require_serving(hbase, table, error)))
        return NULL;
    json_auto_t *loads = json_object();
    g_auto(LoadSurvey) survey = load_survey_new(hbase, table);
    json_t *list = json_array();
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        if (json_flag(input, "loads") && region->server.port)
            load_survey_ask(&survey, &region->server, loads);
        json_array_append_new(list, region_to_json(region));
    }
    load_survey_collect(&survey);
    json_each (item, list)
        json_object_set(item, "load", json_object_get(loads, json_text(item, "name")));
    return json_pack("{so}", "regions", list);
}

json_t *handle_find_region(HBase *hbase, const json_t *input, GError **error)
{
    region_auto Region *region = find_region(hbase, input, error);
    if (!region)
        return NULL;
    json_t *result = region_to_json(region);
    json_object_set_new(result, "table", message_to_json(region->info->table_name));
    json_object_set_new(result, "replica", json_integer(region->info->replica_id));
    return result;
}

typedef struct {
    const char *only;
    json_t *by_region;
} Listing;

static bool is_listed(void *context, const Region *region)
{
    const char *only = ((Listing *)context)->only;
    return !only || text_equal(only, region->encoded);
}

/* Each is given as FAMILY/NAME. */
static void add_files(void *context, const Region *region, const void *message)
{
    const Pb__GetStoreFileResponse *reply = message;
    json_t *names = json_array();
    for (size_t i = 0; i < reply->n_store_file; i++) {
        const char *path = reply->store_file[i];
        const char *name = strrchr(path, '/');
        const char *family = name ? g_strrstr_len(path, name - path, "/") : NULL;
        json_array_append_new(names, json_valid_string(family ? family + 1 : path));
    }
    json_object_set_new(((Listing *)context)->by_region, region->encoded, names);
}

json_t *handle_store_files(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *by_region = json_object();
    g_autoptr(GString) row = json_object_get(input, "row") ? json_unescaped(json_object_get(input, "row")) : NULL;
    Pb__GetStoreFileRequest request = PB__GET_STORE_FILE_REQUEST__INIT;
    Sweep sweep = {
        .table = json_text(input, "table"),
        .call = {"GetStoreFile", &request, &pb__get_store_file_response__descriptor},
        .specifier = &request.region,
        .visit = add_files,
        .wanted = is_listed,
        .context = &(Listing){json_text(input, "region"), by_region},
        .timeout_seconds = hbase->timeout_seconds,
        .row = row,
    };
    return sweep_regions(hbase, &sweep, error) ? json_pack("{sO}", "regions", by_region) : NULL;
}
