/* What a restore checks before it changes anything. */
#include "base/text.h"
#include "hbase/filelist.h"
#include "hbase/schema.h"
#include "replication/encoding.h"
#include "replication/regions.h"
#include "replication/restore/fit.h"
#include "replication/restore/inspect.h"
#include "replication/restore/online.h"
#include "replication/restore/schemas.h"
#include "replication/restore/swap.h"

/* Regions outgrow their limit on any cluster while they wait for a compaction. */
enum { TOLERATED_EXCESS = 2 };

static void forget_survey(Restore *restore)
{
    g_clear_pointer(&restore->old_schema, json_decref);
    g_clear_pointer(&restore->regions, json_decref);
    g_clear_pointer(&restore->schema, json_decref);
    g_clear_pointer(&restore->peers, json_decref);
}

void restore_clear(Restore *restore)
{
    forget_survey(restore);
    g_clear_pointer(&restore->manifest, manifest_free);
    g_clear_pointer(&restore->infos, g_hash_table_unref);
}

static json_t *on_table(const Restore *restore, AdminOperation operation, GError **error)
{
    return admin_call_new(restore->cluster, operation, json_pack("{ss}", "table", restore->table), error);
}

static bool check_schema(const Restore *restore, const json_t *schema, GError **error)
{
    return (!schema_find_family_with(schema, ENCODING_SETTING, DROPPED_ENCODING) ||
            encoding_allow_dropped(restore->cluster, restore->table, error)) &&
           admin_do(restore->cluster, ADMIN_CHECK_SCHEMA,
                    json_pack("{ss sO}", "table", restore->table, "schema", schema), error);
}

static bool find_peers(Restore *restore, GError **error)
{
    if (!schema_find_family_with(restore->schema, "REPLICATION_SCOPE", "1") &&
        !schema_find_family_with(restore->old_schema, "REPLICATION_SCOPE", "1"))
        return true;
    json_auto_t *reply = on_table(restore, ADMIN_LIST_PEERS, error);
    if (json_array_size(json_object_get(reply, "peers")) > 0)
        restore->peers = json_incref(json_object_get(reply, "peers"));
    return reply || error_forgive(error, ERROR_DENIED);
}

static bool survey_table(Restore *restore, GError **error)
{
    forget_survey(restore);
    restore->state =
        cluster_identity(restore->cluster, error) ? admin_table_state(restore->cluster, restore->table, error) : NULL;
    if (!restore->state || text_equal(restore->state, "ABSENT"))
        return restore->state != NULL;
    if (restore->must_be_new)
        return fail(error, ERROR_EXISTS, "Table already exists: %s!", restore->table);
    if (restore->is_stock && text_equal(restore->state, "ENABLED"))
        return fail(error, ERROR_FAILED, "Table %s should be disabled!", restore->table);
    restore->old_schema = on_table(restore, ADMIN_GET_SCHEMA, error);
    restore->regions = restore->old_schema
                           ? (json_flag(restore->options, "online") ? regions_list_with_loads : regions_list)(
                                 restore->cluster, restore->table, error)
                           : NULL;
    return restore->regions != NULL;
}

/* An older server would pass over the lists, and they would go stale. */
static bool check_tracker(const Restore *restore, GError **error)
{
    json_each (family, json_object_get(restore->schema, "families")) {
        if (filelist_is_used(restore->schema, family) && cluster_is_before(restore->cluster, "2.5", error))
            return fail(error, ERROR_UNSUPPORTED, "The store file tracker of %s needs HBase 2.5 or later.",
                        restore->table);
    }
    return true;
}

bool restore_survey_schema(Restore *restore, const json_t *schema, GError **error)
{
    if (!survey_table(restore, error))
        return false;
    restore->schema = schemas_choose(schema, restore->old_schema, restore->options);
    return check_tracker(restore, error) && check_schema(restore, restore->schema, error) && find_peers(restore, error);
}

bool restore_has_mob(const Restore *restore)
{
    return schema_find_family_with(restore->schema, "IS_MOB", "true") ||
           schema_find_family_with(restore->old_schema, "IS_MOB", "true");
}

/* The master alone would leave the tracker's lists as they were, and the table would serve its old rows. */
static bool survey_without_files(Restore *restore, GError **error)
{
    if (!survey_table(restore, error))
        return false;
    json_each (family, json_object_get(restore->old_schema, "families")) {
        if (filelist_is_used(restore->old_schema, family))
            return fail(error, ERROR_FAILED, "Restoring %s, which has the FILE tracker, needs access to its files.",
                        restore->table);
    }
    return find_peers(restore, error);
}

static bool splits_by_size(const json_t *schema)
{
    const char *policy = schema_setting(schema, "SPLIT_POLICY");
    return !schema_setting_is(schema, "SPLIT_ENABLED", "false") &&
           !(policy && g_str_has_suffix(policy, ".DisabledRegionSplitPolicy"));
}

