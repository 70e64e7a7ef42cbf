#include "tabular/import/load.h"
#include "tests/unit/support.h"

/* The lab's servers have no key provider, and so no such family. */
Test(load, an_encrypted_family_is_refused)
{
    json_auto_t *schema = json_of("{'name': 'f', 'attributes': {'ENCRYPTION': 'AES'}}");
    g_autoptr(GString) name = g_string_new("f");
    Load load = {.table = "t", .families = &(Family){schema, "f", name}, .family_count = 1};
    g_autoptr(GError) error = NULL;
    cr_assert_null(load_use_family(&load, bytes_of_buffer(name), &error));
    assert_error(&error, ERROR_FAILED, "is encrypted");
}

Test(load, a_timestamp_expires_with_the_ttl_of_a_family_that_is_used)
{
    json_auto_t *hour = json_of("{'attributes': {'TTL': '3600'}}");
    json_auto_t *forever = json_of("{'attributes': {'TTL': '2147483647'}}");
    Family families[] = {{forever, .is_used = true}, {hour}};
    Load load = {.families = families, .family_count = 2};
    gint64 now = g_get_real_time() / 1000;
    cr_assert(!load_has_expired(&load, 0));
    families[1].is_used = true;
    cr_assert(load_has_expired(&load, now - 3700 * 1000) && !load_has_expired(&load, now - 3000 * 1000));
}
