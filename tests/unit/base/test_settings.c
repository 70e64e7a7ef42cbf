#include "base/config.h"
#include "base/site.h"
#include "hbase/client.h"
#include "tests/unit/support.h"

TestSuite(config, .fini = scratch_remove);
TestSuite(site, .fini = scratch_remove);

static json_t *resolve(const char *text, const char *cluster, GError **error)
{
    g_unsetenv("HBSH_CLUSTER");
    g_autoptr(Config) config = config_load(scratch_file("hbsh.conf", text), error);
    return config ? config_resolve_cluster(config, cluster, error) : NULL;
}

Test(config, a_file_gives_the_same_settings_however_it_was_saved)
{
    static const char *const texts[] = {
        "[cluster a]\nconf = /x y\nprotected = true\ntimeout = 5\ndefault = true\n",
        "[cluster a]\rconf = '/x y' # where\rprotected = true # why\rtimeout = 5\rdefault = true\r",
        "\xEF\xBB\xBF# title\r\n\r\n[cluster a]\r\nconf=/x y/\r\nprotected=yes \r\n\r\ntimeout = 5\r\ndefault = on",
        "[Cluster  \"a\"]\n  CONF = \"/x y\"\n  Protected = TRUE\n[cluster a]\n\ttimeout\t=\t5\ndefault=1\n",
        "[cluster\u00A0a]\nconf =\u00A0/x y\u00A0\nprotected\u00A0= true\ntimeout = 5\ndefault = true\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        assert_json(resolve(texts[i], NULL, &error),
                    "{'name': 'a', 'conf': '/x y', 'protected': true, 'timeout': 5, 'default': true}");
    }
}

Test(config, a_mistake_names_its_section_and_key)
{
    static const char *const cases[][2] = {
        {"[cluster a]\nprotceted = true", "[cluster a] protceted: there is no such key. Did you mean protected?"},
        {"[cluster a]\nprotected = maybe", "[cluster a] protected: 'maybe' is neither"},
        {"[cluster a]\ntimeout = 0", "timeout: '0' is not a whole number"},
        {"[cluster a]\nconf =", "conf: it has no value"},
        {"[clutser a]", "should be [cluster NAME]"},
        {"conf = /x", "Lines are [section]"},
        {"[cluster a]\ndefault = true\n[cluster b]\ndefault = true", "both a and b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(resolve(cases[i][0], NULL, &error));
        assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}

Test(config, paths_are_relative_to_the_file_and_a_directory_keeps_its_protection)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *settings = resolve("[cluster prod]\nconf = .\nprotected = true", scratch(), &error);
    cr_assert_str_eq(json_text(settings, "name"), "prod");
    cr_assert(json_flag(settings, "protected"));
}

#define PROPERTY(name, value) "<property><name>" name "</name><value>" value "</value></property>"

static void assert_setting(const Site *site, const char *key, const char *expected)
{
    g_autofree char *value = site_get(site, key, "fallback");
    cr_assert_str_eq(value, expected);
}

Test(site, includes_variables_and_final_values_work_as_in_hadoop)
{
    g_setenv("HBSH_SET", "env", TRUE);
    scratch_file("more.xml", "<configuration>" PROPERTY("included", "\n  a,b\n") "</configuration>");
    scratch_file("core-site.xml",
                 "\xEF\xBB\xBF<configuration><property><name>fixed</name><value>first</value><final>true</final>"
                 "</property>" PROPERTY("open", "first") PROPERTY("which", "open") "</configuration>");
    scratch_file(
        "hbase-site.xml",
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='more.xml'/>" PROPERTY(
            "fixed", "second") PROPERTY("open", "second") PROPERTY("empty", "") PROPERTY("loop", "${loop}")
            PROPERTY("mixed", "${${which}}-${env.HBSH_SET:-no}-${env.HBSH_UNSET:-no}-${unknown}") "</configuration>");
    g_autoptr(GError) error = NULL;
    g_autoptr(Site) site = site_load(scratch(), &error);
    assert_setting(site, "included", "a,b");
    assert_setting(site, "fixed", "first");
    assert_setting(site, "empty", "fallback");
    assert_setting(site, "loop", "${loop}");
    assert_setting(site, "mixed", "second-env-no-${unknown}");
}

Test(site, broken_xml_is_refused_with_its_line)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(site_load(scratch(), &error));
    assert_error(&error, ERROR_USAGE, "no hbase-site.xml");
    scratch_file("hbase-site.xml", "<configuration>\n<property></configuration>");
    cr_assert_null(site_load(scratch(), &error));
    assert_error(&error, ERROR_USAGE, "hbase-site.xml: line 2");
}

Test(site, a_root_with_no_scheme_lies_on_the_default_file_system)
{
    scratch_file("hbase-site.xml", "<configuration>" PROPERTY("fs.defaultFS", "hdfs://nn:9000/")
                                       PROPERTY("hbase.rootdir", "/hbase") "</configuration>");
    g_autoptr(GError) error = NULL;
    json_auto_t *settings = json_pack("{ss}", "conf", scratch());
    HBase *hbase = hbase_new(NULL, settings, &error);
    g_autofree char *root = hbase_root_url(hbase);
    hbase_free(hbase);
    cr_assert_str_eq(root, "hdfs://nn:9000/hbase");
}
