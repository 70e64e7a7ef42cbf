/* What a worker is handed. */
#include "files/hdfs/sasl.pb-c.h"
#include "files/hdfs/tokens.h"
#include "replication/shards/order.h"
#include "tests/fuzz/fuzz.h"

#define TOKEN "{'identifier': 'id', 'password': 'secret', 'kind': 'HDFS_DELEGATION_TOKEN', 'service': 'host:1'}"

static GByteArray *rewrite_tokens(Bytes file)
{
    g_autoptr(GPtrArray) tokens = tokens_parse(file);
    return tokens ? tokens_format(tokens) : NULL;
}

static bool run_tokens(Bytes input, GError **error)
{
    g_autoptr(GByteArray) file = rewrite_tokens(input);
    if (!file)
        return fail(error, ERROR_CORRUPT, "It is damaged.");
    g_autoptr(GByteArray) again = rewrite_tokens(bytes_of_array(file));
    g_assert(again && bytes_compare(bytes_of_array(file), bytes_of_array(again)) == 0);
    return true;
}

static void sow_tokens(Seeds *seeds)
{
    GByteArray *file = append_delimited(seed_of("HDTS\1"), &hdfs__credentials__descriptor,
                                        "{'tokens': [{'alias': 'a', 'token': " TOKEN "}]}");
    seed_good(seeds, rewrite_tokens(bytes_of_array(file)));
    seed_good(seeds, file);
}

static char *rewrite_list(Bytes text, GError **error)
{
    g_autoptr(Plan) plan = plan_new(NULL);
    Export export = {.plan = plan};
    json_auto_t *list = order_parse_list(text, &export, error);
    return list ? order_format_list(plan->files, export.bytes_per_second) : NULL;
}

static bool run_list(Bytes input, GError **error)
{
    g_autofree char *list = rewrite_list(input, error);
    g_autofree char *again = list ? rewrite_list(bytes_of_string(list), error) : NULL;
    g_assert_cmpstr(list, ==, again);
    return list != NULL;
}

static void sow_list(Seeds *seeds)
{
    json_auto_t *list = json_quoted("{'format': 1, 'bytes_per_second': 5, "
                                    "'files': [{'key': 'n/t/r/f/ab', 'size': 2, 'crc': 3, 'host': 'h'}]}");
    g_autofree char *text = json_dumps(list, 0);
    seed_good(seeds, seed_of(text));
}

const Target shard_targets[] = {
    {"tokens", run_tokens, sow_tokens},
    {"shard_list", run_list, sow_list},
    {},
};
