#include "replication/retention/prune.h"

#include "base/text.h"
#include "hbase/dependents.h"
#include "replication/calendar.h"
#include "replication/catalog.h"
#include "replication/export/verify.h"
#include "replication/retention/debts.h"
#include "replication/retention/hold.h"
#include "replication/retention/tiers.h"
#include "replication/snapshot.h"

enum { DEFAULT_MAX_DELETE = 20 };

typedef struct {
    Session *session;
    const json_t *args;
    Location *location;
    const GPtrArray *debts; /* NULL at a plain location */
} Prune;

/* An object that maps each table to the descriptions that the patterns own, newest first. */
static json_t *find_owned(const Prune *prune, GError **error)
{
    const char *of_tables = json_text(prune->args, "tables");
    g_autoptr(GRegex) names = text_compile_pattern(json_text(prune->args, "pattern"), error);
    g_autoptr(GRegex) tables = names ? text_compile_pattern(of_tables ? of_tables : ".*", error) : NULL;
    json_auto_t *all = tables ? catalog_list(prune->session, prune->location, error) : NULL;
    if (!all)
        return NULL;
    json_sort_by(all, "created");
    json_t *by_table = json_object();
    for (size_t i = json_array_size(all); i-- > 0;) {
        json_t *snapshot = json_array_get(all, i);
        const char *table = name_normal_table(json_text(snapshot, "table"));
        if (!g_regex_match(names, json_text(snapshot, "name"), 0, NULL) || !g_regex_match(tables, table, 0, NULL) ||
            snapshot_is_working(json_text(snapshot, "name")))
            continue;
        if (!json_object_get(by_table, table))
            json_object_set_new(by_table, table, json_array());
        json_array_append(json_object_get(by_table, table), snapshot);
    }
    return by_table;
}

static void keep(json_t *snapshot, const char *reason)
{
    if (!json_text(snapshot, "kept"))
        json_object_set_new(snapshot, "kept", json_string(reason));
}

static bool has_any_to_delete(const json_t *snapshots)
{
    json_each (snapshot, snapshots) {
        if (!json_text(snapshot, "kept"))
            return true;
    }
    return false;
}

/* If none is whole, all stay: between them they may hold every file. */
static bool keep_newest_good(const Prune *prune, json_t *snapshots, GError **error)
{
    json_each (snapshot, snapshots) {
        if (prune->location->is_live && json_int_or(snapshot, "expires", G_MAXINT64) < g_get_real_time() / 1000)
            continue;
        json_auto_t *args =
            json_pack("{sO sO*}", "name", json_object_get(snapshot, "name"), "at", json_object_get(prune->args, "at"));
        json_auto_t *verified = verify_run(prune->session, args, error);
        if (verified) {
            keep(snapshot, "newest good");
            return true;
        }
        if (!error_is(*error, ERROR_CORRUPT) && !error_is(*error, ERROR_NOT_FOUND))
            return false;
        session_notice(prune->session, "%s", (*error)->message);
        g_clear_error(error);
    }
    json_each (snapshot, snapshots)
        keep(snapshot, "none is good");
    return true;
}

static bool keep_if_needed(const Prune *prune, json_t *snapshot, GError **error)
{
    const char *name = json_text(snapshot, "name");
    bool held;
    if (!hold_is_on(prune->location, name, &held, error))
        return false;
    if (held || (prune->debts && debts_include(prune->debts, snapshot)))
        keep(snapshot, held ? "held" : "not yet exported");
    if (json_text(snapshot, "kept") || !prune->location->is_live)
        return true;
    g_autoptr(Manifest) manifest = manifest_read(prune->location->files, name, error);
    json_auto_t *tables = manifest ? dependents_find(prune->location->files, manifest, error) : NULL;
    if (json_array_size(tables) > 0)
        keep(snapshot, "a table needs it");
    return tables || error_forgive(error, ERROR_CORRUPT);
}

