/* What replicate_table looks at before it changes anything. */
#include "base/text.h"
#include "hbase/peers.h"
#include "hbase/schema.h"
#include "replication/origin.h"
#include "replication/peers/peers.h"
#include "replication/peers/replicate.h"

void replica_clear(Replica *replica)
{
    json_decref(replica->key);
    json_decref(replica->schema);
    json_decref(replica->target_schema);
    json_decref(replica->peer);
    g_free(replica->id);
}

static bool survey_tables(Replica *replica, GError **error)
{
    if (g_str_has_prefix(replica->table, "hbase:"))
        return fail(error, ERROR_USAGE, "HBase does not replicate its own tables.");
    replica->schema = admin_table_schema(replica->source, replica->table, error);
    if (!replica->schema)
        return false;
    if (schema_setting_is(replica->schema, "DURABILITY", "SKIP_WAL"))
        return fail(error, ERROR_FAILED, "Table %s has DURABILITY => 'SKIP_WAL', and replication reads the WAL.",
                    replica->table);
    replica->target_schema = admin_table_schema(replica->target, replica->table, error);
    return replica->target_schema || error_forgive(error, ERROR_NOT_FOUND);
}

static bool is_own(const Replica *replica, const json_t *peer)
{
    json_auto_t *only = json_pack("{s[]}", replica->table);
    return json_text(json_object_get(peer, "config"), STAGE_SETTING) &&
           json_equal(json_object_get(peer, "table_cfs"), only) &&
           json_array_size(json_object_get(peer, "namespaces")) == 0;
}

static bool consider_peer(Replica *replica, json_t *peer, GError **error)
{
    const char *id = json_text(peer, "id");
    bool leads_there = peer_leads_to(peer, replica->key);
    json_each (family, json_object_get(replica->schema, "families")) {
        bool takes = peer_takes(peer, replica->table, json_text(family, "name"));
        if (!leads_there && takes && !schema_setting_is(family, SCOPE_SETTING, "1"))
            return fail(error, ERROR_FAILED,
                        "Peer %s would start to get the edits of %s too. Exclude the table from it, or run "
                        "enable_table_replication first.",
                        id, replica->table);
        if (leads_there && !takes)
            return fail(error, ERROR_FAILED, "Peer %s takes %s to %s, but not its family %s.", id, replica->table,
                        cluster_name(replica->target), json_text(family, "name"));
    }
    if (leads_there && replica->peer)
        return fail(error, ERROR_FAILED, "Peers %s and %s both take %s to %s. Take it out of one.",
                    json_text(replica->peer, "id"), id, replica->table, cluster_name(replica->target));
    if (leads_there)
        replica->peer = json_incref(peer);
    return true;
}

/* The same on every host, whatever each calls the target. */
static char *new_id(const Replica *replica)
{
    g_autofree char *both = g_strconcat(replica->table, " ", json_string_value(replica->key), NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, both, -1);
    return g_strcanon(g_strdup_printf("hbsh_%.60s_%.6s", replica->table, digest),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static bool choose_peer(Replica *replica, const json_t *peers, GError **error)
{
    const char *named = json_text(replica->args, "peer");
    const char *found = json_text(replica->peer, "id");
    const char *to = cluster_name(replica->target);
    replica->id = found || named ? g_strdup(found ? found : named) : new_id(replica);
    replica->is_shared = found && !is_own(replica, replica->peer);
    if (!found && json_find(peers, "id", replica->id))
        return fail(error, ERROR_EXISTS, "Peer %s exists, and does not take %s to %s. Choose another id with PEER.",
                    replica->id, replica->table, to);
    if (found && (named || replica->is_shared) && !text_equal(named, found))
        return fail(error, ERROR_EXISTS,
                    "Peer %s already takes %s to %s. To use it, and pause it during the copy, add PEER => '%s'.", found,
                    replica->table, to, found);
    return true;
}

/* The copy's note of its origin goes when the table is dropped or truncated. */
static bool check_live(Replica *replica, GError **error)
{
    if (replica->is_shared || json_flag(replica->args, "replace") || !replica->target_schema ||
        !text_equal(json_text(json_object_get(replica->peer, "config"), STAGE_SETTING), "live") ||
        !scopes_are(replica->schema, "1"))
        return true;
    Origin origin = {json_text(cluster_identity(replica->source, error), "id"), replica->table};
    json_auto_t *note = *error ? NULL : origin_read(replica->to, replica->table, error);
    replica->is_live = note && origin_matches(note, &origin);
    return note != NULL;
}

bool replicate_survey(Replica *replica, GError **error)
{
    json_t *given = json_object_get(replica->args, "cluster_key");
    replica->key = given ? json_incref(given) : peers_key_of(replica->target, error);
    json_auto_t *peers = replica->key && survey_tables(replica, error) ? peers_list(replica->source, error) : NULL;
    json_each (peer, peers) {
        if (peer_takes(peer, replica->table, NULL) && !consider_peer(replica, peer, error))
            return false;
    }
    return peers && choose_peer(replica, peers, error) && check_live(replica, error);
}
