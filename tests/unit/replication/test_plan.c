#include "replication/export/checksums.h"
#include "replication/origin.h"
#include "tests/unit/hbase/manifests.h"
#include "tests/unit/support.h"

static Plan *plan_of(const char *regions)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = manifest_of_text(regions, &error);
    return plan_new(manifest);
}

Test(plan, each_file_is_planned_once_however_many_entries_name_it)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(5);
    for (int round = 0; round < 200; round++) {
        json_auto_t *regions = json_array();
        guint32 used = 0;
        for (int i = 0; i < 12; i++) {
            int size = g_rand_int_range(chance, 1, 9);
            used |= 1U << size;
            json_t *name = g_rand_boolean(chance) ? json_sprintf("%0*d." REGION_A, size, 0)
                                                  : json_sprintf("t=" REGION_A "-%0*d", size, 0);
            json_array_append_new(regions, json_pack("{s[o]}", "files", name));
        }
        g_autofree char *text = json_dumps(regions, 0);
        g_autoptr(Plan) plan = plan_of(text);
        PlanTotal wanted = {};
        for (guint64 size = 1; size < 9; size++)
            wanted = used >> size & 1 ? (PlanTotal){wanted.files + 1, wanted.bytes + size} : wanted;
        cr_assert(plan_total(plan).files == wanted.files && plan_total(plan).bytes == wanted.bytes);
    }
}

#define TWO_FILES "[{'files': ['ab." REGION_A "', 'cde." REGION_A "']}]"

/* As format 1 wrote it. Every later release must read this. */
static const char FORMAT_1[] = "hbsh-checksums 1\nmanifest 0000002a\n"
                               "00c0ffee 2 1700000000123 default/t/" REGION_A "/f/ab\n"
                               "end 845ae128\n";

Test(checksums, format_1_is_read_and_written)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = plan_of(TWO_FILES);
    ChecksumsUse use = {.with_times = true};
    cr_assert(checksums_parse(bytes_of_string(FORMAT_1), plan, &use, &error));
    const PlanFile *listed = plan->files->pdata[0];
    const PlanFile *other = plan->files->pdata[1];
    cr_assert(use.manifest_crc == 42 && listed->crc == 0xC0FFEE && listed->modified_ms == 1700000000123 &&
              !other->has_crc);
    g_autoptr(GString) text = checksums_format(plan, 42);
    cr_assert_str_eq(text->str, FORMAT_1);
}

Test(checksums, any_changed_or_missing_byte_is_noticed)
{
    g_autoptr(Plan) plan = plan_of(TWO_FILES);
    for (size_t i = 0; i < sizeof FORMAT_1 - 1; i++) {
        g_autoptr(GError) changed = NULL;
        g_autoptr(GError) cut = NULL;
        g_autofree char *text = g_strdup(FORMAT_1);
        text[i] ^= 1;
        cr_assert_not(checksums_parse(bytes_of_string(text), plan, &(ChecksumsUse){}, &changed));
        cr_assert_not(checksums_parse((Bytes){i, (uint8_t *)FORMAT_1}, plan, &(ChecksumsUse){}, &cut));
    }
    cr_assert_not(((PlanFile *)plan->files->pdata[0])->has_crc);
}

Test(checksums, a_list_that_disagrees_with_the_source_vouches_for_nothing)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = plan_of(TWO_FILES);
    PlanFile *file = plan->files->pdata[0];
    file->has_crc = true;
    file->crc = 1;
    cr_assert(checksums_parse(bytes_of_string(FORMAT_1), plan, &(ChecksumsUse){.with_times = true}, &error));
    cr_assert(file->crc == 1 && file->modified_ms == 0);
}

Test(origin, shrinking_is_judged_by_the_last_copy_and_by_the_live_table)
{
    g_autoptr(Plan) plan = plan_of(TWO_FILES);
    ((PlanFile *)plan->files->pdata[0])->size = 10 << 20;
    json_auto_t *small = json_of("{'data_bytes': 20000000}");
    json_auto_t *large = json_of("{'data_bytes': 22000000}");
    json_auto_t *grown = json_of("[{'load': {'storefile_size_mb': 30}}]");
    cr_assert(!origin_would_shrink(small, NULL, plan) && origin_would_shrink(large, NULL, plan) &&
              origin_would_shrink(small, grown, plan));
}
