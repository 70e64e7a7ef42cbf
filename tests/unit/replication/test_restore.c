#include "base/text.h"
#include "replication/regions.h"
#include "replication/restore/fit.h"
#include "replication/restore/inspect.h"
#include "replication/restore/schemas.h"
#include "tests/unit/hbase/manifests.h"
#include "tests/unit/support.h"

enum { LETTERS = 12 };

/* Has a boundary at each letter whose bit is set. Each region has one file, whose name begins with its start. */
static json_t *regions_of(guint32 boundaries)
{
    json_t *regions = json_array();
    char start[2] = "";
    for (int bit = 0; bit <= LETTERS; bit++) {
        if (bit < LETTERS && !(boundaries >> bit & 1))
            continue;
        char end[2] = {bit < LETTERS ? (char)('a' + bit) : '\0'};
        json_array_append_new(regions,
                              json_pack("{ss ss si s[s+]}", "start", start, "end", end, "id", 9, "files", start, "0"));
        start[0] = end[0];
    }
    return regions;
}

static Manifest *manifest_with(guint32 boundaries, GError **error)
{
    json_auto_t *parts = regions_of(boundaries);
    g_autoptr(GByteArray) packed = packed_manifest(parts);
    return manifest_of(bytes_of_array(packed), error);
}

static void check_in_its_region(void *seen, const ManifestEntry *entry)
{
    Bytes start = {strlen(entry->name->hfile) - 1, (guint8 *)entry->name->hfile};
    cr_assert(entry->name->table && bytes_compare(entry->region->start_key, start) <= 0);
    cr_assert(entry->region->end_key.len == 0 || bytes_compare(start, entry->region->end_key) < 0);
    ++*(int *)seen;
}

Test(fit, every_file_lands_once_in_the_region_that_holds_its_keys_or_none_does)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(9);
    for (int round = 0; round < 1000; round++) {
        guint32 theirs = g_rand_int(chance) % (1 << LETTERS);
        guint32 ours = g_rand_int(chance) & (round % 2 ? theirs : (1 << LETTERS) - 1);
        g_autoptr(GError) error = NULL;
        g_autoptr(Manifest) manifest = manifest_with(theirs, &error);
        json_auto_t *regions = regions_of(ours);
        g_autoptr(GArray) spans = fit_find_spans(manifest, regions);
        cr_assert_eq((int)spans->len, __builtin_popcount(ours & theirs) + 1);
        g_autoptr(Manifest) fitted = fit_manifest(manifest, regions, &error);
        cr_assert_eq(fitted == NULL, (ours & ~theirs) != 0);
        int seen = 0;
        if (fitted)
            manifest_visit(fitted, check_in_its_region, &seen);
        cr_assert_eq(seen, fitted ? __builtin_popcount(theirs) + 1 : 0);
        json_each (region, regions)
            cr_assert_eq(regions_find(regions, json_contents(json_object_get(region, "start"))), region);
    }
}

static void add_name(void *names, const ManifestEntry *entry)
{
    json_array_append_new(names, json_string(entry->entry->name));
}

Test(inspect, only_the_files_that_a_sibling_was_compacted_from_are_dropped)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = manifest_of_text(
        "[{'end': 'm', 'files': ['o=" REGION_A "-c', 'o=" REGION_A "-1', 'o=" REGION_A "-2', '3." REGION_A
        "', 'o=" REGION_A "-4." REGION_A "', '1']}, {'start': 'm', 'files': ['o=" REGION_A "-1']}]",
        &error);
    HFileInfo *info = g_new0(HFileInfo, 1);
    info->replaces = g_ptr_array_new();
    g_ptr_array_add(info->replaces, "1");
    g_ptr_array_add(info->replaces, "3." REGION_A);
    /* The other half of the file that is here. */
    g_ptr_array_add(info->replaces, "4." REGION_A);
    g_autoptr(GHashTable) infos = inspect_new_infos();
    g_hash_table_insert(infos, g_strdup("default/o/" REGION_A "/f/c"), info);
    inspect_drop_replaced(manifest, infos);
    json_t *names = json_array();
    manifest_visit(manifest, add_name, names);
    assert_json(names,
                "['o=" REGION_A "-c', 'o=" REGION_A "-2', 'o=" REGION_A "-4." REGION_A "', '1', 'o=" REGION_A "-1']");
}

Test(schemas, keeping_takes_the_tables_tuning_and_the_snapshots_families_and_visibility)
{
    json_auto_t *incoming =
        json_of("{'attributes': {'A': '1', 'hbase.store.file-tracker.impl': 'DEFAULT'}, 'families': ["
                "{'name': 'f', 'attributes': {'BLOCKSIZE': '1', 'VERSIONS': '3'}}, {'name': 'g'}]}");
    json_auto_t *current = json_of("{'attributes': {'hbase.store.file-tracker.impl': 'FILE'}, 'families': ["
                                   "{'name': 'f', 'attributes': {'BLOCKSIZE': '2', 'TTL': '5'}}, {'name': 'h'}]}");
    json_auto_t *options = json_of("{'keep_schema': true, 'max_filesize': 7}");
    assert_json(schemas_choose(incoming, current, options),
                "{'attributes': {'hbase.store.file-tracker.impl': 'FILE', 'MAX_FILESIZE': '7'}, 'families': ["
                "{'name': 'f', 'attributes': {'BLOCKSIZE': '2', 'VERSIONS': '3'}}, {'name': 'g'}]}");
    assert_json(schemas_choose(incoming, current, NULL),
                "{'attributes': {'A': '1', 'hbase.store.file-tracker.impl': 'FILE'}, 'families': ["
                "{'name': 'f', 'attributes': {'BLOCKSIZE': '1', 'VERSIONS': '3'}}, {'name': 'g'}]}");
}
