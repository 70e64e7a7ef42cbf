#include "replication/regions.h"

#include "base/text.h"
#include "hbase/schema.h"

static json_t *fetch_regions(Cluster *cluster, AdminOperation operation, json_t *input, GError **error)
{
    json_auto_t *result = admin_call_new(cluster, operation, input, error);
    json_t *regions = json_object_get(result, "regions");
    return regions || !result ? json_incref(regions) : fail_null(error, ERROR_FAILED, "The server gave no regions.");
}

json_t *regions_list(Cluster *cluster, const char *table, GError **error)
{
    return fetch_regions(cluster, ADMIN_LIST_REGIONS, json_pack("{ss}", "table", table), error);
}

json_t *regions_list_with_loads(Cluster *cluster, const char *table, GError **error)
{
    return fetch_regions(cluster, ADMIN_LIST_REGIONS, json_pack("{ss sb}", "table", table, "loads", true), error);
}

json_t *regions_list_files(Cluster *cluster, const char *table, GError **error)
{
    return fetch_regions(cluster, ADMIN_STORE_FILES, json_pack("{ss}", "table", table), error);
}

json_t *regions_with_replicas(const json_t *regions)
{
    json_t *all = json_array();
    json_each (region, regions) {
        json_array_append(all, region);
        json_array_extend(all, json_object_get(region, "replicas"));
    }
    return all;
}

/* A server gives 1 for anything up to 2 MiB. */
guint64 region_bytes(const json_t *region)
{
    gint64 megabytes = json_int(json_object_get(region, "load"), "storefile_size_mb");
    return megabytes > 1 ? (guint64)megabytes << 20 : 0;
}

gint64 region_megabytes(const json_t *region)
{
    const json_t *load = json_object_get(region, "load");
    return json_int(load, "storefile_size_mb") + json_int(load, "mem_store_size_mb");
}

guint64 regions_size_limit(Cluster *cluster, const json_t *schema)
{
    g_autoptr(GError) ignored = NULL;
    const char *own = schema_setting(schema, "MAX_FILESIZE");
    own = own ? own : schema_setting(schema, "hbase.hregion.max.filesize");
    return own ? g_ascii_strtoull(own, NULL, 10)
               : (guint64)json_int(cluster_identity(cluster, &ignored), "max_filesize");
}

const json_t *regions_find(const json_t *regions, Bytes key)
{
    size_t low = 0;
    for (size_t high = json_array_size(regions); high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        g_autoptr(GString) start = json_unescaped(json_object_get(json_array_get(regions, middle), "start"));
        *(bytes_compare(bytes_of_buffer(start), key) <= 0 ? &low : &high) = middle;
    }
    return json_array_get(regions, low);
}

json_t *regions_in_transition(Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *all = fetch_regions(cluster, ADMIN_TRANSITIONS, NULL, error);
    json_t *own = all ? json_object() : NULL;
    json_each (region, all) {
        if (text_equal(json_text(region, "table"), table))
            json_object_set(own, json_text(region, "name"), region);
    }
    return own;
}

json_t *regions_fetch_loads(Cluster *cluster, const json_t *servers, GError **error)
{
    json_auto_t *reply = admin_call_new(cluster, ADMIN_SERVER_LOADS, json_pack("{sO*}", "servers", servers), error);
    json_t *loads = json_object_get(reply, "servers");
    return loads || !reply ? json_incref(loads) : fail_null(error, ERROR_FAILED, "The server gave no loads.");
}

char *region_encoded_name(const char *name)
{
    size_t length = strlen(name);
    return length > ENCODED_NAME_LENGTH && name[length - 1] == '.'
               ? g_strndup(name + length - 1 - ENCODED_NAME_LENGTH, ENCODED_NAME_LENGTH)
               : g_strdup(name);
}

json_t *tables_matching(Cluster *cluster, const char *pattern, GError **error)
{
    g_autoptr(GRegex) regex = text_compile_pattern(pattern, error);
    json_auto_t *reply = regex ? admin_call(cluster, ADMIN_LIST_TABLES, NULL, error) : NULL;
    json_t *tables = reply ? json_array() : NULL;
    json_each (table, json_object_get(reply, "tables")) {
        if (json_is_string(table) && g_regex_match(regex, json_string_value(table), 0, NULL))
            json_array_append(tables, table);
    }
    return tables;
}

const char *server_host(const char *server)
{
    g_autofree char *host = server ? g_ascii_strdown(server, (gssize)strcspn(server, ",")) : NULL;
    return g_intern_string(host);
}

bool table_allow_writes(Cluster *cluster, const char *table, bool allow, GError **error)
{
    json_auto_t *schema = admin_table_schema(cluster, table, error);
    if (!schema || schema_setting_is(schema, "READONLY", "true") != allow)
        return schema != NULL;
    if (allow)
        json_object_del(json_object_get(schema, "attributes"), "READONLY");
    else
        json_object_set_new(json_object_get(schema, "attributes"), "READONLY", json_string("true"));
    return admin_do(cluster, ADMIN_MODIFY_TABLE, json_pack("{ss sO}", "table", table, "schema", schema), error);
}
