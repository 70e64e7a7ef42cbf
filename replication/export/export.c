#include "replication/export/export.h"

#include "base/text.h"
#include "replication/encoding.h"
#include "replication/export/checksums.h"
#include "replication/shards/deal.h"
#include "replication/shards/external.h"
#include "replication/shards/yarn.h"
#include "replication/staging.h"

enum { COMMIT_ROUNDS = 3 };

void export_free(Export *export)
{
    g_clear_pointer(&export->plan, plan_free);
    g_clear_pointer(&export->manifest, manifest_free);
    json_decref(export->options);
    json_decref(export->report);
    g_free(export->staging);
    g_free(export);
}

gint64 export_patience(const Export *export)
{
    return 3L * MAX(file_store_timeout(export->from->files), file_store_timeout(export->to->files));
}

static gint64 bandwidth_of(const Location *location)
{
    return location->cluster ? json_int_or(cluster_settings(location->cluster), "bandwidth", G_MAXINT32) : G_MAXINT32;
}

/* A TTL counts from the snapshot's creation, and one that is given here from now. On disk, 0 means for ever. */
static bool set_expiry(Pb__SnapshotDescription *description, const json_t *options, GError **error)
{
    gint64 age = (g_get_real_time() / 1000 - description->creation_time) / 1000;
    if (json_object_get(options, "ttl")) {
        description->has_ttl = true;
        description->ttl = json_int(options, "ttl") > 0 ? json_int(options, "ttl") + MAX(age, 0) : 0;
    } else if (description->ttl > 0 && description->creation_time > 0 && age >= description->ttl) {
        return fail(error, ERROR_FAILED,
                    "Snapshot %s has expired, so its copy could not be restored. Give it a new TTL, or 0 for none.",
                    description->name);
    }
    return true;
}

Export *export_prepare(Session *session, Location *from, Location *to, const json_t *options, GError **error)
{
    const char *name = json_text(options, "name");
    gint64 megabytes = json_int_or(options, "bandwidth", MIN(bandwidth_of(from), bandwidth_of(to)));
    g_autoptr(Export) export = g_new(Export, 1);
    *export = (Export){
        .session = session,
        .from = from,
        .to = to,
        .manifest = manifest_read(from->files, name, error),
        .options = json_incref((json_t *)options),
        .report = json_object(),
        .workers = (unsigned)CLAMP(json_int_or(options, "workers", DEFAULT_WORKERS), 1, MAX_WORKERS),
        .bytes_per_second = megabytes == G_MAXINT32 ? 0 : (guint64)megabytes << 20,
        .deep = json_flag(options, "deep"),
        .overwrite = json_flag(options, "overwrite"),
        .is_flat = file_store_can(to->files, FILE_IS_FLAT),
    };
    Manifest *manifest = export->manifest;
    const json_t *families = json_object_get(options, "families");
    if (!manifest || !set_expiry(manifest->description, options, error) ||
        (families && !manifest_keep_families(manifest, families, error)))
        return NULL;
    if (manifest_cover(manifest) == COVER_HOLE)
        return fail_null(error, ERROR_CORRUPT, "The regions of snapshot %s do not cover all keys. Take another.", name);
    const char *as = json_text(options, "as");
    if (as && !text_equal(as, manifest->description->table))
        manifest_set_table(manifest, as);
    if (manifest_has_mob_link(manifest))
        return fail_null(error, ERROR_FAILED,
                         "HBase cannot restore a snapshot that links to MOB files, as one of a clone or with AS does. "
                         "Copy the table that wrote them under its own name, and clone it there.");
    manifest_set_name(manifest, json_text(options, "target") ? json_text(options, "target") : name);
    export->name = manifest->description->name;
    export->table = name_normal_table(manifest->description->table);
    export->staging = staging_directory(export->table);
    export->plan = plan_new(manifest);
    bool planned = encoding_check_snapshot(session, from, to, manifest, error) &&
                   plan_fill_sizes(export->plan, from, error) &&
                   checksums_read_own(from->files, name, manifest, export->plan, from == to, error);
    return planned ? g_steal_pointer(&export) : NULL;
}

/* A new directory is as private as the root that it copies. */
bool export_adopt_target(const Location *from, Location *to, const FileAttributes *chosen, GError **error)
{
    if (file_store_can(to->files, FILE_IS_FLAT) && to->is_live)
        return fail(error, ERROR_USAGE, "%s is a cluster's root. On S3, hbsh exports only to plain locations.",
                    file_store_url(to->files));
    if (file_store_can(to->files, FILE_IS_FLAT) && chosen && (chosen->owner || chosen->group || chosen->mode))
        return fail(error, ERROR_USAGE, "S3 has no owners or modes, so leave out CHUSER, CHGROUP and CHMOD.");
    FileInfo root;
    return file_stat(from->files, "", &root, error) &&
           location_adopt(to, chosen ? chosen : &(FileAttributes){}, root.mode, error);
}

