#include "shell/argv.h"
#include "shell/history.h"
#include "tests/unit/support.h"

static json_t *arguments_of(const char *line, GError **error)
{
    g_auto(GStrv) argv = NULL;
    g_shell_parse_argv(line, NULL, &argv, NULL);
    g_auto(Invocation) invocation = {};
    if (!argv_parse(argv, &invocation, error))
        return NULL;
    return params_bind(invocation.command->params, invocation.command->options, invocation.typed, error);
}

Test(argv, flags_become_options_wherever_they_stand)
{
    g_autoptr(GError) error = NULL;
    assert_json(arguments_of("hbsh -C x copy_table --replace t --to=dr --json --families a,b --families c --deep false",
                             &error),
                "{'table': 't', 'replace': true, 'to': 'dr', 'families': ['a', 'b', 'c'], 'deep': false}");
    assert_json(arguments_of("hbsh put t -1 f:q -- --json", &error),
                "{'table': 't', 'row': '-1', 'column': 'f:q', 'value': '--json'}");
    assert_json(arguments_of("hbsh scan t --columns '[\"f:a,b\"]'", &error), "{'table': 't', 'columns': ['f:a,b']}");
    assert_json(arguments_of("hbsh create_namespace n a=1 b=2", &error),
                "{'namespace': 'n', 'properties': {'a': '1', 'b': '2'}}");
    cr_assert_null(arguments_of("hbsh copy_table t --to a --to b", &error));
    assert_error(&error, ERROR_USAGE, "--to is given twice");
}

Test(argv, export_takes_the_stock_tools_flags)
{
    g_autoptr(GError) error = NULL;
    assert_json(
        arguments_of(
            "hbsh export_snapshot -Dmapreduce.job.queuename=q -D yarn.x=1 -snapshot s -copy-to hdfs://n/h --mappers 16",
            &error),
        "{'snapshot': 's', 'copy_to': 'hdfs://n/h', 'mappers': 16}");
    cr_assert_null(arguments_of("hbsh export_snapshot -Dfs.s3a.secret.key=hidden", &error));
    assert_error(&error, ERROR_USAGE, "-Dfs.s3a.secret.key. Put");
}

Test(history, secrets_and_lines_that_begin_with_a_space_are_private)
{
    cr_assert(history_is_private(" list") && history_is_private("create 't', ENCRYPTION_KEY => 'k'") &&
              history_is_private("x 'sftp://a:b@h/'"));
    cr_assert(!history_is_private("describe 'passwords'") && !history_is_private("x 'sftp://a@h:22/p'"));
}
