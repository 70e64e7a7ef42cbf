#include "base/config.h"

#include "base/suggestion.h"
#include "base/text.h"

enum { MAX_CONFIG_SIZE = 1 << 20 };

typedef enum { VALUE_TEXT, VALUE_PATH, VALUE_PATH_OR_URL, VALUE_BOOL, VALUE_COUNT } ValueType;

static const struct {
    const char *section, *key;
    ValueType type;
} known_keys[] = {
    {"cluster", "bandwidth", VALUE_COUNT},
    {"cluster", "ca_file", VALUE_PATH},
    {"cluster", "conf", VALUE_PATH},
    {"cluster", "default", VALUE_BOOL},
    {"cluster", "hosts", VALUE_TEXT},
    {"cluster", "keytab", VALUE_PATH},
    {"cluster", "krb5_conf", VALUE_PATH},
    {"cluster", "principal", VALUE_TEXT},
    {"cluster", "procedure_timeout", VALUE_COUNT},
    {"cluster", "protected", VALUE_BOOL},
    {"cluster", "rest", VALUE_TEXT},
    {"cluster", "root", VALUE_PATH_OR_URL},
    {"cluster", "ssh", VALUE_TEXT},
    {"cluster", "state", VALUE_PATH_OR_URL},
    {"cluster", "streaming", VALUE_TEXT},
    {"cluster", "timeout", VALUE_COUNT},
    {"cluster", "token_file", VALUE_PATH},
    {"cluster", "user", VALUE_TEXT},
    {"cluster", "yarn", VALUE_TEXT},
    {"ssh", "identity_file", VALUE_PATH},
    {"ssh", "known_hosts", VALUE_PATH},
    {"ssh", "timeout", VALUE_COUNT},
};

struct Config {
    char *path;
    json_t *sections; /* by kind, then by name */
    GData **kept;
};

/* Paths are relative to the file, since cron's working directory is not the operator's. */
static json_t *parse_path(const Config *config, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(config->path);
    g_autofree char *expanded = text_expand_home(text);
    g_autofree char *path = g_canonicalize_filename(expanded, directory);
    return json_string_nocheck(path);
}

static json_t *parse_value(const Config *config, ValueType type, const char *text, GError **error)
{
    bool flag;
    gint64 count;
    if (!*text)
        return fail_null(error, ERROR_USAGE, "it has no value.");
    switch (type) {
    case VALUE_PATH:
    case VALUE_PATH_OR_URL:
        return type == VALUE_PATH || !g_uri_peek_scheme(text) ? parse_path(config, text) : json_string(text);
    case VALUE_BOOL:
        if (!text_to_bool(text, &flag))
            return fail_null(error, ERROR_USAGE, "'%s' is neither true nor false.", text);
        return json_boolean(flag);
    case VALUE_COUNT:
        if (!g_ascii_string_to_signed(text, 10, 1, 1000000, &count, NULL))
            return fail_null(error, ERROR_USAGE, "'%s' is not a whole number from 1 to 1000000.", text);
        return json_integer(count);
    default:
        return json_string(text);
    }
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* A '#' after a blank begins a comment, unless it is inside quotes. */
static char *cut_comment(char *text)
{
    char *closing = *text && strchr("\"'", *text) ? strchr(text + 1, *text) : NULL;
    for (char *at = closing ? closing : text; *at; at++) {
        if (*at == '#' && at > text && g_ascii_isspace(at[-1])) {
            *at = '\0';
            break;
        }
    }
    return g_strchomp(text);
}

static bool read_key(const Config *config, const char *kind, const char *key, char *text, json_t *section,
                     GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return fail(error, ERROR_USAGE, "its value is not UTF-8.");
    text = unquote(cut_comment(g_strstrip(text)));
    /* A policy's keys are its command's options, which are checked with the command. */
    if (text_equal(kind, "policy")) {
        g_autofree char *plain = g_strdelimit(g_ascii_strdown(key, -1), "-", '_');
        json_t *value = parse_value(config, VALUE_TEXT, text, error);
        return value &&
               (json_object_set_new(section, plain, value) == 0 || fail(error, ERROR_USAGE, "it is not UTF-8."));
    }
    Suggestion suggestion = {.word = key};
    for (size_t i = 0; i < G_N_ELEMENTS(known_keys); i++) {
        if (!text_equal(known_keys[i].section, kind))
            continue;
        suggestion_consider(&suggestion, known_keys[i].key);
        if (g_ascii_strcasecmp(known_keys[i].key, key) != 0)
            continue;
        json_t *value = parse_value(config, known_keys[i].type, text, error);
        return value && json_object_set_new(section, known_keys[i].key, value) == 0;
    }
    error_set(error, ERROR_USAGE, "there is no such key.");
    suggestion_offer(&suggestion, error);
    return false;
}

static bool read_section(Config *config, GKeyFile *file, const char *title, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(title));
    size_t kind_length = strcspn(trimmed, " \t");
    g_autofree char *kind = g_ascii_strdown(trimmed, (gssize)kind_length);
    const char *name = unquote(g_strchug(trimmed + kind_length));
    json_t *sections = json_object_get(config->sections, kind);
    if (!sections || !*name || !g_utf8_validate(name, -1, NULL))
        return fail(error, ERROR_USAGE, "%s: [%s] should be [cluster NAME], [ssh HOST] or [policy NAME].", config->path,
                    title);
    if (!json_object_get(sections, name))
        json_object_set_new(sections, name, json_object());

    g_auto(GStrv) keys = g_key_file_get_keys(file, title, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_key_file_get_value(file, title, *key, NULL);
        if (!read_key(config, kind, *key, value, json_object_get(sections, name), error)) {
            g_prefix_error(error, "%s: [%s] %s: ", config->path, title, *key);
            return false;
        }
    }
    return true;
}

