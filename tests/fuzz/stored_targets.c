/* What lies under a root, beside HFiles. */
#include "base/crc32c.h"
#include "base/text.h"
#include "hbase/filelist.h"
#include "hbase/grants.h"
#include "hbase/hfile_search.h"
#include "hbase/schema.h"
#include "replication/export/checksums.h"
#include "replication/journal.h"
#include "tests/fuzz/fuzz.h"

#include <zlib.h>

#define REGION "0123456789abcdef0123456789abcdef"
#define JOB "20260102-030405-0067abc"
#define DESCRIPTION "{'name': 's', 'table': 'n:t', 'creation_time': 5, 'ttl': 6}"
#define MANIFEST                                                                                                       \
    "{'table_schema': {'table_name': 'n:t', 'column_families': [{'name': 'f', "                                        \
    "'attributes': [{'first': 'IS_MOB', 'second': 'true'}]}]}, 'region_manifests': ["                                  \
    "{'region_info': {'region_id': 7, 'table_name': 'n:t', 'end_key': 'm'}, 'family_files': [{'family_name': 'f', "    \
    "'store_files': [{'name': 'ab', 'file_size': 2}, {'name': 'o=" REGION "-cd." REGION "', 'reference': {}}]}]}, "    \
    "{'region_info': {'region_id': 7, 'table_name': 'n:t', 'start_key': 'm'}}]}"

static void assert_stays_below(const char *path, guint levels)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_assert(g_strv_length(parts) == levels);
    for (char **part = parts; *part; part++)
        g_assert(**part && **part != '.');
}

static Manifest *read_manifest(Bytes input, GError **error)
{
    g_autoptr(FileStore) store = memory_store_new("s", take_part(&input));
    Pb__SnapshotDescription *description = manifest_read_description(store, "s", error);
    return description ? manifest_parse(description, input, error) : NULL;
}

static GByteArray *new_manifest(void)
{
    GByteArray *out = append_message(seed_of(""), &pb__snapshot_description__descriptor, DESCRIPTION);
    return append_message(append_text(out, NEXT_PART), &pb__snapshot_data_manifest__descriptor, MANIFEST);
}

static void list_key(void *keys, const ManifestEntry *entry)
{
    assert_stays_below(entry->key, 5);
    g_string_append_printf(keys, "%s\n", entry->key);
}

static void check_schema(const Manifest *manifest)
{
    json_auto_t *schema = schema_to_json(manifest->data->table_schema);
    json_each (family, json_object_get(schema, "families")) {
        g_autofree char *name = schema_family_name(family);
        assert_stays_below(name, 1);
    }
    pb_auto Pb__TableSchema *message = schema_from_json("t", schema);
    json_auto_t *again = schema_to_json(message);
    g_assert(json_equal(schema, again));
}

/* Renamed and written, it must read back, and lead to the same files. */
static bool run_manifest(Bytes input, GError **error)
{
    g_autoptr(Manifest) manifest = read_manifest(input, error);
    if (!manifest)
        return false;
    check_schema(manifest);
    json_decref(manifest_describe(manifest->description));
    json_decref(grants_of_snapshot(manifest->description));
    manifest_cover(manifest);
    manifest_has_mob_link(manifest);
    g_autoptr(GString) before = g_string_new(NULL);
    manifest_visit(manifest, list_key, before);

    manifest_set_table(manifest, "other");
    manifest_renew_regions(manifest, 1000);
    g_autoptr(GByteArray) written = g_byte_array_new();
    wire_put_message(written, manifest->data);
    g_autoptr(Manifest) copy = manifest_parse(wire_copy(manifest->description), bytes_of_array(written), error);
    g_assert_no_error(*error);
    g_autoptr(GString) after = g_string_new(NULL);
    manifest_visit(copy, list_key, after);
    g_assert_cmpstr(before->str, ==, after->str);
    return true;
}

static void sow_manifest(Seeds *seeds)
{
    seed_good(seeds, new_manifest());
}

static bool run_file_name(Bytes input, GError **error)
{
    g_autofree char *text = bytes_to_string(input);
    g_auto(StoreFileName) name = {};
    if (!store_file_name_parse(text, &name, error))
        return false;
    const char *table = "t";
    const char *region = REGION;
    store_file_find_home(&name, &table, &region);
    g_autofree char *key = hfile_key(table, region, "f", name.hfile);
    assert_stays_below(key, 5);
    g_autofree char *link = store_file_link_name(table, region, name.hfile);
    g_auto(StoreFileName) again = {};
    g_assert(store_file_name_parse(link, &again, error));
    g_assert(text_equal(again.table, table) && text_equal(again.region, region) && text_equal(again.hfile, name.hfile));
    return true;
}

