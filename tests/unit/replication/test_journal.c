#include "base/interrupt.h"
#include "replication/journal.h"
#include "replication/lease.h"
#include "tests/unit/support.h"

TestSuite(journal, .fini = scratch_remove);
TestSuite(lease, .fini = scratch_remove);

static FileStore *open_scratch(void)
{
    g_autoptr(GError) error = NULL;
    FileStore *store = file_store_open(scratch(), &(FileStoreOptions){}, &error);
    cr_assert(file_make_directories(store, ".hbsh/jobs", &error) &&
              file_make_directories(store, ".hbsh/leases", &error));
    return store;
}

/* As format 1 wrote it. Every later release must read this. */
static const char FORMAT_1[] =
    "{\"format\": 1, \"id\": \"1a\", \"command\": \"copy_table\", \"table\": \"t\", \"state\": \"running\","
    " \"undo\": [{\"action\": \"enable_table\", \"table\": \"t\", \"cluster\": \"dr\"}], \"leftovers\": []}";

Test(journal, a_record_is_read_even_in_the_middle_of_its_replacement)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = open_scratch();
    scratch_file(".hbsh/jobs/1a.json.new", FORMAT_1);
    scratch_file(".hbsh/jobs/2b.json", "{\"format\": 1, \"id\"");
    scratch_file(".hbsh/jobs/3c.json.new", "{\"for");
    scratch_file(".hbsh/jobs/notes.txt", "");
    json_auto_t *records = journal_list(store, &error);
    cr_assert_eq(json_array_size(records), 2);
    cr_assert_str_eq(json_text(json_array_get(json_object_get(json_array_get(records, 0), "undo"), 0), "action"),
                     "enable_table");
    assert_json(json_incref(json_array_get(records, 1)), "{'id': '2b', 'state': 'damaged'}");
}

Test(journal, a_newer_format_is_refused_and_left_alone)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = open_scratch();
    scratch_file(".hbsh/jobs/1a.json", "{\"format\": 2}");
    cr_assert_null(journal_list(store, &error));
    assert_error(&error, ERROR_FAILED, "newer hbsh");
}

Test(lease, one_table_has_one_holder_and_the_whole_location_excludes_all)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = open_scratch();
    g_autoptr(Lease) first = lease_take(store, "t", "1", &error);
    g_autoptr(Lease) other = lease_take(store, "u", "2", &error);
    cr_assert(first && other && !lease_take(store, "t", "3", &error));
    assert_error(&error, ERROR_BUSY, "Job 1 is working");
    g_clear_pointer(&first, lease_release);
    cr_assert_null(lease_take(store, NULL, "4", &error));
    assert_error(&error, ERROR_BUSY, "Job 2 is working");
    assert_json(lease_list_holders(store, &error), "['2']");
}

Test(lease, one_from_another_host_is_taken_over_only_after_a_silence)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = open_scratch();
    scratch_file(".hbsh/leases/all@1@elsewhere@1", "");
    cr_assert_null(lease_take(store, "t", "2", &error));
    assert_error(&error, ERROR_BUSY, "Job 1 is working");
    cr_assert(
        file_set_attributes(store, ".hbsh/leases/all@1@elsewhere@1", &(FileAttributes){.modified_ms = 1000}, &error));
    g_autoptr(Lease) lease = lease_take(store, "t", "2", &error);
    assert_json(lease_list_holders(store, &error), "['2']");
}

Test(lease, a_holder_that_was_taken_over_is_interrupted, .timeout = 60)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = open_scratch();
    g_autoptr(Lease) lease = lease_take(store, "t", "1", &error);
    cr_assert(file_remove(store, ".hbsh/leases", &error));
    cr_assert(!interrupt_sleep(G_TIME_SPAN_HOUR, &error) && lease_is_lost(lease));
}