static bool read_config(Config *config, GError **error)
{
    g_autofree char *saved = text_read_file(config->path, "configuration file", MAX_CONFIG_SIZE, error);
    if (!saved)
        return false;
    /* Lines pasted from a web page bring no-break spaces, which nobody can see. */
    g_autofree char *text = text_with_plain_spaces(saved);
    g_strdelimit(text, "\r", '\n');
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) cause = NULL;
    if (*text && !g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, &cause))
        return fail(error, ERROR_USAGE, "%s: %s. Lines are [section], key = value, or # comment.", config->path,
                    cause->message);
    g_auto(GStrv) titles = g_key_file_get_groups(file, NULL);
    for (char **title = titles; *title; title++) {
        if (!read_section(config, file, *title, error))
            return false;
    }
    return true;
}

static char *find_config(const char *path)
{
    g_autofree char *own = g_build_filename(g_get_user_config_dir(), "hbsh", "hbsh.conf", NULL);
    const char *named = g_getenv("HBSH_CONFIG");
    if (!path && named && *named)
        path = named;
    if (!path && g_file_test(own, G_FILE_TEST_EXISTS))
        path = own;
    if (!path && g_file_test("/etc/hbsh.conf", G_FILE_TEST_EXISTS))
        path = "/etc/hbsh.conf";
    return path ? g_canonicalize_filename(path, NULL) : NULL;
}

Config *config_load(const char *path, GError **error)
{
    g_autoptr(Config) config = g_new(Config, 1);
    config->path = find_config(path);
    config->kept = g_new0(GData *, 1);
    config->sections = json_pack("{s{} s{} s{}}", "cluster", "ssh", "policy");
    return !config->path || read_config(config, error) ? g_steal_pointer(&config) : NULL;
}

void config_free(Config *config)
{
    g_datalist_clear(config->kept);
    g_free(config->kept);
    json_decref(config->sections);
    g_free(config->path);
    g_free(config);
}

const char *config_path(const Config *config)
{
    return config->path;
}

void *config_keep(const Config *config, const char *key, void *item, GDestroyNotify free_item)
{
    if (!g_datalist_id_replace_data(config->kept, g_quark_from_string(key), NULL, item, free_item, NULL))
        free_item(item);
    return config_kept(config, key);
}

void *config_kept(const Config *config, const char *key)
{
    return g_datalist_get_data(config->kept, key);
}

json_t *config_sections(const Config *config, const char *kind)
{
    return json_object_get(config->sections, kind);
}

const json_t *config_section(const Config *config, const char *kind, const char *name)
{
    return json_object_get(config_sections(config, kind), name);
}
