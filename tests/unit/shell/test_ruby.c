#include "shell/ruby/ruby.h"
#include "tests/unit/support.h"

/* With no message, the script must pass. */
static void assert_checked(const char *script, const char *message)
{
    g_autoptr(Ruby) ruby = ruby_new(NULL, NULL);
    ruby_set_source_name(ruby, "s");
    g_autoptr(GError) error = NULL;
    cr_assert_eq(ruby_check(ruby, script, &error), !message, "%s: %s", script, error ? error->message : "passed");
    if (message)
        assert_error(&error, ERROR_USAGE, message);
}

Test(ruby, java_is_refused_with_its_line)
{
    assert_checked("list\nc = org.apache.hadoop.hbase.HBaseConfiguration.create", "Configuration needs Java");
    assert_checked("java_import 'org.a.RowFilter'\n\nputs \"#{RowFilter.new}\"", "as text, as in FILTER");
    assert_checked("import org.a.Put;\r\ndef f\r\n  Put.new\r\nend", "(s, line 3)");
    assert_checked("put 't', 'r', 'f:q', Bytes.toBytes(1)", "Bytes needs Java");
    assert_checked("@shell.admin.list", "@shell needs Java");
    assert_checked("Java::OrgApacheHadoopHbaseClient::Scan.new", "Scan needs Java");
    assert_checked("x = HConstants::EMPTY_START_ROW", "HConstants needs Java");
}

Test(ruby, text_imports_and_constants_are_not_java)
{
    assert_checked("include Java\nimport java.util.Date\njava_import('org.a.B')\nimport org.a.B::C\nlist", NULL);
    assert_checked("a = 'org.a.B' # Bytes.x\nb = <<E + %q(HTable)\n  java.io.File\nE\n=begin\nBytes\n=end\n/org.a.B/",
                   NULL);
    assert_checked("f org.apache.hadoop.hbase.HConstants::FOREVER, JInteger::MAX_VALUE, {coprocessor$1 => 1}", NULL);
    assert_checked("TableName = 't'\nmodule Bytes; end\nlist TableName, Bytes", NULL);
    assert_checked("def import(file); end\nimport 'orders.csv'\norg = 'a'\norg.size", NULL);
}

Test(ruby, every_form_of_rescue_still_parses)
{
    assert_checked("begin\nrescue\nrescue A, B::C # why\nrescue A => e\nrescue => e; raise\nrescue A then 1\n"
                   "rescue A,\n B\nrescue *LIST\nrescue => @e\n  raise if x\nelse\nend\nx = f rescue nil\n"
                   "y = (f rescue raise)\nf rescue\n  1",
                   NULL);
}

Test(ruby, text_that_was_pasted_from_a_page_is_read_or_explained)
{
    assert_checked("create\u00A0't',\u00A0{NAME\u00A0=>\u200B'\u2018f\u2019'} # \u201Cwhy\u201D", NULL);
    assert_checked("list\ncreate \u2018t\u2019, \u2018f\u2019", "curly quote. Ruby needs a straight one. (s, line 2)");
}
