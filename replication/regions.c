#include "replication/regions.h"

#include "admin/fetch.h"
#include "base/text.h"
#include "hbase/hfile_search.h"
#include "hbase/layout.h"
#include "hbase/schema.h"

json_t *regions_list(Cluster *cluster, const char *table, GError **error)
{
    return admin_fetch(cluster, ADMIN_LIST_REGIONS, json_pack("{ss}", "table", table), "regions", error);
}

json_t *regions_list_with_loads(Cluster *cluster, const char *table, GError **error)
{
    return admin_fetch(cluster, ADMIN_LIST_REGIONS, json_pack("{ss sb}", "table", table, "loads", true), "regions",
                       error);
}

json_t *regions_list_files(Cluster *cluster, const char *table, GError **error)
{
    return admin_fetch(cluster, ADMIN_STORE_FILES, json_pack("{ss}", "table", table), "regions", error);
}

json_t *regions_select(const json_t *regions, const json_t *encoded)
{
    json_auto_t *wanted = json_object();
    json_each (name, encoded)
        json_object_set(wanted, json_string_value(name), name);
    json_t *chosen = json_array();
    json_each (region, regions) {
        if (!encoded || json_object_get(wanted, json_text(region, "encoded")))
            json_array_append(chosen, region);
    }
    return chosen;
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
    json_auto_t *all = admin_fetch(cluster, ADMIN_TRANSITIONS, NULL, "regions", error);
    json_t *own = all ? json_object() : NULL;
    json_each (region, all) {
        if (text_equal(json_text(region, "table"), table))
            json_object_set(own, json_text(region, "name"), region);
    }
    return own;
}

json_t *regions_fetch_loads(Cluster *cluster, const json_t *servers, GError **error)
{
    return admin_fetch(cluster, ADMIN_SERVER_LOADS, json_pack("{sO*}", "servers", servers), "servers", error);
}

char *region_encoded_name(const char *name)
{
    size_t length = strlen(name);
    return length > ENCODED_NAME_LENGTH && name[length - 1] == '.'
               ? g_strndup(name + length - 1 - ENCODED_NAME_LENGTH, ENCODED_NAME_LENGTH)
               : g_strdup(name);
}

char *region_table_name(const char *name)
{
    return g_strndup(name, strcspn(name, ","));
}

char *region_file_key(const char *table, const char *region, const char *file)
{
    g_autoptr(GError) foreign = NULL;
    g_auto(StoreFileName) name = {};
    g_auto(GStrv) parts = g_strsplit(file ? file : "", "/", 2);
    if (g_strv_length(parts) != 2 || !store_file_name_parse(parts[1], &name, &foreign))
        return NULL;
    store_file_find_home(&name, &table, &region);
    return hfile_key(table, region, parts[0], name.hfile);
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
    /* The schema itself remembers a value that was spelt out, so that it comes back after a crash too. */
    json_t *attributes = json_object_get(schema, "attributes");
    const char *from = allow ? "hbsh.readonly.was" : "READONLY";
    const char *to = allow ? "READONLY" : "hbsh.readonly.was";
    json_object_del(attributes, to);
    json_object_set(attributes, to, json_object_get(attributes, from));
    json_object_del(attributes, from);
    if (!allow)
        json_object_set_new(attributes, "READONLY", json_string("true"));
    return admin_do(cluster, ADMIN_MODIFY_TABLE, json_pack("{ss sO}", "table", table, "schema", schema), error);
}
