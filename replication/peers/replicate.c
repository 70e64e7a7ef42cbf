#include "replication/peers/replicate.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/schema.h"
#include "replication/copy.h"
#include "replication/export/export.h"
#include "replication/journal.h"
#include "replication/lease.h"
#include "replication/peers/lag.h"
#include "replication/peers/peers.h"

/* Each server's queue drains at its own pace, so a delete may arrive long before the put that it hides. A major
 * compaction in between would bring the row back. The value, 30 days, is odd so that hbsh knows it as its own. */
#define PURGE_SETTING "hbase.hstore.time.to.purge.deletes"
#define PURGE_DELAY "2592000001"

/* Makes the checks of copy_table, and asks its question now instead of when the peer is waiting. */
static bool check_copy(const Replica *replica, GError **error)
{
    Session *session = replica->session;
    json_t *plan = session->plan;
    json_auto_t *unwanted = session->plan = json_array();
    json_auto_t *args = json_copy((json_t *)replica->args);
    json_object_set_new(args, "will_pause_peer", json_true());
    json_auto_t *preview = copy_run(session, args, error);
    session->plan = plan;
    g_autofree char *question =
        g_strdup_printf("Table %s on %s will be replaced by a copy of that on %s.", replica->table,
                        cluster_name(replica->target), cluster_name(replica->source));
    return preview && (!replica->target_schema || session_confirm(session, replica->target, question, error));
}

static json_t *preview(const Replica *replica)
{
    const Session *session = replica->session;
    const char *to = cluster_name(replica->target);
    if (replica->is_shared)
        session_plan(session, "Disable peer %s, which holds up all of its tables.", replica->id);
    else if (!replica->is_live)
        session_plan(session, "Roll the WALs, and %s peer %s, disabled, for %s at %s.",
                     replica->peer ? "replace" : "add", replica->id, to, json_string_value(replica->key));
    if (!replica->is_live) {
        session_plan(session, "Set the replication scope of %s, which reopens its regions.", replica->table);
        session_plan(session, "Copy the table to %s, %s.", to,
                     replica->target_schema ? "over the one that is there" : "where it is new");
    }
    session_plan(session, "See that peer %s is enabled, and wait for it to catch up.", replica->id);
    return json_object();
}

static bool remove_peer(const Replica *replica, GError **error)
{
    return admin_do(replica->source, ADMIN_REMOVE_PEER, json_pack("{ss}", "id", replica->id), error) ||
           error_forgive(error, ERROR_NOT_FOUND);
}

static bool add_peer(const Replica *replica, GError **error)
{
    return admin_do(replica->source, ADMIN_ADD_PEER,
                    json_pack("{ss sO sb sb s{s[]} s{ss}}", "id", replica->id, "cluster_key", replica->key, "enabled",
                              false, "replicate_all", false, "table_cfs", replica->table, "config", STAGE_SETTING,
                              "copying"),
                    error);
}

/* A new peer reads each server's current WAL from its start, and so would replay edits that a truncate, a restore or a
 * delete in an older WAL has since undone. Only a peer's queue shows that a roll has happened, so it is added twice. */
static bool start_queue(const Replica *replica, GError **error)
{
    if (replica->is_shared)
        return peers_switch(replica->source, replica->id, false, error);
    json_auto_t *rolled = (!replica->peer || remove_peer(replica, error)) && add_peer(replica, error)
                              ? lag_set_marks(replica->source, replica->id, true, error)
                              : NULL;
    return rolled && remove_peer(replica, error) && add_peer(replica, error);
}

/* A region takes its scope as it opens, so the schema is stored even if it looks right already. */
static bool set_scope(const Replica *replica, GError **error)
{
    json_auto_t *current = admin_table_schema(replica->source, replica->table, error);
    json_auto_t *schema = current ? scopes_apply(current, NULL, "1") : NULL;
    return schema && table_store_schema(replica->source, replica->table, schema, error);
}

/* The copy comes with the source's scope, which would hand its edits on to the target's own peers. */
static bool adjust_copy(const Replica *replica, GError **error)
{
    json_auto_t *current = admin_table_schema(replica->target, replica->table, error);
    json_auto_t *schema = current ? scopes_apply(current, replica->target_schema, "0") : NULL;
    if (schema && !schema_setting(schema, PURGE_SETTING))
        json_object_set_new(json_object_get(schema, "attributes"), PURGE_SETTING, json_string(PURGE_DELAY));
    return schema && table_store_schema(replica->target, replica->table, schema, error);
}

static bool allow_purges(const Replica *replica, GError **error)
{
    json_auto_t *schema = admin_table_schema(replica->target, replica->table, error);
    if (!schema_setting_is(schema, PURGE_SETTING, PURGE_DELAY))
        return schema != NULL;
    json_object_del(json_object_get(schema, "attributes"), PURGE_SETTING);
    json_object_del(json_object_get(schema, "configuration"), PURGE_SETTING);
    return table_store_schema(replica->target, replica->table, schema, error);
}

/* Whatever the peer shipped before the restore is gone from the copy, and from the queue. */
static bool check_still_queueing(const Replica *replica, GError **error)
{
    json_auto_t *peer = peers_find(replica->source, replica->id, error);
    return peer && (!json_flag(peer, "enabled") ||
                    fail(error, ERROR_FAILED, "Someone enabled peer %s during the copy.", replica->id));
}

