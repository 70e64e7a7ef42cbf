#include "files/hdfs_site.h"
#include "files/namenodes.h"
#include "files/webhdfs/file_sum.h"
#include "tests/unit/support.h"

#include <string.h>

static Site *production(void)
{
    static const char *const settings[][2] = {
        {"fs.defaultFS", "hdfs://prod"},
        {"dfs.nameservices", "broken,\n prod , solo"},
        {"dfs.ha.namenodes.broken", "x,y"},
        {"dfs.ha.namenodes.prod", "nn1, nn2"},
        {"dfs.namenode.rpc-address.prod.nn1", "a:9000"},
        {"dfs.namenode.rpc-address.prod.nn2", "b"},
        {"dfs.namenode.http-address.prod.nn1", "0.0.0.0:50070"},
        {"dfs.namenode.https-address.prod.nn2", "web-b:443"},
        {"dfs.namenode.rpc-address.solo", "[::1]:1"},
    };
    g_autoptr(GError) error = NULL;
    Site *site = site_load(NULL, &error);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        site_set(site, settings[i][0], settings[i][1]);
    return site;
}

/* Takes the list over. What is wanted is its text, or a part of the error. */
static void assert_list(GArray *list, GError **error, const char *wanted)
{
    g_autoptr(GArray) owned = list;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; list && i < list->len; i++) {
        const Address *address = &g_array_index(list, Address, i);
        g_string_append_printf(text, "%s%s:%d", i ? "," : "", address->host, address->port);
    }
    if (list)
        cr_assert_str_eq(text->str, wanted);
    else
        assert_error(error, (ErrorKind)(*error)->code, wanted);
}

Test(namenodes, an_authority_resolves_alike_from_site_files_and_from_a_server)
{
    static const struct {
        const char *authority;
        NameNodePort port;
        const char *wanted;
    } cases[] = {
        {"prod", NAMENODE_RPC, "a:9000,b:8020"},
        {"PROD:8020", NAMENODE_RPC, "a:9000,b:8020"},
        {"b", NAMENODE_RPC, "a:9000,b:8020"},
        {"prod:1", NAMENODE_RPC, "prod:1"},
        {"prod", NAMENODE_HTTP, "a:50070,b:9870"},
        {"prod", NAMENODE_HTTPS, "a:9871,web-b:443"},
        {"solo", NAMENODE_RPC, "::1:1"},
        {"c,[::1]:2", NAMENODE_HTTP, "c:9870,::1:2"},
        {"broken", NAMENODE_RPC, "do not set dfs.namenode.rpc-address.broken.x"},
        {"c,", NAMENODE_RPC, "not a host name"},
        {"", NAMENODE_RPC, "not a host name"},
        {"a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a", NAMENODE_RPC, "at most 16"},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Site) site = production();
    g_autoptr(Site) remote = site_load(NULL, &error);
    json_auto_t *exported = hdfs_site_export(site);
    hdfs_site_import(remote, exported);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_list(hdfs_site_resolve(site, cases[i].authority, cases[i].port, &error), &error, cases[i].wanted);
        assert_list(hdfs_site_resolve(remote, cases[i].authority, cases[i].port, &error), &error, cases[i].wanted);
    }
}

Test(namenodes, a_server_sets_nothing_else_and_reads_no_variable)
{
    g_autoptr(Site) site = production();
    json_auto_t *given = json_of("{'hadoop.rpc.protection': 'authentication', 'dfs.http.policy': '${env.HOME}', "
                                 "'fs.defaultFS': 'hdfs://other', 'dfs.encrypt.data.transfer': 1}");
    json_auto_t *before = hdfs_site_export(site);
    hdfs_site_import(site, given);
    json_auto_t *after = hdfs_site_export(site);
    cr_assert(json_equal(before, after));
    cr_assert_null(site_get(site, "hadoop.rpc.protection", NULL));
}

