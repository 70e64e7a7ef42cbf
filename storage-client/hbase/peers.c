#include "hbase/peers.h"

#include "base/text.h"
#include "hbase/message_json.h"
#include "hbase/schema.h"

static json_t *escaped_text(const char *text)
{
    return text && *text ? json_escaped(bytes_of_string(text)) : NULL;
}

static json_t *list_to_json(const Bytes *items, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_escaped(items[i]));
    return list;
}

static void put(json_t *map, Bytes key, json_t *value)
{
    g_autofree char *name = bytes_escape(key);
    json_object_set_new(map, name, value);
}

static json_t *tables_to_json(Pb__TableCF *const *tables, size_t count)
{
    json_t *map = json_object();
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = name_join_table(tables[i]->table_name);
        put(map, bytes_of_string(name), list_to_json(tables[i]->families, tables[i]->n_families));
    }
    return map;
}

json_t *peer_to_json(const Pb__ReplicationPeerDescription *description)
{
    const Pb__ReplicationPeer *peer = description->config;
    json_t *config = json_object();
    for (size_t i = 0; i < peer->n_configuration; i++)
        put(config, bytes_of_string(peer->configuration[i]->name),
            json_escaped(bytes_of_string(peer->configuration[i]->value)));
    json_t *data = json_object();
    for (size_t i = 0; i < peer->n_data; i++)
        put(data, peer->data[i]->first, json_escaped(peer->data[i]->second));
    return json_pack("{so sb so* so* sb sb sI so so so so so so}", "id", json_escaped(bytes_of_string(description->id)),
                     "enabled", description->state->state == PB__REPLICATION_STATE__STATE__ENABLED, "cluster_key",
                     escaped_text(peer->cluster_key), "endpoint", escaped_text(peer->replication_endpoint_impl),
                     "replicate_all", peer->replicate_all, "serial", peer->serial, "bandwidth",
                     (json_int_t)peer->bandwidth, "namespaces", list_to_json(peer->namespaces, peer->n_namespaces),
                     "table_cfs", tables_to_json(peer->table_cfs, peer->n_table_cfs), "exclude_namespaces",
                     list_to_json(peer->exclude_namespaces, peer->n_exclude_namespaces), "exclude_table_cfs",
                     tables_to_json(peer->exclude_table_cfs, peer->n_exclude_table_cfs), "config", config, "data",
                     data);
}

/* An array with an object for each entry of a map, which may be NULL. */
static json_t *entries_of(const json_t *map, const char *key_name, const char *value_name)
{
    json_t *entries = json_array();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value)
        json_array_append_new(entries, json_pack("{ss sO}", key_name, key, value_name, value));
    return entries;
}

static char *take_text(const json_t *settings, const char *key)
{
    return json_text(settings, key) ? (char *)json_take_bytes(json_object_get(settings, key)).data : NULL;
}

Pb__ReplicationPeer *peer_from_json(const json_t *settings, GError **error)
{
    static const char *const alike[] = {"replicate_all", "serial", "bandwidth", "namespaces", "exclude_namespaces"};
    json_auto_t *fields =
        json_pack("{so so so}", "data", entries_of(json_object_get(settings, "data"), "first", "second"), "table_cfs",
                  entries_of(json_object_get(settings, "table_cfs"), "table_name", "families"), "exclude_table_cfs",
                  entries_of(json_object_get(settings, "exclude_table_cfs"), "table_name", "families"));
    for (size_t i = 0; i < G_N_ELEMENTS(alike); i++)
        json_object_set(fields, alike[i], json_object_get(settings, alike[i]));
    Pb__ReplicationPeer *peer = message_from_json(&pb__replication_peer__descriptor, fields, error);
    if (peer) {
        peer->cluster_key = take_text(settings, "cluster_key");
        peer->replication_endpoint_impl = take_text(settings, "endpoint");
        peer->configuration = schema_string_pairs(json_object_get(settings, "config"), &peer->n_configuration);
    }
    return peer;
}

Pb__ReplicationPeer peer_overlay(const Pb__ReplicationPeer *current, const Pb__ReplicationPeer *changes,
                                 const json_t *settings)
{
    Pb__ReplicationPeer peer = *current;
#define TAKE(key, field, quantifier)                                                                                   \
    if (json_object_get(settings, key))                                                                                \
    peer.field = changes->field, peer.quantifier##field = changes->quantifier##field
    TAKE("replicate_all", replicate_all, has_);
    TAKE("serial", serial, has_);
    TAKE("bandwidth", bandwidth, has_);
    TAKE("namespaces", namespaces, n_);
    TAKE("exclude_namespaces", exclude_namespaces, n_);
    TAKE("table_cfs", table_cfs, n_);
    TAKE("exclude_table_cfs", exclude_table_cfs, n_);
    TAKE("config", configuration, n_);
    TAKE("data", data, n_);
#undef TAKE
    return peer;
}

bool peer_takes(const json_t *peer, const char *table, const char *family)
{
    if (text_equal(json_text(peer, "id"), "region_replica_replication"))
        return false;
    bool excludes = json_flag(peer, "replicate_all");
    g_autofree char *space = bytes_escape(name_split_table(table).namespace_);
    g_autofree char *name = bytes_escape(bytes_of_string(table));
    if (json_has_string(json_object_get(peer, excludes ? "exclude_namespaces" : "namespaces"), space))
        return !excludes;
    const json_t *families = json_object_get(json_object_get(peer, excludes ? "exclude_table_cfs" : "table_cfs"), name);
    if (json_array_size(families) == 0)
        return excludes == !families;
    return !family || json_has_string(families, family) != excludes;
}
