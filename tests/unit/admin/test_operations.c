#include "admin/http_client.h"
#include "admin/routes.h"
#include "tests/unit/support.h"

Test(operations, each_is_found_by_its_own_route_and_declares_its_paths_fields)
{
    g_autoptr(GRegex) holes = g_regex_new("\\{\\w+\\}", 0, 0, NULL);
    for (const Operation *operation = admin_operations; operation < admin_operations + ADMIN_OPERATION_COUNT;
         operation++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *path = g_regex_replace_literal(holes, operation->path, -1, 0, "7", 0, NULL);
        json_auto_t *input = json_object();
        cr_assert_eq(route_find(operation->method, path, input, &error), operation, "%s", operation->name);
        const char *name;
        json_t *value;
        json_object_foreach (input, name, value)
            cr_assert(operation_field(operation, name)->required, "%s of %s", name, operation->name);
    }
}

Test(operations, a_nonce_is_made_once_and_table_names_take_their_normal_form)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *input = json_of("{'table': 'default:t'}");
    json_auto_t *first = operation_prepare(&admin_operations[ADMIN_DROP_TABLE], input, &error);
    json_auto_t *second = operation_prepare(&admin_operations[ADMIN_DROP_TABLE], first, &error);
    cr_assert_str_eq(json_text(first, "table"), "t");
    cr_assert(json_int(first, "nonce") > 0 && json_equal(first, second));
}

Test(operations, the_client_will_not_send_a_token_in_the_clear)
{
    g_autoptr(GError) error = NULL;
    /* Making a client connects to nothing. */
    json_auto_t *settings = json_of("{'name': 'x', 'rest': 'http://192.0.2.1:16080'}");
    g_autoptr(Remote) remote = remote_new(NULL, settings, &error);
    cr_assert_null(http_client_new(remote, &error));
    assert_error(&error, ERROR_USAGE, "Use https");
}
