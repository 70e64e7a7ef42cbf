/* Nothing here connects to anything. */
#include "files/s3/multipart.h"
#include "files/s3/profile.h"
#include "tests/unit/support.h"

TestSuite(s3, .fini = scratch_remove);

#define HASH_OF_NOTHING "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

/* The values are those that AWS publishes with its description of the Authorization header. */
Test(s3, signatures_match_the_published_examples)
{
    const struct {
        const char *method, *key;
        const S3Field *query, *headers;
        const char *body_hash, *ending;
    } cases[] = {
        {"GET", "test.txt", NULL, S3_FIELDS({"range", "bytes=0-9"}), HASH_OF_NOTHING,
         "Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request,"
         "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date,"
         "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"},
        {"PUT", "test$file.text", NULL,
         S3_FIELDS({"x-amz-storage-class", "REDUCED_REDUNDANCY"}, {"date", "Fri, 24 May 2013 00:00:00 GMT"}),
         "44ce7dd67c959e0d3524ffac1771dfbba87d2b6b4b4e99e42034a8b803f8b072",
         "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd"},
        {"GET", "", S3_FIELDS({"lifecycle", ""}), NULL, HASH_OF_NOTHING,
         "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543"},
        {"GET", "", S3_FIELDS({"prefix", "J"}, {"marker", NULL}, {"max-keys", "2"}), NULL, HASH_OF_NOTHING,
         "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"},
    };
    json_auto_t *settings =
        json_of("{'key': 'AKIAIOSFODNN7EXAMPLE', 'secret': 'wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY',"
                "'region': 'us-east-1', 'endpoint': 'https://s3.amazonaws.com', 'addressing': 'virtual'}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(S3Target) target = {};
        cr_assert(s3_target_init(&target, settings, "examplebucket", cases[i].key, cases[i].query, &error));
        g_auto(GStrv) headers =
            s3_sign(settings, &(S3Signing){cases[i].method, &target, cases[i].headers, cases[i].body_hash, 1369353600});
        cr_assert(g_str_has_suffix(headers[g_strv_length(headers) - 1], cases[i].ending), "case %zu", i);
    }
}

Test(s3, urls_follow_the_region_the_endpoint_and_the_buckets_name)
{
    static const char *const cases[][4] = {
        {"{'region': 'eu-west-2'}", "b", "a/t=r-h é+",
         "https://b.s3.eu-west-2.amazonaws.com/a/t%3Dr-h%20%C3%A9%2B?p=x%2F"},
        {"{'region': 'cn-north-1'}", "b.c", "", "https://s3.cn-north-1.amazonaws.com.cn/b.c?p=x%2F"},
        {"{'region': 'r', 'addressing': 'path'}", "b", "d/", "https://s3.r.amazonaws.com/b/d/?p=x%2F"},
        {"{'region': 'r', 'endpoint': 'HTTP://[::1]:9000/s3/'}", "b", "k", "http://[::1]:9000/s3/b/k?p=x%2F"},
        {"{'region': 'r', 'endpoint': 'localhost:9000'}", "b", "k", NULL},
        {"{'region': 'r', 'endpoint': 'https://me:secret@localhost'}", "b", "k", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        json_auto_t *settings = json_of(cases[i][0]);
        g_auto(S3Target) target = {};
        s3_target_init(&target, settings, cases[i][1], cases[i][2], S3_FIELDS({"p", "x/"}), &error);
        if (cases[i][3])
            cr_assert_str_eq(target.url, cases[i][3]);
        else
            assert_error(&error, ERROR_USAGE, "must be http(s)://");
    }
}

static void use_files(const char *config, const char *credentials)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "AWS_"))
            g_unsetenv(*name);
    }
    g_setenv("AWS_CONFIG_FILE", scratch_file("config", config), true);
    g_setenv("AWS_SHARED_CREDENTIALS_FILE", scratch_file("credentials", credentials), true);
}