static bool judge_table(const Prune *prune, json_t *snapshots, GTimeZone *zone, GError **error)
{
    tiers_mark(snapshots, prune->args, zone);
    if (has_any_to_delete(snapshots) && !keep_newest_good(prune, snapshots, error))
        return false;
    json_each (snapshot, snapshots) {
        if (!json_text(snapshot, "kept") && !keep_if_needed(prune, snapshot, error))
            return false;
    }
    return true;
}

/* Each is looked at again, since a hold may have come, or the other snapshot that kept its files may have gone. */
static bool delete_one(const Prune *prune, json_t *snapshot, GError **error)
{
    const char *name = json_text(snapshot, "name");
    if (prune->session->plan) {
        session_plan(prune->session, "Delete snapshot %s.", name);
        return true;
    }
    if (!keep_if_needed(prune, snapshot, error) || json_text(snapshot, "kept"))
        return !*error || error_forgive(error, ERROR_NOT_FOUND);
    json_auto_t *done = prune->location->cluster
                            ? admin_call_new(prune->location->cluster, ADMIN_DELETE_SNAPSHOT,
                                             json_pack("{ss sb}", "name", name, "force", true), error)
                            : catalog_delete(prune->session, prune->location, name, error);
    return done || error_forgive(error, ERROR_NOT_FOUND);
}

static bool confirm(const Prune *prune, const json_t *doomed, GError **error)
{
    size_t count = json_array_size(doomed);
    gint64 most = json_int_or(prune->args, "max_delete", DEFAULT_MAX_DELETE);
    if ((gint64)count > most && !prune->session->plan)
        return fail(error, ERROR_FAILED,
                    "That would delete %zu snapshots, and MAX_DELETE is %" G_GINT64_FORMAT
                    ". None is deleted: see them with --dry-run.",
                    count, most);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "These snapshots in %s will be deleted:", prune->location->name);
    json_each (snapshot, doomed)
        g_string_append_printf(text, " %s%s", json_text(snapshot, "name"), snapshot_index + 1 < count ? "," : ".");
    return count == 0 || session_confirm(prune->session, prune->location->cluster, text->str, error);
}

static json_t *prune_owned(const Prune *prune, json_t *by_table, GTimeZone *zone, GError **error)
{
    json_auto_t *kept = json_array();
    json_auto_t *doomed = json_array();
    const char *table;
    json_t *snapshots;
    json_object_foreach (by_table, table, snapshots) {
        if (!judge_table(prune, snapshots, zone, error))
            return NULL;
        json_each (snapshot, snapshots)
            json_array_append(json_text(snapshot, "kept") ? kept : doomed, snapshot);
    }
    json_sort_by(doomed, "created");
    if (!confirm(prune, doomed, error))
        return NULL;
    json_auto_t *deleted = json_array();
    json_each (snapshot, doomed) {
        if (!delete_one(prune, snapshot, error))
            return NULL;
        json_array_append(json_text(snapshot, "kept") ? kept : deleted,
                          json_text(snapshot, "kept") ? snapshot : json_object_get(snapshot, "name"));
    }
    return json_pack("{sO sO}", "deleted", deleted, "kept", kept);
}

json_t *prune_run(Session *session, const json_t *args, GError **error)
{
    if (!tiers_are_given(args))
        return fail_null(error, ERROR_USAGE, "Say what to keep, with KEEP, KEEP_DAILY, KEEP_WEEKLY or KEEP_MONTHLY.");
    g_autoptr(GTimeZone) zone = calendar_find_zone(json_text(args, "time_zone"), error);
    Prune prune = {session, args, zone ? location_find(session, json_text(args, "at"), error) : NULL};
    g_autoptr(GPtrArray) debts =
        prune.location && prune.location->cluster ? debts_find(session, prune.location->cluster, error) : NULL;
    prune.debts = debts;
    json_auto_t *by_table = !prune.location || *error ? NULL : find_owned(&prune, error);
    return by_table ? prune_owned(&prune, by_table, zone, error) : NULL;
}
