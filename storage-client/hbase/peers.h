/* A replication peer as JSON, with every string in the printed form of bytes:
 *
 *     {"id", "enabled", "cluster_key", "endpoint", "replicate_all", "serial", "bandwidth",
 *      "namespaces": [...], "table_cfs": {TABLE: [FAMILY...]}, "exclude_namespaces", "exclude_table_cfs",
 *      "config": {KEY: VALUE}, "data": {...}}
 *
 * A table with no families stands for all of its families. */
#pragma once

#include "base/json.h"
#include "hbase/names.h"
#include "hbase/replication.pb-c.h"

json_t *peer_to_json(const Pb__ReplicationPeerDescription *description);
/* A message with just the settings that are given. The caller frees it. */
Pb__ReplicationPeer *peer_from_json(const json_t *settings, GError **error);
/* A view of `current` in which `changes`, made from `settings`, replaces what those name. It keeps unknown fields. */
Pb__ReplicationPeer peer_overlay(const Pb__ReplicationPeer *current, const Pb__ReplicationPeer *changes,
                                 const json_t *settings);

/* Whether the peer gets the edits of a family that has a replication scope, or with NULL those of any. The peer that
 * feeds the cluster's own region replicas does not count. */
bool peer_takes(const json_t *peer, const char *table, const char *family);
