#include "commands/keys/review.h"
#include "tests/unit/support.h"

/* No server that the lab runs will hold such a family. */
Test(key_review, prefix_tree_is_found)
{
    json_auto_t *schema = json_of("{'families': [{'name': 'f', 'attributes': {'DATA_BLOCK_ENCODING': 'PREFIX_TREE'}},"
                                  " {'name': 'g', 'attributes': {'DATA_BLOCK_ENCODING': 'PREFIX'}}]}");
    json_auto_t *findings = json_array();
    g_autoptr(GError) error = NULL;
    cr_assert(review_encodings(&(Review){.findings = findings, .table = "t", .schema = schema}, &error));
    cr_assert_eq(json_array_size(findings), 1);
    cr_assert_str_eq(json_text(json_array_get(findings, 0), "command"),
                     "alter 't', NAME => 'f', DATA_BLOCK_ENCODING => 'FAST_DIFF'; major_compact 't', 'f'");
}

Test(key_review, a_key_stays_text_in_a_command)
{
    g_autofree char *quoted = review_quote("it's \"#{exit}\" \\x5C");
    cr_assert_str_eq(quoted, "\"it's \\\"\\#{exit}\\\" \\x5C\"");
}