Test(s3, variables_come_before_the_credentials_file_and_that_before_the_config_file)
{
    g_autoptr(GError) error = NULL;
    use_files(
        "\xEF\xBB\xBF# note\r\n[default]\r\nregion=wrong\r\n\r\n[ profile  \"dr site\" ] ; note\r\n"
        "s3 =\r\n  addressing_style = virtual\r\n  region = nested\r\nREGION = eu-west-2 # note\r\n"
        "aws_access_key_id = old\r\naws_session_token = old\r\nservices = own\r\nendpoint_url = http://general\r\n"
        "[services own]\r\ns3 =\r\n\tendpoint_url = http://own:1\r\n",
        "[dr site]\n  aws_access_key_id = K\n  aws_secret_access_key: a#b=\n");
    g_setenv("AWS_PROFILE", "dr site", true);
    assert_json(s3_profile_load(&error), "{'key': 'K', 'secret': 'a#b=', 'origin': 'the AWS profile dr site',"
                                         "'endpoint': 'http://own:1', 'region': 'eu-west-2', 'addressing': 'virtual'}");
    static const char *const variables[][2] = {
        {"AWS_ACCESS_KEY_ID", "k"},
        {"AWS_SECRET_ACCESS_KEY", "s"},
        {"AWS_SESSION_TOKEN", "t"},
        {"AWS_REGION", ""},
        {"AWS_DEFAULT_REGION", "r"},
        {"AWS_ENDPOINT_URL_S3", "http://e"},
        {"AWS_ENDPOINT_URL", "http://general"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_setenv(variables[i][0], variables[i][1], true);
    assert_json(s3_profile_load(&error), "{'key': 'k', 'secret': 's', 'token': 't', 'origin': 'AWS_ACCESS_KEY_ID',"
                                         "'endpoint': 'http://e', 'region': 'r', 'addressing': 'virtual'}");
}

Test(s3, settings_that_cannot_be_used_say_why)
{
#define KEYS "[default]\naws_access_key_id=k\naws_secret_access_key=s\n"
    static const char *const cases[][4] = {
        {"", "asks no metadata service"},
        {KEYS, "Set both", "AWS_ACCESS_KEY_ID", "k"},
        {KEYS, "has a profile typo", "AWS_PROFILE", "typo"},
        {KEYS, "not the name of an AWS region", "AWS_REGION", "elsewhere.example/"},
        {KEYS "role_arn = r", "uses role_arn"},
        {KEYS "services = x", "no section [services x]"},
        {"[default]\nsso_session = s", "uses sso_session"},
        {"[default]\n\nbare-secret", "config: Line 3 is neither"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        use_files(cases[i][0], "");
        if (cases[i][2])
            g_setenv(cases[i][2], cases[i][3], true);
        cr_assert_null(s3_profile_load(&error));
        assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}

Test(s3, a_reply_is_read_whole_or_not_at_all)
{
    static const char text[] =
        "<?xml version='1.0'?>\n<R xmlns='x'> <C><K>a&amp;&#34;b </K></C><C><K/></C><T>t</T></R>";
    assert_json(s3_xml_parse(bytes_of_string(text), "R"), "{'C': [{'K': ['a&\\\"b ']}, {'K': ['']}], 'T': ['t']}");
    cr_assert_null(s3_xml_parse(bytes_of_string(text), "Error"));
    for (size_t length = 0; length < strlen(text); length++)
        cr_assert_null(s3_xml_parse((Bytes){length, (guint8 *)text}, "R"));
}

Test(s3, any_text_is_parsed_or_refused)
{
    static const char *const pieces[] = {"<R>", "<R>", "<R>", "</R>", "<R/>", "&", "\xFF", "[",    "]",
                                         "=",   "\n",  "\n",  " ",    "#",    "k", "\"",   "[a]\n"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new(round % 2 ? "[a]\n" : "");
        for (int i = g_rand_int_range(chance, 0, 40); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(chance, 0, round % 3 ? G_N_ELEMENTS(pieces) : 5)]);
        g_autoptr(GError) error = NULL;
        json_auto_t *sections = s3_profile_parse(text->str, &error);
        cr_assert(!sections != !error);
        json_decref(s3_xml_parse(bytes_of_buffer(text), "R"));
    }
}

Test(s3, a_file_of_any_size_fits_in_the_parts_allowed)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(4);
    for (int round = 0; round < 10000; round++) {
        guint64 size = round < 100 ? (guint64)(round / 2 + 1) * S3_MAX_PARTS * (1 << 20) + (guint64)round % 2
                                   : 1 + ((guint64)g_rand_int(chance) << g_rand_int_range(chance, 0, 11));
        size_t part = s3_part_size(size, 0);
        cr_assert(part >= 5 << 20 && part * S3_MAX_PARTS >= size && part == s3_part_size(size, S3_MAX_PARTS - 1));
        cr_assert(part <= 96 << 20 || size > 1000000000000);
    }
}
