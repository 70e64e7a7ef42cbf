#include "replication/shards/application.h"
#include "replication/shards/deal.h"
#include "replication/shards/order.h"
#include "tests/unit/support.h"

TestSuite(shards, .fini = scratch_remove);

static Plan *random_plan(GRand *chance, int count)
{
    Plan *plan = plan_new(NULL);
    for (int i = 0; i < count; i++) {
        g_autofree char *key = g_strdup_printf("default/t/r/f\xFF/%x", i);
        PlanFile *file = plan_add(plan, key);
        file->size = (guint64)g_rand_int_range(chance, 0, 1000) << g_rand_int_range(chance, 0, 30);
        file->staged_size = g_rand_boolean(chance) ? 0 : file->size / (guint64)g_rand_int_range(chance, 1, 4);
        file->has_crc = g_rand_boolean(chance);
        file->crc = file->has_crc ? g_rand_int(chance) : 0;
        file->host = g_rand_boolean(chance) ? "node1" : NULL;
    }
    return plan;
}

Test(shards, each_file_is_dealt_once_and_no_shard_leads_by_more_than_one_file)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(10);
    for (int round = 0; round < 300; round++) {
        int files = g_rand_int_range(chance, 1, 200);
        g_autoptr(Plan) plan = random_plan(chance, files);
        g_autoptr(GPtrArray) shards = shards_cut(plan->files, (unsigned)g_rand_int_range(chance, 1, files + 1));
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        guint64 lightest = G_MAXUINT64;
        guint64 most_without_last = 0;
        for (guint i = 0; i < shards->len; i++) {
            const GPtrArray *shard = shards->pdata[i];
            guint64 load = 0;
            cr_assert(shard->len > 0);
            for (guint j = 0; j < shard->len; j++) {
                const PlanFile *file = shard->pdata[j];
                cr_assert(g_hash_table_add(seen, shard->pdata[j]));
                most_without_last = MAX(most_without_last, load);
                load += MAX(file->size - file->staged_size, 1);
            }
            lightest = MIN(lightest, load);
        }
        cr_assert(g_hash_table_size(seen) == (guint)files && most_without_last <= lightest);
    }
}

Test(shards, the_shares_of_a_cap_use_it_and_never_exceed_it)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(11);
    for (int round = 0; round < 300; round++) {
        g_autoptr(Plan) plan = random_plan(chance, g_rand_int_range(chance, 5, 200));
        guint count = plan->files->len;
        guint64 cap = (guint64)g_rand_int_range(chance, 50, 1000000) << 20;
        guint64 sum = 0;
        for (guint i = 0; i < count; i++) {
            guint64 share = shards_share(cap, ((PlanFile *)plan->files->pdata[i])->size, plan_total(plan).bytes, count);
            cr_assert(share >= cap / 4 / count);
            sum += share;
        }
        cr_assert(sum <= cap && sum >= cap - count);
    }
    cr_assert(shards_share(0, 5, 10, 2) == 0);
}

Test(shards, a_list_is_read_as_it_was_written)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(12);
    g_autoptr(Plan) plan = random_plan(chance, 100);
    g_autoptr(Plan) read = plan_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = order_format_list(plan->files, 77);
    Export export = {.plan = read};
    json_auto_t *list = order_parse_list(bytes_of_string(text), &export, &error);
    cr_assert(list && export.bytes_per_second == 77 && read->files->len == 100);
    for (guint i = 0; i < 100; i++) {
        const PlanFile *a = plan->files->pdata[i];
        const PlanFile *b = read->files->pdata[i];
        cr_assert(strcmp(a->key, b->key) == 0 && a->size == b->size && a->has_crc == b->has_crc && a->crc == b->crc &&
                  g_strcmp0(a->host, b->host) == 0);
    }
}

Test(shards, a_list_that_is_damaged_or_newer_is_refused)
{
    static const char *const lists[][2] = {
        {"", "damaged"},
        {"{\"format\": 1}", "damaged"},
        {"{\"format\": 1, \"files\": [{\"key\": \"a/b/c/d/e\"}]}", "damaged"},
        {"{\"format\": 1, \"files\": [{\"key\": \"../../../user/x\", \"size\": 1}]}", "damaged"},
        {"{\"format\": 1, \"files\": [{\"key\": 5, \"size\": 1}]}", "damaged"},
        {"{\"format\": 2, \"files\": []}", "newer hbsh"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(Plan) plan = plan_new(NULL);
        g_autoptr(GError) error = NULL;
        cr_assert_null(order_parse_list(bytes_of_string(lists[i][0]), &(Export){.plan = plan}, &error));
        cr_assert(strstr(error->message, lists[i][1]));
    }
}

Test(shards, of_two_workers_that_saw_one_marker_only_one_changes_it_and_none_once_the_run_is_closed)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) files = file_store_open(scratch(), &(FileStoreOptions){}, &error);
    Run run = {files, "t", "1"};
    Marker first = {1};
    Marker second = first;
    cr_assert(marker_create(&run, &(Marker){0}, &error) && marker_create(&run, &first, &error));
    cr_assert(marker_change(&run, &first, (Marker){.state = SHARD_BUSY, 3, 5ULL << 40}, &error));
    cr_assert_not(marker_change(&run, &second, (Marker){.state = SHARD_BUSY}, &error));
    cr_assert(error_forgive(&error, ERROR_NOT_FOUND));
    g_autoptr(GArray) markers = markers_read(&run, &error);
    cr_assert(markers->len == 2 && g_array_index(markers, Marker, 1).bytes == 5ULL << 40);

    g_autofree char *path = run_path(&run, 1, SHARD_ERROR);
    cr_assert(run_close(&run, &error) && run_close(&run, &error));
    cr_assert(!marker_change(&run, &first, first, &error) && error_forgive(&error, ERROR_NOT_FOUND));
    cr_assert(!run_save(&run, path, (Bytes){}, &error) && error_forgive(&error, ERROR_NOT_FOUND));
    cr_assert_null(markers_read(&run, &error));
    assert_error(&error, ERROR_NOT_FOUND, "no longer wanted");
}

Test(shards, only_the_application_of_the_run_is_found)
{
    const char *listing = "INFO Connecting to ResourceManager\n"
                          " Application-Id\t Application-Name\t Type\t User\t Queue\t State\t Final-State\t Progress\n"
                          "application_1_0001\t   payroll\t MAPREDUCE\t bob\t default\t RUNNING\t UNDEFINED\t 5%\n"
                          "application_1_0002\t hbsh-12 t\t MAPREDUCE\t hbase\t default\t KILLED\t KILLED\t 100%\n";
    assert_json(application_parse(listing, "12"),
                "{'id': 'application_1_0002', 'has_ended': true, 'outcome': 'KILLED'}");
    cr_assert_null(application_parse(listing, "34"));
}
