#include "replication/retention/hold.h"

#include "hbase/manifest.h"

/* Each hold is an empty file, with its end in milliseconds after this. So two holders cannot undo each other. */
#define HOLD_PREFIX ".hbsh-hold-1-"

static gint64 end_of(const FileEntry *entry)
{
    return g_str_has_prefix(entry->name, HOLD_PREFIX) ? g_ascii_strtoll(entry->name + strlen(HOLD_PREFIX), NULL, 10)
                                                      : 0;
}

bool hold_is_on(const Location *location, const char *snapshot, bool *held, GError **error)
{
    g_autofree char *directory = layout_snapshot_path(snapshot);
    g_autoptr(GPtrArray) entries = file_list(location->files, directory, error);
    *held = false;
    for (guint i = 0; entries && i < entries->len; i++)
        *held |= end_of(entries->pdata[i]) > g_get_real_time() / 1000;
    return entries != NULL;
}

/* Removes the holds that end before this one, and gives the end of the last that is left. */
static bool supersede(const Location *location, const char *directory, gint64 *until, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(location->files, directory, error);
    gint64 own = *until;
    for (guint i = 0; entries && i < entries->len && !*error; i++) {
        const FileEntry *entry = entries->pdata[i];
        g_autofree char *path = g_build_filename(directory, entry->name, NULL);
        if (end_of(entry) && (!own || end_of(entry) < own))
            file_remove(location->files, path, error);
        else
            *until = MAX(*until, end_of(entry));
    }
    return !*error;
}

json_t *hold_run(Session *session, const json_t *args, GError **error)
{
    const char *name = json_text(args, "name");
    Location *location = location_find(session, json_text(args, "at"), error);
    g_autofree char *directory = layout_snapshot_path(name);
    pb_auto Pb__SnapshotDescription *stored =
        location ? manifest_read_description(location->files, directory, error) : NULL;
    if (!stored)
        return NULL;
    gint64 until = json_int(args, "for") ? g_get_real_time() / 1000 + json_int(args, "for") * 1000 : 0;
    json_auto_t *description = manifest_describe(stored);
    if (location->is_live && json_int_or(description, "expires", G_MAXINT64) < until)
        return fail_null(error, ERROR_FAILED, "Snapshot %s expires before then, and the master heeds no hold.", name);
    g_autofree char *path = g_strdup_printf("%s/" HOLD_PREFIX "%" G_GINT64_FORMAT, directory, until);
    if (session->plan)
        session_plan(session, "%s snapshot %s.", until ? "Hold" : "End the holds on", name);
    else if (!location_adopt(location, &(FileAttributes){}, 0700, error) ||
             (until && !file_save(location->files, path, (Bytes){}, error)) ||
             !supersede(location, directory, &until, error))
        return NULL;
    return json_pack("{ss so}", "name", name, "until", until ? json_integer(until) : json_null());
}