/* A few regions that cannot split, such as one with a huge row, are no storm. */
static bool check_region_sizes(const Restore *restore, GError **error)
{
    g_autoptr(GPtrArray) parts = manifest_serving_regions(restore->manifest);
    guint64 limit = regions_size_limit(restore->cluster, restore->schema);
    guint64 largest = 0;
    guint oversized = 0;
    for (guint i = 0; i < parts->len; i++) {
        guint64 bytes = fit_region_bytes(parts->pdata[i]);
        largest = MAX(largest, bytes);
        oversized += bytes / TOLERATED_EXCESS > limit;
    }
    if (oversized * 10 <= parts->len || !splits_by_size(restore->schema) || restore->is_stock || restore->is_rollback ||
        restore->is_rebuild || json_object_get(restore->options, "max_filesize"))
        return true;
    g_autofree char *size = text_of_size(largest);
    g_autofree char *allowed = text_of_size(limit);
    return fail(error, ERROR_FAILED,
                "%u regions of %s, of up to %s, would split again and again on %s, where the limit is %s. "
                "Choose the table's own limit with MAX_FILESIZE.",
                oversized, restore->table, size, cluster_name(restore->cluster), allowed);
}

static bool adopt_manifest(Restore *restore, GError **error)
{
    Manifest *manifest = restore->manifest;
    ManifestCover cover = manifest_cover(manifest);
    if (cover != COVER_EXACT)
        return fail(error, ERROR_CORRUPT, "The regions of snapshot %s have %s. Take another.", restore->snapshot,
                    cover == COVER_HOLE ? "a hole" : "an overlap");
    /* The master can give a new table another name, but it restores a snapshot's own, whichever was meant. */
    if (restore->old_schema && !text_equal(name_normal_table(manifest->description->table), restore->table)) {
        manifest_set_table(manifest, restore->table);
        if (manifest_has_mob_link(manifest))
            return fail(error, ERROR_FAILED, "HBase cannot restore MOB files over a table of another name.");
    }
    wire_free_message(manifest->data->table_schema);
    manifest->data->table_schema = schema_from_json(manifest->description->table, restore->schema);
    return true;
}

bool restore_survey(Restore *restore, const Manifest *manifest, GError **error)
{
    if (!restore->root)
        return survey_without_files(restore, error);
    g_clear_pointer(&restore->manifest, manifest_free);
    restore->manifest =
        manifest ? manifest_copy(manifest) : manifest_read(restore->root->files, restore->snapshot, error);
    json_auto_t *schema = restore->manifest ? schema_to_json(restore->manifest->data->table_schema) : NULL;
    return schema && restore_survey_schema(restore, schema, error) && adopt_manifest(restore, error) &&
           check_region_sizes(restore, error) &&
           (!restore->old_schema || !json_flag(restore->options, "online") || online_check(restore, error));
}

typedef struct {
    Restore *restore;
    bool codecs[CODEC_COUNT], has_dropped_encoding;
} Findings;

static void note_file(void *context, const ManifestEntry *entry)
{
    Findings *findings = context;
    const HFileInfo *info = g_hash_table_lookup(findings->restore->infos, entry->key);
    findings->codecs[info->codec] = true;
    findings->has_dropped_encoding |= text_equal(info->encoding, DROPPED_ENCODING);
    findings->restore->sequence = MAX(findings->restore->sequence, info->is_opaque ? SEQUENCE_GAP : info->sequence);
}

/* Altering a family rewrites no file, so the files may need what the schema no longer names. */
bool restore_inspect(Restore *restore, GError **error)
{
    restore->infos = restore->infos ? restore->infos : inspect_new_infos();
    if (!inspect_manifest(restore->session, restore->root, restore->manifest, restore->infos, INSPECT_STRICTLY,
                          error)) {
        g_prefix_error(error, "Snapshot %s cannot be restored: ", restore->snapshot);
        return false;
    }
    Findings findings = {restore};
    manifest_visit(restore->manifest, note_file, &findings);
    json_auto_t *needs = json_pack("{s[]}", "families");
    for (Codec codec = 0; codec < CODEC_COUNT; codec++) {
        if (findings.codecs[codec] && codec != CODEC_NONE)
            json_array_append_new(
                json_object_get(needs, "families"),
                json_pack("{ss s{ss}}", "name", codec_name(codec), "attributes", "COMPRESSION", codec_name(codec)));
    }
    return (!findings.has_dropped_encoding || encoding_allow_dropped(restore->cluster, restore->table, error)) &&
           (json_array_size(json_object_get(needs, "families")) == 0 || check_schema(restore, needs, error));
}

bool restore_confirm(const Restore *restore, const char *replacement, GError **error)
{
    g_autoptr(GString) text = g_string_new(restore->old_schema ? replacement : NULL);
    if (restore->peers) {
        g_autoptr(GString) warning = g_string_new(NULL);
        json_each (peer, restore->peers)
            g_string_append_printf(warning, "%s%s", peer_index ? ", " : "Replication to ", json_string_value(peer));
        g_string_append_printf(warning, " covers %s, and carries later writes but not the restored rows.",
                               restore->table);
        g_string_append_printf(text, "%s%s", text->len ? " " : "", warning->str);
        if (restore->is_stock || restore->session->assume_yes || restore->session->plan)
            session_notice(restore->session, "%s", warning->str);
    }
    return text->len == 0 || (restore->is_stock ? session_confirm_if_protected : session_confirm)(
                                 restore->session, restore->cluster, text->str, error);
}
