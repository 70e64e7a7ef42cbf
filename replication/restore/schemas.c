#include "replication/restore/schemas.h"

#include "hbase/filelist.h"

/* These decide which of the snapshot's cells can be read, so they are never the table's to keep. */
static const char *const about_cells[] = {
    "TTL", "VERSIONS", "MIN_VERSIONS", "KEEP_DELETED_CELLS", "NEW_VERSION_BEHAVIOR", "IS_MOB", "MOB_THRESHOLD", NULL};

/* HBase changes a tracker only by way of a migration, and which one suits depends on the file system. */
static const char *const about_storage[] = {TRACKER_SETTING, "hbase.store.file-tracker.migration.src.impl",
                                            "hbase.store.file-tracker.migration.dst.impl", NULL};

static void take_settings(json_t *holder, const json_t *from, const char *const *keys)
{
    static const char *const maps[] = {"attributes", "configuration"};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        json_t *map = json_object_get(holder, maps[i]);
        for (const char *const *key = keys; *key; key++) {
            json_object_del(map, *key);
            json_object_set(map, *key, json_object_get(json_object_get(from, maps[i]), *key));
        }
    }
}

json_t *schemas_choose(const json_t *incoming, const json_t *current, const json_t *options)
{
    bool keeps = current && json_flag(options, "keep_schema");
    json_t *schema = json_deep_copy(keeps ? current : incoming);
    json_t *families = json_array();
    json_each (theirs, json_object_get(incoming, "families")) {
        const json_t *ours = json_find(json_object_get(current, "families"), "name", json_text(theirs, "name"));
        json_t *family = json_deep_copy(keeps && ours ? ours : theirs);
        take_settings(family, theirs, about_cells);
        if (current)
            take_settings(family, ours, about_storage);
        json_array_append_new(families, family);
    }
    json_object_set_new(schema, "families", families);
    if (current)
        take_settings(schema, current, about_storage);
    if (json_object_get(options, "max_filesize"))
        json_object_set_new(json_object_get(schema, "attributes"), "MAX_FILESIZE",
                            json_sprintf("%" G_GINT64_FORMAT, json_int(options, "max_filesize")));
    return schema;
}
