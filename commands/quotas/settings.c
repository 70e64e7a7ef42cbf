/* A quota's settings, from what people type and as the stock shell prints them. */
#include "commands/quotas/quotas.h"
#include "hbase/quotas.pb-c.h"

#include <stdckdint.h>

#define SIZE_LETTERS "BKMGTP"

/* How a throttle's type ends, and the unit of its limit. A size has one of SIZE_LETTERS. */
static const struct {
    const char *suffix, *unit;
} measures[] = {{"_NUMBER", "req"}, {"_CAPACITY_UNIT", "CU"}, {"_HANDLER_USAGE_MS", "ms"}, {"_SIZE", NULL}};

static const struct {
    const char *name, *word;
} periods[] = {{"SECONDS", "sec"},       {"MINUTES", "min"},       {"HOURS", "hour"},      {"DAYS", "day"},
               {"MILLISECONDS", "msec"}, {"MICROSECONDS", "usec"}, {"NANOSECONDS", "nsec"}};

/* Gives the text after a positive number, or NULL. */
static const char *parse_count(const char *text, gint64 *count)
{
    size_t length = strspn(text, G_CSET_DIGITS);
    g_autofree char *digits = g_strndup(text, length);
    return g_ascii_string_to_signed(digits, 10, 1, G_MAXINT64, count, NULL) ? text + length : NULL;
}

static bool scale_size(const char *unit, gint64 *size)
{
    const char *letter = strlen(unit) == 1 ? strchr(SIZE_LETTERS, g_ascii_toupper(*unit)) : NULL;
    return letter && !ckd_mul(size, *size, (gint64)1 << 10 * (strlen(SIZE_LETTERS) - strlen(letter)));
}

/* Returns a TimedQuota, and the suffix of the type that its unit stands for. */
static json_t *parse_rate(const char *text, const char **suffix)
{
    gint64 limit;
    const char *rest = parse_count(text, &limit);
    g_auto(GStrv) parts = g_strsplit(rest ? rest : "", "/", 2);
    if (g_strv_length(parts) != 2)
        return NULL;
    size_t measure = 0;
    while (measures[measure].unit && g_ascii_strcasecmp(measures[measure].unit, parts[0]) != 0)
        measure++;
    if (!measures[measure].unit && !scale_size(parts[0], &limit))
        return NULL;
    *suffix = measures[measure].suffix;
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        if (g_ascii_strcasecmp(periods[i].word, parts[1]) == 0)
            return json_pack("{sI ss}", "soft_limit", (json_int_t)limit, "time_unit", periods[i].name);
    }
    return NULL;
}

static bool is_throttle_type(const char *name)
{
    return protobuf_c_enum_descriptor_get_value_by_name(&pb__throttle_request__type__descriptor, name) != NULL;
}

static json_t *parse_throttle(const json_t *options, GError **error)
{
    const char *limit = json_text(options, "limit");
    const char *given = json_text(options, "throttle_type");
    g_autofree char *kind = g_ascii_strup(given ? given : "REQUEST", -1);
    if (text_equal(limit, "NONE")) {
        if (given && !is_throttle_type(kind))
            return fail_null(error, ERROR_USAGE,
                             "To remove one throttle, give its THROTTLE_TYPE as list_quotas shows it, not %.100s.",
                             kind);
        return json_pack("{ss*}", "type", given ? kind : NULL);
    }
    const char *suffix = NULL;
    json_auto_t *rate = parse_rate(limit, &suffix);
    if (!rate)
        return fail_null(error, ERROR_USAGE,
                         "Invalid throttle limit '%.100s'. Give a rate above 0, such as '10req/sec' or '5M/min'.",
                         limit);
    g_autofree char *type = g_strconcat(kind, g_str_has_suffix(kind, suffix) ? "" : suffix, NULL);
    if (!is_throttle_type(type))
        return fail_null(error, ERROR_USAGE, "No THROTTLE_TYPE %.100s takes a limit such as '%.100s'.", kind, limit);
    json_object_set_new(rate, "scope",
                        json_string(json_text(options, "scope") ? json_text(options, "scope") : "MACHINE"));
    return json_pack("{ss sO}", "type", type, "timed_quota", rate);
}

static json_t *parse_space(const json_t *options, GError **error)
{
    const char *limit = json_text(options, "limit");
    if (text_equal(limit, "NONE"))
        return json_pack("{sb}", "remove", true);
    if (!json_text(options, "policy"))
        return fail_null(error, ERROR_USAGE, "Expected a POLICY to be provided");
    gint64 size;
    const char *unit = parse_count(limit, &size);
    if (!unit || (*unit && !scale_size(unit, &size)))
        return fail_null(error, ERROR_USAGE, "Invalid space limit '%.100s'. Give a size above 0, such as '10G'.",
                         limit);
    return json_pack("{sI ss}", "soft_limit", (json_int_t)size, "violation_policy", json_text(options, "policy"));
}

