#include "admin/servers.h"
#include "tests/unit/support.h"

static json_t *choose(const char *request, GError **error)
{
    json_auto_t *known = json_of("['a.x,1,7', 'a.x,10,8', 'a.xy,1,9']");
    json_auto_t *input = json_of(request);
    return servers_filter(known, "live", input, error);
}

Test(servers, a_short_name_matches_whole_parts_only)
{
    g_autoptr(GError) error = NULL;
    assert_json(choose("{'servers': ['A.x', 'a.x,1']}", &error), "['a.x,1,7', 'a.x,10,8']");
    assert_json(choose("{'server': 'a.x:1'}", &error), "['a.x,1,7']");
    assert_json(choose("{'servers': ['*']}", &error), "['a.x,1,7', 'a.x,10,8', 'a.xy,1,9']");
    static const char *const strangers[] = {"{'server': 'a'}", "{'server': ''}", "{'server': '*'}",
                                            "{'server': 'a.x,1,70'}", "{'servers': ['a.x', 'a.x,']}"};
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++) {
        cr_assert_null(choose(strangers[i], &error), "%s", strangers[i]);
        assert_error(&error, ERROR_NOT_FOUND, "No live server");
    }
}

Test(servers, one_server_is_never_picked_from_several)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(choose("{'server': 'a.x'}", &error));
    assert_error(&error, ERROR_USAGE, "matches 2 servers");
}
