#include "admin/admission.h"
#include "admin/audit.h"
#include "admin/openapi.h"
#include "admin/routes.h"
#include "base/text.h"
#include "tests/unit/support.h"

Test(serving, the_document_has_each_operation_with_each_of_its_fields)
{
    json_auto_t *document = openapi_document();
    for (const Operation *operation = admin_operations; operation < admin_operations + ADMIN_OPERATION_COUNT;
         operation++) {
        g_autofree char *method = g_ascii_strdown(operation->method, -1);
        const json_t *found =
            json_object_get(json_object_get(json_object_get(document, "paths"), operation->path), method);
        cr_assert_str_eq(json_text(found, "operationId"), operation->name);
        json_t *in_body = NULL;
        json_unpack(json_object_get(found, "requestBody"), "{s{s{s{so}}}}", "content", "application/json", "schema",
                    "properties", &in_body);
        for (const Field *field = operation->fields; field->name; field++) {
            bool in_url = json_find(json_object_get(found, "parameters"), "name", field->name);
            cr_assert(in_url != (json_object_get(in_body, field->name) != NULL), "%s", operation->name);
            cr_assert(!in_url || field->type <= FIELD_BYTES, "%s has more than text in its URL", operation->name);
        }
    }
}

Test(serving, only_brackets_outside_strings_count_as_nesting)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        int depth = g_rand_int_range(chance, 1, 2 * MAX_BODY_DEPTH);
        json_auto_t *value = json_null();
        for (int i = 0; i < depth; i++) {
            char key[6] = "";
            for (size_t at = 0; at + 1 < sizeof key; at++)
                key[at] = "[]{}\"\\,"[g_rand_int_range(chance, 0, 7)];
            value =
                i + 1 < depth && g_rand_boolean(chance) ? json_pack("[so]", key, value) : json_pack("{so}", key, value);
        }
        g_autofree char *text = json_dumps(value, 0);
        g_autoptr(GError) error = NULL;
        json_auto_t *input = json_object();
        cr_assert_eq(route_add_body(input, bytes_of_string(text), &error), depth <= MAX_BODY_DEPTH, "%s", text);
    }
}

Test(serving, an_audit_summary_is_bounded_and_has_no_values)
{
    json_auto_t *peer =
        json_of("{'id': 'p', 'cluster_key': 'zk:2181:/h', 'config': {'password': 'x'}, 'serial': true}");
    assert_json(audit_summary(&admin_operations[ADMIN_ADD_PEER], peer),
                "{'id': 'p', 'cluster_key': 'zk:2181:/h', 'config': ['password'], 'serial': true}");
    g_autofree char *long_key = g_strnfill(30000, 'k');
    json_auto_t *deletion = json_of("{'table': 't', 'rows': []}");
    for (int i = 0; i < 1000; i++)
        json_array_append_new(json_object_get(deletion, "rows"), json_string(long_key));
    json_auto_t *summary = audit_summary(&admin_operations[ADMIN_DELETE_CELLS], deletion);
    cr_assert(json_dumpb(summary, NULL, 0, 0) < 8000);
}

Test(serving, bodies_share_one_allowance)
{
    g_autoptr(GError) error = NULL;
    Admission *admission = admission_new(1);
    cr_assert(admission_hold(admission, MAX_HELD_BYTES, &error));
    cr_assert_not(admission_hold(admission, 1, &error));
    assert_error(&error, ERROR_BUSY, "no room");
    admission_release(admission, 1);
    cr_assert(admission_hold(admission, 1, &error));
    admission_free(admission);
}