Test(namenodes, webhdfs_is_taken_with_tls_if_it_has_that_and_never_in_place_of_encryption)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Site) site = production();
    NameNodePort port;
    assert_list(hdfs_site_find_web(site, &(Address){"b", 8020}, &port, &error), &error, "a:50070,b:9870");
    assert_list(hdfs_site_find_web(site, &(Address){"c", 8020}, &port, &error), &error, "do not say where c:8020");
    site_set(site, "dfs.data.transfer.protection", "privacy");
    assert_list(hdfs_site_find_web(site, &(Address){"b", 8020}, &port, &error), &error, "no TLS");
    site_set(site, "dfs.http.policy", "HTTP_AND_HTTPS");
    assert_list(hdfs_site_find_web(site, &(Address){"b", 8020}, &port, &error), &error, "a:9871,web-b:443");
    cr_assert_eq(port, NAMENODE_HTTPS);
}

typedef struct {
    const char *answers; /* a letter for each attempt: Unreachable, Lost, Standby, Busy, Denied, or else success */
    GString *asked;
} Script;

static bool follow_script(void *context, guint index, GError **error)
{
    static const char letters[] = "ULSBD";
    static const ErrorKind kinds[] = {ERROR_UNREACHABLE, ERROR_LOST, ERROR_MOVED, ERROR_BUSY, ERROR_DENIED};
    Script *script = context;
    cr_assert(*script->answers);
    const char *letter = strchr(letters, *script->answers++);
    g_string_append_printf(script->asked, "%u", index);
    return !letter || fail(error, kinds[letter - letters], "No.");
}

Test(namenodes, only_one_that_is_away_is_passed_over)
{
    static const char *const cases[][2] = {
        {"+", "0"}, {"US+", "012"}, {"LSSLS+", "012012"}, {"SBB+", "0111"}, {"SD", "01"}, {"UUU", "012"},
    };
    g_autoptr(GArray) addresses = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Address)), 3);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) asked = g_string_new(NULL);
        bool done = namenodes_try(&(NameNodes){addresses}, 600, follow_script, &(Script){cases[i][0], asked}, &error);
        cr_assert_eq(done, g_str_has_suffix(cases[i][0], "+"));
        cr_assert_str_eq(asked->str, cases[i][1]);
    }
}

Test(namenodes, a_file_sum_does_not_depend_on_the_pieces)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(17);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) data = random_bytes(chance, 6000);
        g_autoptr(FileSum) whole = file_sum_new(1024);
        g_autoptr(FileSum) pieces = file_sum_new(1024);
        file_sum_add(whole, bytes_of_buffer(data));
        for (size_t at = 0, step; at < data->len; at += step) {
            step = (size_t)g_rand_int_range(chance, 0, (gint32)MIN(data->len - at, 1500) + 1);
            file_sum_add(pieces, (Bytes){step, (guint8 *)data->str + at});
        }
        g_autofree char *first = file_sum_end(whole);
        g_autofree char *second = file_sum_end(pieces);
        cr_assert_str_eq(first, second);
    }
}

Test(namenodes, hosts_are_mapped_by_name_and_by_port)
{
    static const struct {
        Address from, to;
    } cases[] = {
        {{"DN1", 1}, {"10.0.0.1", 1}},
        {{"dn1", 9864}, {"::1", 2}},
        {{"dn2", 3}, {"gateway", 4}},
        {{"dn3", 5}, {"dn3", 5}},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) map = host_map_parse("dn1 = 10.0.0.1, dn1:9864=[::1]:2  dn2=gateway:4,", &error);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Address to = host_map_apply(map, &cases[i].from);
        cr_assert(strcmp(to.host, cases[i].to.host) == 0 && to.port == cases[i].to.port);
    }
    cr_assert_null(host_map_parse("10.0.0.1 dn1", &error));
    assert_error(&error, ERROR_USAGE, "'10.0.0.1', which is not HOST[:PORT]=");
    cr_assert_null(host_map_parse("a=b A=c", &error));
    assert_error(&error, ERROR_USAGE, "maps A twice");
}