static json_t *describe(const Export *export, PlanTotal sent)
{
    PlanTotal total = plan_total(export->plan);
    json_t *result = manifest_describe(export->manifest->description);
    json_object_update_new(result,
                           json_pack("{ss ss sI sI sI sI}", "from", export->from->name, "to", export->to->name, "files",
                                     (json_int_t)total.files, "bytes", (json_int_t)total.bytes, "files_sent",
                                     (json_int_t)sent.files, "bytes_sent", (json_int_t)sent.bytes));
    json_object_update(result, export->report);
    return result;
}

static bool lacks_files(const Export *export)
{
    return plan_total_in(export->plan, PLAN_MISSING).files > 0;
}

/* What shards did not vouch for is looked at from here. */
static bool send_missing(Export *export, Job *job, GError **error)
{
    if (lacks_files(export) && yarn_is_chosen(export->options) && !yarn_transfer(export, job, error))
        return false;
    return !lacks_files(export) ||
           (job_step(job, "copy", NULL, error) && export_claim_files(export, error) && export_transfer(export, error));
}

static void keep_staging(const Export *export, Job *job)
{
    job_add_leftover(job, undo_remove_staging(export->table));
    job->worth_resuming = true;
}

json_t *export_in_job(Export *export, Job *job, GError **error)
{
    if (!export_check_name(export, error) || !external_check_done(export, job, error) ||
        !shards_collect(export, json_text(job_facts(job), "run"), error) || !export_survey(export, error))
        return NULL;
    if (external_is_due(export, job)) {
        keep_staging(export, job);
        return external_deal(export, job, error) ? describe(export, export->sent) : NULL;
    }
    bool done = export->is_published && plan_total_in(export->plan, PLAN_HELD).files == export->plan->files->len;
    for (int round = 1; !done; round++) {
        if (round > COMMIT_ROUNDS)
            return fail_null(error, ERROR_FAILED,
                             "Files keep vanishing from %s. Is hbase.master.hfilecleaner.ttl very short?",
                             export->to->name);
        keep_staging(export, job);
        if (!send_missing(export, job, error) || !export_commit(export, job, &done, error))
            return NULL;
    }
    return describe(export, export->sent);
}

static json_t *preview(Export *export, GError **error)
{
    if (!export_survey(export, error))
        return NULL;
    PlanTotal total = plan_total(export->plan);
    PlanTotal missing = plan_total_in(export->plan, PLAN_MISSING);
    g_autofree char *size = text_of_size(missing.bytes);
    session_plan(export->session, "Send %zu of %zu files (%s) from %s to %s%s.", missing.files, total.files, size,
                 export->from->name, export->to->name, yarn_is_chosen(export->options) ? ", on YARN" : "");
    if (!export->is_published)
        session_plan(export->session, "%s snapshot %s of table %s there.", export->replaces ? "Replace" : "Publish",
                     export->name, export->table);
    return describe(export, missing);
}

static bool parse_attributes(const json_t *args, FileAttributes *attributes, GError **error)
{
    guint64 mode = 0;
    if (json_text(args, "chmod") && !g_ascii_string_to_unsigned(json_text(args, "chmod"), 8, 1, 0777, &mode, NULL))
        return fail(error, ERROR_USAGE, "CHMOD is an octal mode in quotes, such as '750'.");
    *attributes = (FileAttributes){json_text(args, "chuser"), json_text(args, "chgroup"), (unsigned)mode};
    return true;
}

json_t *export_run(Session *session, const json_t *args, GError **error)
{
    FileAttributes chosen;
    if (!json_text(args, "to") && !json_text(args, "from"))
        return fail_null(error, ERROR_USAGE, "export_snapshot needs TO, or FROM to import into this cluster.");
    Location *from =
        parse_attributes(args, &chosen, error) ? location_find(session, json_text(args, "from"), error) : NULL;
    Location *to = from ? location_find(session, json_text(args, "to"), error) : NULL;
    if (!to || !location_check_unprotected(session, to, error) || !yarn_check(session, from, to, args, error))
        return NULL;
    if (file_store_is_same(from->files, to->files)) {
        if (!json_text(args, "target") || text_equal(json_text(args, "target"), json_text(args, "name")))
            return fail_null(error, ERROR_USAGE, "That would copy snapshot %s onto itself.", json_text(args, "name"));
        from = to;
    }
    g_autoptr(Export) export = export_prepare(session, from, to, args, error);
    if (!export || !export_check_name(export, error))
        return NULL;
    g_autofree char *consequence = g_strdup_printf("Snapshot %s in %s will be replaced.", export->name, to->name);
    if (export->replaces && export->overwrite && !json_flag(args, "confirmed") &&
        !session_confirm(session, to->cluster, consequence, error))
        return NULL;
    if (manifest_has_reference(export->manifest))
        session_notice(session,
                       "Snapshot %s holds a fresh split or merge, so a table that the stock shell makes from it needs "
                       "it until compacted. A snapshot taken after major_compact has no such tie.",
                       export->name);
    if (session->plan)
        return preview(export, error);

    json_auto_t *again = json_copy((json_t *)args);
    json_object_update_new(again, json_pack("{ss ss}", "from", from->name, "to", to->name));
    Job *job = export_adopt_target(from, to, &chosen, error)
                   ? job_begin(session, &(JobStart){"export_snapshot", again, NULL, to, export->table}, error)
                   : NULL;
    return job ? job_end(job, export_in_job(export, job, error), error) : NULL;
}
