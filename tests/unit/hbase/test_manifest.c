#include "tests/unit/hbase/manifests.h"
#include "tests/unit/support.h"

#include <string.h>

static const char EVERY_KIND[] =
    "[{'files': ['ab', 'cd." REGION_A "', 'n=o.x-y=" REGION_A "-ef_SeqId_4_', 'o=" REGION_A "-01." REGION_A "']}]";

static void add_key(void *keys, const ManifestEntry *entry)
{
    json_array_append_new(keys, json_string_nocheck(entry->key));
}

static json_t *keys_of(const Manifest *manifest)
{
    json_t *keys = json_array();
    manifest_visit(manifest, add_key, keys);
    return keys;
}

Test(manifest, links_and_references_resolve_to_real_files)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = manifest_of_text(EVERY_KIND, &error);
    /* The first region's name is the MD5 of "t,,7". */
    assert_json(keys_of(manifest), "['default/t/bab0e39a5264b13796fae3de66a9a61a/f/ab', 'default/t/" REGION_A
                                   "/f/cd', 'n/o.x-y/" REGION_A "/f/ef_SeqId_4_', 'default/o/" REGION_A "/f/01']");
}

Test(manifest, another_tables_name_keeps_the_same_files_and_unknown_fields)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *regions = json_of(EVERY_KIND);
    g_autoptr(GByteArray) packed = g_byte_array_append(packed_manifest(regions), (const guint8 *)"\x7A\x03new", 5);
    g_autoptr(Manifest) manifest = manifest_of(bytes_of_array(packed), &error);
    json_auto_t *before = keys_of(manifest);
    manifest_set_table(manifest, "ns:other");
    json_auto_t *after = keys_of(manifest);
    cr_assert(json_equal(before, after));
    g_autoptr(GByteArray) again = g_byte_array_new();
    wire_put_message(again, manifest->data);
    cr_assert_arr_eq(again->data + again->len - 5, "\x7A\x03new", 5);
}

Test(manifest, renewed_regions_have_new_names_and_the_same_files)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = manifest_of_text(EVERY_KIND, &error);
    json_auto_t *before = keys_of(manifest);
    manifest_renew_regions(manifest, 1000);
    json_auto_t *after = keys_of(manifest);
    cr_assert(json_equal(before, after));
    cr_assert_eq(manifest->data->region_manifests[0]->region_info->region_id, 1000);
    /* The snapshot may come from a clock that is ahead. */
    manifest_renew_regions(manifest, 1000);
    cr_assert_gt(manifest->data->region_manifests[0]->region_info->region_id, 1000);
}

Test(manifest, a_name_that_could_leave_its_directory_is_refused)
{
    static const char *const names[] = {
        "../x", "a/b", "", "a.b", "..=" REGION_A "-ab", "t=../x-ab", "a=b=c=" REGION_A "-ab"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *regions = g_strdup_printf("[{'files': ['%s']}]", names[i]);
        cr_assert_null(manifest_of_text(regions, &error), "%s", names[i]);
        assert_error(&error, ERROR_CORRUPT, "is damaged");
    }
}

Test(manifest, a_damaged_one_is_refused_or_gives_only_safe_paths)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    json_auto_t *regions = json_of(EVERY_KIND);
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GByteArray) packed = packed_manifest(regions);
        packed->data[g_rand_int(chance) % packed->len] = g_rand_boolean(chance) ? '/' : (guint8)g_rand_int(chance);
        g_autoptr(GError) error = NULL;
        g_autoptr(Manifest) manifest = manifest_of(bytes_of_array(packed), &error);
        json_auto_t *keys = manifest ? keys_of(manifest) : NULL;
        refused += !manifest;
        json_each (key, keys) {
            g_auto(GStrv) parts = g_strsplit(json_string_value(key), "/", -1);
            cr_assert(g_strv_length(parts) == 5 && !strstr(json_string_value(key), "/."), "%s", json_string_value(key));
        }
    }
    cr_assert(refused > 1000 && refused < 3000);
}

Test(manifest, a_hole_or_overlap_is_found_whatever_a_split_parent_covers)
{
    static const struct {
        const char *regions;
        ManifestCover cover;
    } cases[] = {
        {"[{'start': 'm'}, {'end': 'm'}, {'split': true}]", COVER_EXACT},
        {"[{'end': 'n'}, {'start': 'm'}]", COVER_OVERLAP},
        {"[{}, {'start': 'm'}]", COVER_OVERLAP},
        {"[{'end': 'm'}, {'split': true}]", COVER_HOLE},
        {"[{'end': 'k'}, {'start': 'm'}]", COVER_HOLE},
        {"[{'start': 'a'}]", COVER_HOLE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Manifest) manifest = manifest_of_text(cases[i].regions, &error);
        cr_assert_eq(manifest_cover(manifest), cases[i].cover, "%s", cases[i].regions);
    }
}

Test(manifest, a_family_in_the_schema_cannot_lead_out_of_its_region)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = manifest_of_text("[{'files': ['ab']}]", &error);
    Bytes *family = &manifest->data->table_schema->column_families[0]->name;
    g_free(family->data);
    *family = wire_own_bytes(bytes_of_string("../f"));
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_put_message(packed, manifest->data);
    cr_assert_null(manifest_of(bytes_of_array(packed), &error));
    assert_error(&error, ERROR_CORRUPT, "'../f' is no column family name");
}