static bool check_only(const json_t *options, const char *what, const char *const *allowed, GError **error)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)options, name, value) {
        g_autofree char *shown = option_spelling(name, false);
        if (!g_strv_contains(allowed, name))
            return fail(error, ERROR_USAGE, "%s takes no %s.", what, shown);
    }
    return true;
}

#define ONLY(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool check_options(const json_t *options, GError **error)
{
    const char *type = json_text(options, "type");
    bool has_place = json_text(options, "table") || json_text(options, "namespace");
    if (!type && !json_object_get(options, "global_bypass"))
        return fail(error, ERROR_USAGE, "Expected TYPE argument");
    if (!type)
        return (json_text(options, "user") || fail(error, ERROR_USAGE, "Expected USER")) &&
               check_only(options, "GLOBAL_BYPASS", ONLY("global_bypass", "user"), error);
    if (!json_text(options, "limit"))
        return fail(error, ERROR_USAGE, "Expected a LIMIT to be provided");
    if (json_text(options, "table") && json_text(options, "namespace"))
        return fail(error, ERROR_USAGE, "Only one of TABLE or NAMESPACE can be specified.");
    if (text_equal(type, "SPACE"))
        return (has_place || fail(error, ERROR_USAGE, "One of TABLE or NAMESPACE must be specified.")) &&
               check_only(options, "A space quota", ONLY("type", "limit", "policy", "table", "namespace"), error);
    if (has_place || json_text(options, "user"))
        return check_only(options, "This throttle",
                          ONLY("type", "limit", "throttle_type", "scope", "user", "table", "namespace"), error);
    if (!json_text(options, "regionserver"))
        return fail(error, ERROR_USAGE, "One of USER, TABLE, NAMESPACE or REGIONSERVER must be specified");
    if (text_equal(json_text(options, "scope"), "CLUSTER"))
        return fail(error, ERROR_USAGE, "Invalid region server throttle scope, must be MACHINE");
    return check_only(options, "This throttle", ONLY("type", "limit", "throttle_type", "scope", "regionserver"), error);
}

json_t *quota_from_options(const json_t *options, GError **error)
{
    if (!check_options(options, error))
        return NULL;
    const char *type = json_text(options, "type");
    json_t *throttle = text_equal(type, "THROTTLE") ? parse_throttle(options, error) : NULL;
    json_t *space = text_equal(type, "SPACE") ? parse_space(options, error) : NULL;
    return *error ? NULL
                  : json_pack("{ss* ss* ss* ss* sO* so* so*}", "user", json_text(options, "user"), "table",
                              json_text(options, "table"), "namespace", json_text(options, "namespace"),
                              "region_server", json_text(options, "regionserver"), "bypass",
                              json_object_get(options, "global_bypass"), "throttle", throttle, "space", space);
}

/* Java rounds a half up, where printf rounds it to even. */
static void append_size(GString *out, gint64 size)
{
    int power = 0;
    while (SIZE_LETTERS[power + 1] && size >= (gint64)1 << 10 * (power + 1))
        power++;
    gint64 unit = (gint64)1 << 10 * power;
    gint64 hundredths = size / unit * 100 + (size % unit * 100 + unit / 2) / unit;
    g_string_append_printf(out, "%" G_GINT64_FORMAT ".%02d%c", hundredths / 100, (int)(hundredths % 100),
                           SIZE_LETTERS[power]);
}

static void append_throttle(GString *out, const json_t *throttle)
{
    const char *type = json_text(throttle, "type");
    const json_t *rate = json_object_get(throttle, "timed_quota");
    g_string_append_printf(out, "TYPE => THROTTLE, THROTTLE_TYPE => %s, LIMIT => ", type);
    size_t measure = 0;
    while (measures[measure].unit && !g_str_has_suffix(type, measures[measure].suffix))
        measure++;
    if (measures[measure].unit)
        g_string_append_printf(out, "%" G_GINT64_FORMAT "%s", json_int(rate, "soft_limit"), measures[measure].unit);
    else
        append_size(out, json_int(rate, "soft_limit"));
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        if (text_equal(periods[i].name, json_text(rate, "time_unit")))
            g_string_append_printf(out, "/%s", periods[i].word);
    }
    if (json_text(rate, "scope"))
        g_string_append_printf(out, ", SCOPE => %s", json_text(rate, "scope"));
}

void quota_append_settings(GString *out, const json_t *quota)
{
    const json_t *space = json_object_get(quota, "space");
    const char *table = json_text(quota, "table");
    if (json_object_get(quota, "throttle")) {
        append_throttle(out, json_object_get(quota, "throttle"));
    } else if (space) {
        g_string_append_printf(out, "TYPE => SPACE, %s => %s, LIMIT => ", table ? "TABLE" : "NAMESPACE",
                               table ? table : json_text(quota, "namespace"));
        append_size(out, json_int(space, "soft_limit"));
        g_string_append_printf(out, ", VIOLATION_POLICY => %s", json_text(space, "violation_policy"));
    } else {
        g_string_append(out, "GLOBAL_BYPASS => true");
    }
}
