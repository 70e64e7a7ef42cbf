#include "commands/prompt/loads.h"
#include "tests/unit/support.h"

/* Between the two, u's region has moved, and t's first has been reopened. */
static const char EARLIER[] = "{'time_us': 0, 'servers': {'a,1,9': {'t,,1': {'read_requests_count': 500},"
                              " 't,m,1': {'read_requests_count': 10, 'write_requests_count': 4}, 'u,,1': {}}}}";
static const char LATER[] =
    "{'time_us': 2000000, 'servers': {'a,1,9': {"
    " 't,,1': {'read_requests_count': 3, 'storefiles': 1, 'storefile_size_mb': 3072, 'data_locality': 1.0},"
    " 't,m,1': {'read_requests_count': 30, 'write_requests_count': 8, 'storefiles': 2, 'storefile_size_mb': 1024,"
    "           'data_locality': 0.0, 'compaction_state': 2}},"
    " 'b,1,9': {'u,,1': {'write_requests_count': 99}}, 'idle,1,9': {}}}";

static void assert_table(bool has_earlier, LoadsView view, const char *expected)
{
    json_auto_t *earlier = has_earlier ? json_of(EARLIER) : NULL;
    json_auto_t *later = json_of(LATER);
    json_auto_t *frame = loads_frame(earlier, later, &view);
    g_autoptr(GString) out = g_string_new(NULL);
    loads_render(out, frame, 0);
    cr_assert_str_eq(out->str, expected);
}

Test(loads, rates_leave_out_counters_that_started_again_and_locality_goes_by_size)
{
    assert_table(true, (LoadsView){"tables", loads_find_figure("requests")},
                 "3 servers, 3 regions, 12 requests/s, 4.0G in files, 1 compacting\n"
                 "NAME  REQ/S  READ/S  WRITE/S  SIZE  MEMSTORE  FILES  LOCAL  COMPACT  REGIONS\n"
                 "t        12      10        2  4.0G        0M      3    75%        1        2\n"
                 "u         0       0        0    0M        0M      0      -        0        1\n");
}

Test(loads, the_worst_locality_comes_first_and_none_last)
{
    assert_table(false, (LoadsView){"regions", loads_find_figure("locality")},
                 "3 servers, 3 regions, - requests/s, 4.0G in files, 1 compacting\n"
                 "NAME   REQ/S  READ/S  WRITE/S  SIZE  MEMSTORE  FILES  LOCAL  COMPACT  SERVER\n"
                 "t,m,1      -       -        -  1.0G        0M      2     0%        1  a:1\n"
                 "t,,1       -       -        -  3.0G        0M      1   100%        0  a:1\n"
                 "u,,1       -       -        -    0M        0M      0      -        0  b:1\n");
}