static void sow_file_name(Seeds *seeds)
{
    static const char *const names[] = {"ab_SeqId_4_", "ab." REGION, "default=t.1-é=" REGION "-ab." REGION};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        seed_good(seeds, seed_of(names[i]));
}

static bool read_file_list(Bytes file, GError **error)
{
    g_autoptr(FileStore) store = memory_store_new("f1.7", file);
    pb_auto Pb__StoreFileList *list = filelist_read(store, "f", error);
    return list != NULL;
}

/* Here and below, the input is tried as a whole file, and then with the checksum that makes it one. */
static bool run_file_list(Bytes input, GError **error)
{
    read_file_list(input, error);
    g_clear_error(error);
    g_autoptr(GByteArray) file = append_frame(seed_of(""), input);
    wire_put_u32(file, (guint32)crc32(0, input.data, (uInt)input.len));
    return read_file_list(bytes_of_array(file), error);
}

static void sow_file_list(Seeds *seeds)
{
    seed_good(seeds, append_message(seed_of(""), &pb__store_file_list__descriptor,
                                    "{'timestamp': 5, 'store_file': [{'name': 'ab', 'size': 2}]}"));
}

static Plan *new_plan(GError **error)
{
    g_autoptr(GByteArray) stored = new_manifest();
    g_autoptr(Manifest) manifest = read_manifest(bytes_of_array(stored), error);
    return plan_new(manifest);
}

static GString *rewrite_checksums(Bytes text, GError **error)
{
    g_autoptr(Plan) plan = new_plan(error);
    ChecksumsUse use = {.with_times = true};
    return checksums_parse(text, plan, &use, error) ? checksums_format(plan, use.manifest_crc) : NULL;
}

static bool run_checksums(Bytes input, GError **error)
{
    g_autoptr(GString) list = rewrite_checksums(input, error);
    g_clear_error(error);
    g_autofree char *end = g_strdup_printf("end %08x\n", crc32c_extend(0, input));
    g_autoptr(GByteArray) file = append_text(append(seed_of(""), input), end);
    if (!list && !(list = rewrite_checksums(bytes_of_array(file), error)))
        return false;
    g_autoptr(GString) again = rewrite_checksums(bytes_of_buffer(list), error);
    g_assert(again && g_string_equal(list, again));
    return true;
}

static void sow_checksums(Seeds *seeds)
{
    g_autoptr(GError) never = NULL;
    g_autoptr(Plan) plan = new_plan(&never);
    for (guint i = 0; i < plan->files->len; i++)
        ((PlanFile *)plan->files->pdata[i])->has_crc = true;
    g_autoptr(GString) list = checksums_format(plan, 5);
    seed_good(seeds, seed_of(list->str));
}

static bool run_journal(Bytes input, GError **error)
{
    g_autoptr(FileStore) store = memory_store_new(JOB ".json", input);
    json_auto_t *all = journal_list(store, error);
    json_auto_t *record = all ? journal_read(store, JOB, error) : NULL;
    if (!record)
        return false;
    json_auto_t *again = journal_write(store, record, error) ? journal_read(store, JOB, error) : NULL;
    g_assert_no_error(*error);
    g_assert(json_equal(record, again) && json_equal(record, json_array_get(all, 0)));
    return true;
}

static void sow_journal(Seeds *seeds)
{
    json_auto_t *record = json_quoted("{'format': 1, 'id': '" JOB "', 'command': 'copy_table', 'table': 't', "
                                      "'args': {'to': 'dr'}, 'undo': [{'action': 'enable_table'}], 'leftovers': []}");
    g_autofree char *text = json_dumps(record, 0);
    seed_good(seeds, seed_of(text));
}

const Target stored_targets[] = {
    {"manifest", run_manifest, sow_manifest},    {"file_name", run_file_name, sow_file_name},
    {"file_list", run_file_list, sow_file_list}, {"checksums", run_checksums, sow_checksums},
    {"journal", run_journal, sow_journal},       {},
};
