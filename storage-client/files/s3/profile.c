#include "files/s3/profile.h"

#include "base/text.h"

enum { MAX_FILE_SIZE = 1 << 20 };

bool s3_is_region(const char *text)
{
    return text && *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")];
}

/* A comment begins a line, or follows a blank. */
static char *cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        if (strchr("#;", *at) && (at == line || g_ascii_isspace(at[-1]))) {
            *at = '\0';
            break;
        }
    }
    return g_strstrip(line);
}

/* The name may have several blanks in it, and quotes. */
static json_t *begin_section(json_t *sections, const char *line)
{
    g_autofree char *inside = g_strstrip(g_strndup(line + 1, strlen(line) - 2));
    size_t first = strcspn(inside, " \t");
    g_autofree char *rest = g_strstrip(g_strdelimit(g_strdup(inside + first), "\"", ' '));
    g_autofree char *name = g_strdup_printf("%.*s%s%s", (int)first, inside, *rest ? " " : "", rest);
    if (!json_object_get(sections, name))
        json_object_set_new_nocheck(sections, name, json_object());
    return json_object_get(sections, name);
}

json_t *s3_profile_parse(const char *text, GError **error)
{
    json_auto_t *sections = json_object();
    json_t *section = NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *outer = NULL; /* a key with no value, under which those that are indented further lie */
    size_t outer_indent = 0;
    for (size_t i = 0; lines[i]; i++) {
        size_t indent = strspn(lines[i], " \t");
        char *line = cut_comment(lines[i]);
        char *sign = strpbrk(line, "=:");
        if (!*line)
            continue;
        if (indent <= outer_indent || *line == '[')
            g_clear_pointer(&outer, g_free);
        if (*line == '[' && g_str_has_suffix(line, "]")) {
            section = begin_section(sections, line);
            continue;
        }
        /* The line may hold a secret, so it is not shown. */
        if (!section || !sign)
            return fail_null(error, ERROR_USAGE, "Line %zu is neither a [section] nor a KEY = VALUE in one.", i + 1);
        g_autofree char *key = g_strchomp(g_ascii_strdown(line, sign - line));
        g_autofree char *name = outer ? g_strjoin(".", outer, key, NULL) : g_strdup(key);
        if (*g_strchug(sign + 1)) {
            json_object_set_new_nocheck(section, name, json_string_nocheck(sign + 1));
        } else if (!outer) {
            outer = g_steal_pointer(&key);
            outer_indent = indent;
        }
    }
    return json_incref(sections);
}

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static json_t *read_file(const char *name_variable, const char *usual, GError **error)
{
    g_autofree char *path = text_expand_home(either(variable(name_variable), usual));
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_object();
    g_autofree char *text = text_read_file(path, "AWS file", MAX_FILE_SIZE, error);
    json_t *sections = text ? s3_profile_parse(text, error) : NULL;
    if (text && !sections)
        g_prefix_error(error, "%s: ", path);
    return sections;
}

static const json_t *find_section(const json_t *sections, const char *kind, const char *name)
{
    g_autofree char *title = g_strjoin(" ", kind, name, NULL);
    return json_object_get(sections, title);
}

static void set(json_t *settings, const char *key, const char *value)
{
    if (value)
        json_object_set_new(settings, key, json_string_nocheck(value));
}

static bool take_keys_from_variables(json_t *settings, GError **error)
{
    set(settings, "key", variable("AWS_ACCESS_KEY_ID"));
    set(settings, "secret", variable("AWS_SECRET_ACCESS_KEY"));
    set(settings, "token", variable("AWS_SESSION_TOKEN"));
    set(settings, "origin", "AWS_ACCESS_KEY_ID");
    return (json_text(settings, "key") && json_text(settings, "secret")) ||
           fail(error, ERROR_USAGE, "Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.");
}

static bool take_keys_from_profile(json_t *settings, const char *name, const json_t *profile, GError **error)
{
    /* With a role, any keys in the profile are another identity's. */
    static const char *const others[] = {"role_arn", "sso_session", "sso_start_url", "credential_process"};
    bool has_keys = json_text(profile, "aws_access_key_id") && json_text(profile, "aws_secret_access_key");
    for (size_t i = 0; i < (has_keys ? 1 : G_N_ELEMENTS(others)); i++) {
        if (json_text(profile, others[i]))
            return fail(error, ERROR_USAGE,
                        "The AWS profile %s uses %s, and hbsh takes only keys. Get them with aws configure "
                        "export-credentials.",
                        name, others[i]);
    }
    g_autofree char *origin = g_strconcat("the AWS profile ", name, NULL);
    set(settings, "key", json_text(profile, "aws_access_key_id"));
    set(settings, "secret", json_text(profile, "aws_secret_access_key"));
    set(settings, "token", json_text(profile, "aws_session_token"));
    set(settings, "origin", origin);
    return has_keys || fail(error, ERROR_USAGE,
                            "S3 needs keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the profile %s a "
                            "pair in ~/.aws/credentials. hbsh asks no metadata service.",
                            name);
}

static bool take_server(json_t *settings, const json_t *profile, const json_t *config, GError **error)
{
    const char *services = json_text(profile, "services");
    const json_t *service = services ? find_section(config, "services", services) : NULL;
    if (services && !service)
        return fail(error, ERROR_USAGE, "The AWS config file has no section [services %s].", services);
    set(settings, "endpoint",
        either(either(variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL")),
               either(either(json_text(service, "s3.endpoint_url"), json_text(profile, "s3.endpoint_url")),
                      json_text(profile, "endpoint_url"))));
    set(settings, "region",
        either(either(variable("AWS_REGION"), variable("AWS_DEFAULT_REGION")),
               either(json_text(profile, "region"), "us-east-1")));
    set(settings, "addressing", json_text(profile, "s3.addressing_style"));
    const char *bundle = either(variable("AWS_CA_BUNDLE"), json_text(profile, "ca_bundle"));
    g_autofree char *ca_file = bundle ? text_expand_home(bundle) : NULL;
    set(settings, "ca_file", ca_file);
    return s3_is_region(json_text(settings, "region")) ||
           fail(error, ERROR_USAGE, "'%.100s' is not the name of an AWS region.", json_text(settings, "region"));
}

json_t *s3_profile_load(GError **error)
{
    json_auto_t *config = read_file("AWS_CONFIG_FILE", "~/.aws/config", error);
    json_auto_t *credentials = config ? read_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", error) : NULL;
    if (!credentials)
        return NULL;
    const char *name = either(either(variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE")), "default");
    bool is_default = text_equal(name, "default");
    const json_t *layers[] = {is_default ? json_object_get(config, name) : NULL, find_section(config, "profile", name),
                              json_object_get(credentials, name)};
    if (!is_default && !layers[1] && !layers[2])
        return fail_null(error, ERROR_USAGE, "Neither of the AWS files has a profile %s.", name);
    json_auto_t *profile = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        /* A token belongs to the key beside it. */
        if (json_text(layers[i], "aws_access_key_id"))
            json_object_del(profile, "aws_session_token");
        json_object_update(profile, (json_t *)layers[i]);
    }
    json_auto_t *settings = json_object();
    bool has_keys = variable("AWS_ACCESS_KEY_ID") || variable("AWS_SECRET_ACCESS_KEY")
                        ? take_keys_from_variables(settings, error)
                        : take_keys_from_profile(settings, name, profile, error);
    return has_keys && take_server(settings, profile, config, error) ? json_incref(settings) : NULL;
}
