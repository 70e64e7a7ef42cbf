#include "commands/ddl/ddl.h"
#include "tests/unit/support.h"

static json_t *altered(json_t *changes, GError **error)
{
    json_auto_t *specs = changes;
    json_auto_t *schema = json_of("{'attributes': {'coprocessor$1': '|A|1|'}, 'configuration': {}, 'families': []}");
    json_auto_t *rest = json_object();
    return specs_apply(specs, command_find("alter")->options, schema, rest, error) ? json_incref(schema) : NULL;
}

Test(specs, any_bytes_that_describe_prints_read_back)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) bytes = g_string_append_c(random_bytes(chance, 12), '.');
        json_auto_t *printed = json_escaped(bytes_of_buffer(bytes));
        json_auto_t *schema = altered(json_pack("[{s{s{sO}}} {ss s{sO}}]", "TABLE_ATTRIBUTES", "METADATA", "k", printed,
                                                "NAME", "f", "CONFIGURATION", "k", printed),
                                      &error);
        const json_t *family = json_array_get(json_object_get(schema, "families"), 0);
        cr_assert(json_equal(json_object_get(json_object_get(schema, "attributes"), "k"), printed));
        cr_assert(json_equal(json_object_get(json_object_get(family, "configuration"), "k"), printed));
    }
}

Test(specs, other_backslashes_stand_for_themselves)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *schema = altered(json_of("[{'METADATA': {'a': 'C:\\\\xfiles', 'b': '\\\\x41'}}]"), &error);
    assert_json(json_incref(json_object_get(schema, "attributes")),
                "{'coprocessor$1': '|A|1|', 'a': 'C:\\\\x5Cxfiles', 'b': '\\\\x5Cx41'}");
}

Test(specs, a_described_coprocessor_never_displaces_another)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *schema = altered(
        json_of(
            "[{'TABLE_ATTRIBUTES': {'coprocessor$1': '|B|1|', 'coprocessor$5': '|A|2|', 'coprocessor$7': '|C|1|'}}]"),
        &error);
    assert_json(json_incref(json_object_get(schema, "attributes")),
                "{'coprocessor$1': '|A|2|', 'coprocessor$2': '|B|1|', 'coprocessor$7': '|C|1|'}");
    cr_assert_null(altered(json_of("[{'coprocessor': '|A|2|'}]"), &error));
    assert_error(&error, ERROR_USAGE, "already exists");
    cr_assert_null(altered(json_of("[{'TABLE_ATTRIBUTES': {'TABLE_ATTRIBUTES': {}}}]"), &error));
    assert_error(&error, ERROR_USAGE, "one hash");
}