static json_t *make_copy(const Replica *replica, GError **error)
{
    Session *session = replica->session;
    session_notice(session,
                   "Peer %s is disabled during the copy, and WALs pile up for it. If this run dies, run it again.",
                   replica->id);
    if (!start_queue(replica, error) || !set_scope(replica, error))
        return NULL;
    bool assumed_yes = session->assume_yes;
    session->assume_yes = true;
    json_auto_t *copy = copy_run(session, replica->args, error);
    session->assume_yes = assumed_yes;
    if (!copy || !check_still_queueing(replica, error) || !adjust_copy(replica, error))
        return NULL;
    return replica->is_shared ||
                   admin_do(replica->source, ADMIN_UPDATE_PEER,
                            json_pack("{ss s{ss}}", "id", replica->id, "config", STAGE_SETTING, "live"), error)
               ? json_incref(copy)
               : NULL;
}

static bool put_back_scope(const Replica *replica, GError **error)
{
    json_auto_t *current = admin_table_schema(replica->source, replica->table, error);
    json_auto_t *schema = current ? scopes_apply(current, replica->schema, "0") : NULL;
    return schema ? json_equal(schema, current) || table_store_schema(replica->source, replica->table, schema, error)
                  : error_forgive(error, ERROR_NOT_FOUND);
}

/* The queue may hold edits of the table by now, and if they had nowhere to go they would hold up all the others. */
static bool put_back_shared_peer(const Replica *replica, GError **error)
{
    json_auto_t *schema = scopes_apply(replica->schema, NULL, "0");
    if (!replica->target_schema && table_create_like(replica->source, replica->target, replica->table, schema, error))
        session_notice(replica->session,
                       "Made an empty %s on %s, for the edits that peer %s has queued. The next run needs REPLACE.",
                       replica->table, cluster_name(replica->target), replica->id);
    error_forgive(error, ERROR_EXISTS);
    return !*error && (!json_flag(replica->peer, "enabled") || peers_switch(replica->source, replica->id, true, error));
}

static void put_back(const Replica *replica, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) problem = NULL;
    if (replica->is_shared ? put_back_scope(replica, &problem) && put_back_shared_peer(replica, &problem)
                           : remove_peer(replica, &problem) && put_back_scope(replica, &problem))
        error_append(error, "Replication is not set up, and peer %s is %s. Run replicate_table again.", replica->id,
                     replica->is_shared ? "as it was" : "removed");
    else
        error_set(error, ERROR_UNKNOWN,
                  "%s Not everything could be put back: %s Peer %s may be disabled, and keep WALs for ever. Run "
                  "replicate_table again.",
                  (*error)->message, problem->message, replica->id);
}

/* From here on the copy is good, so the peer is enabled whatever else happens. */
static bool go_live(const Replica *replica, gint64 seconds, GError **error)
{
    bool is_disabled = !replica->is_live || !json_flag(replica->peer, "enabled");
    json_auto_t *marks = seconds ? lag_set_marks(replica->source, replica->id, is_disabled, error) : NULL;
    if (is_disabled) {
        g_auto(Shield) shield = shield_raise();
        g_autoptr(GError) problem = NULL;
        if (!peers_switch(replica->source, replica->id, true, &problem))
            return fail(error, (ErrorKind)problem->code,
                        "%s The copy is made, but peer %s is still disabled: run enable_peer.", problem->message,
                        replica->id);
    }
    if (!seconds ||
        (marks && lag_await_marks(replica->source, replica->id, marks, seconds, error) && allow_purges(replica, error)))
        return true;
    error_append(error, "Replication is on. Watch it with replication_lag%s.",
                 replica->is_shared ? "" : ", or run replicate_table again to go on waiting");
    return false;
}

/* The copy holds the table's own lease. This one lasts from before the peer is touched until it has caught up. */
static Lease *take_lease(const Replica *replica, GError **error)
{
    Location *to = replica->to;
    g_autofree char *subject = g_strconcat("replicate ", replica->table, NULL);
    g_autofree char *id = journal_new_id();
    const Location *from = location_of_cluster(replica->session, replica->source, error);
    Lease *lease =
        from && export_adopt_target(from, to, NULL, error) ? lease_take(to->files, subject, id, error) : NULL;
    if (lease_is_in_the_way(*error))
        error_set(error, ERROR_BUSY, "Another replicate_table is working on %s for %s.", replica->table, to->name);
    return lease;
}

json_t *replicate_run(Session *session, const json_t *args, GError **error)
{
    const char *name = json_text(args, "to");
    if (file_is_location(name))
        return fail_null(error, ERROR_USAGE, "Replication needs a cluster, and %s is a plain location.", name);
    Location *to = location_find(session, name, error);
    if (!to || !location_check_unprotected(session, to, error))
        return NULL;
    g_auto(Replica) replica = {session, args, json_text(args, "table"), session_cluster(session), to->cluster, to};
    if (cluster_is_same(replica.source, replica.target))
        return fail_null(error, ERROR_USAGE, "A cluster cannot replicate to itself. Choose another with TO.");
    g_autoptr(Lease) lease = session->plan ? NULL : take_lease(&replica, error);
    if (*error || !replicate_survey(&replica, error) || (!replica.is_live && !check_copy(&replica, error)))
        return NULL;
    if (session->plan)
        return preview(&replica);

    json_auto_t *copy = replica.is_live ? json_null() : make_copy(&replica, error);
    if (!copy)
        put_back(&replica, error);
    gint64 seconds = json_int_or(args, "wait", cluster_patience(replica.source));
    return copy && go_live(&replica, seconds, error)
               ? json_pack("{ss ss ss sO sb}", "table", replica.table, "to", to->name, "peer", replica.id, "copy", copy,
                           "caught_up", seconds > 0)
               : NULL;
}
