#include "commands/policies/policy.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "commands/units.h"
#include "replication/regions.h"

enum { MAX_EVERY = 366 * DAY_SECONDS, MAX_POLICY_NAME = 64, FIRST_RETRY = 10 * 60, LONGEST_RETRY = 6 * 60 * 60 };

static const Param own_keys[] = {
    {"action"}, {"cluster"},   {"tables"},  {"snapshots"},  {"every"},      {"weekdays"},
    {"window"}, {"time_zone"}, {"max_age"}, {"on_success"}, {"on_failure"}, {},
};

static void policy_free(void *data)
{
    Policy *policy = data;
    window_clear(&policy->schedule.window);
    window_clear(&policy->restore_window);
    json_decref(policy->args);
    g_free(policy);
}

static bool read_action(Session *, Policy *policy, const char *text, GError **error)
{
    Suggestion suggestion = {.word = text ? text : ""};
    g_autoptr(GString) all = g_string_new(NULL);
    for (const Action *action = policy_actions; action->name; action++) {
        if (text && g_ascii_strcasecmp(action->name, text) == 0) {
            policy->action = action;
            return true;
        }
        suggestion_consider(&suggestion, action->name);
        g_string_append_printf(all, "%s%s", all->len ? ", " : "", action->name);
    }
    error_set(error, ERROR_USAGE, "it must be one of %s.", all->str);
    suggestion_offer(&suggestion, error);
    return false;
}

static bool read_cluster(Session *session, Policy *policy, const char *text, GError **error)
{
    policy->cluster = text ? session_find_cluster(session, text, error) : session_cluster(session);
    return policy->cluster != NULL;
}

static bool check_pattern(const char *text, GError **error)
{
    g_autoptr(GRegex) pattern =
        text ? text_compile_pattern(text, error) : fail_null(error, ERROR_USAGE, "it is missing.");
    return pattern != NULL;
}

static bool read_tables(Session *, Policy *, const char *text, GError **error)
{
    return check_pattern(text, error);
}

static bool read_snapshots(Session *, Policy *policy, const char *text, GError **error)
{
    return policy->action->needs_snapshots ? check_pattern(text, error)
                                           : !text || fail(error, ERROR_USAGE, "%s takes none.", policy->action->name);
}

static bool read_period(const char *text, gint64 *seconds, GError **error)
{
    static const char *const words[][2] = {{"hourly", "1h"}, {"daily", "1d"}, {"weekly", "7d"}, {"1w", "7d"}};
    const char *period = text;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        period = g_ascii_strcasecmp(words[i][0], text) == 0 ? words[i][1] : period;
    return (units_parse_duration(period, seconds) && *seconds > 0 && *seconds <= MAX_EVERY) ||
           fail(error, ERROR_USAGE, "'%.100s' is not daily, weekly, or a time of up to a year such as 6h or 3d.", text);
}

static bool read_every(Session *, Policy *policy, const char *text, GError **error)
{
    return read_period(text ? text : "daily", &policy->schedule.every, error);
}

static bool read_weekdays(Session *, Policy *policy, const char *text, GError **error)
{
    policy->schedule.weekdays = EVERY_WEEKDAY;
    return !text || schedule_parse_weekdays(text, &policy->schedule.weekdays, error);
}

static bool read_time_zone(Session *, Policy *, const char *text, GError **error)
{
    g_autoptr(GTimeZone) zone = calendar_find_zone(text, error);
    return zone != NULL;
}

static bool read_window(Session *, Policy *policy, const char *text, GError **error)
{
    return window_parse(&policy->schedule.window, text, json_text(policy->section, "time_zone"), error);
}

static bool read_restore_window(Session *, Policy *policy, const char *text, GError **error)
{
    return window_parse(&policy->restore_window, text, json_text(policy->section, "time_zone"), error);
}

static bool read_max_age(Session *, Policy *policy, const char *text, GError **error)
{
    return !text || read_period(text, &policy->max_age, error);
}

static bool read_hook(Session *, Policy *, const char *text, GError **error)
{
    g_autoptr(GError) problem = NULL;
    return !text || g_shell_parse_argv(text, NULL, NULL, &problem) || fail(error, ERROR_USAGE, "%s.", problem->message);
}

static bool read_place(Session *session, Policy *, const char *text, GError **error)
{
    g_autoptr(FileStore) files =
        text && file_is_location(text) ? file_store_open(text, &(FileStoreOptions){session->config}, error) : NULL;
    return !text || (file_is_location(text) ? files != NULL : session_find_cluster(session, text, error) != NULL);
}

/* Each gets NULL for a key that is not there, and may count on those before it. */
static const struct {
    const char *key;
    bool (*read)(Session *session, Policy *policy, const char *text, GError **error);
} readers[] = {
    {"action", read_action},
    {"cluster", read_cluster},
    {"tables", read_tables},
    {"snapshots", read_snapshots},
    {"every", read_every},
    {"weekdays", read_weekdays},
    {"time_zone", read_time_zone},
    {"window", read_window},
    {"restore_window", read_restore_window},
    {"max_age", read_max_age},
    {"on_success", read_hook},
    {"on_failure", read_hook},
    {"to", read_place},
    {"at", read_place},
};

/* These name one table or snapshot, or another source, and so cannot hold for all that a policy takes. */
static bool is_for_one_run(const char *key)
{
    return text_equal(key, "target") || text_equal(key, "from") || text_equal(key, "snapshot");
}

static bool read_option(Policy *policy, const char *key, json_t *typed, GError **error)
{
    const Param *const *options = command_find(policy->action->name)->options;
    const Param *option = option_find(options, key);
    option = option ? option : param_find(policy->action->more_options, key);
    if (option && !is_for_one_run(key)) {
        g_auto(GStrv) items = option->list ? g_regex_split_simple("\\s*,\\s*", json_string_value(typed), 0, 0) : NULL;
        json_auto_t *value = items ? json_array() : json_incref(typed);
        for (char **item = items; item && *item; item++)
            json_array_append_new(value, json_string(*item));
        return json_object_set_new(policy->args, option->name, param_convert(option, value, error)) == 0;
    }
    if (param_find(own_keys, key))
        return true;
    Suggestion suggestion = {.word = key};
    options_consider(OPTIONS(own_keys, policy->action->more_options), &suggestion);
    options_consider(option ? NULL : options, &suggestion);
    error_set(error, ERROR_USAGE, "a policy for %s has no such key.", policy->action->name);
    suggestion_offer(&suggestion, error);
    return false;
}

/* On failure, gives the key that is at fault. */
static const char *read_policy(Session *session, Policy *policy, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (!readers[i].read(session, policy, json_text(policy->section, readers[i].key), error) || !policy->action)
            return readers[i].key;
    }
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)policy->section, key, value) {
        if (!read_option(policy, key, value, error))
            return key;
    }
    const char *needed = policy->action->find_missing ? policy->action->find_missing(policy->args) : NULL;
    if (needed)
        error_set(error, ERROR_USAGE, "it is missing.");
    return needed;
}

static int compare_actions(const void *a, const void *b)
{
    return (int)((*(Policy *const *)a)->action - (*(Policy *const *)b)->action);
}

GPtrArray *policies_load(Session *session, const char *pattern, GError **error)
{
    g_autoptr(GRegex) wanted = text_compile_pattern(pattern ? pattern : ".*", error);
    g_autoptr(GPtrArray) policies = g_ptr_array_new_with_free_func(policy_free);
    const char *path = config_path(session->config);
    const char *name;
    json_t *section;
    json_object_foreach (wanted ? config_sections(session->config, "policy") : NULL, name, section) {
        if (strlen(name) > MAX_POLICY_NAME || !g_regex_match_simple("^(?!hbsh(-|$))\\w[\\w-]*$", name, G_REGEX_RAW, 0))
            return fail_null(error, ERROR_USAGE,
                             "%s: [policy %s]: its name goes into snapshots' names, so it takes up to %d letters, "
                             "digits, '_' and '-', and does not begin with hbsh-.",
                             path, name, MAX_POLICY_NAME);
        Policy *policy = g_memdup2(&(Policy){name, section, .args = json_object()}, sizeof *policy);
        g_ptr_array_add(policies, policy);
        const char *key = read_policy(session, policy, error);
        if (key)
            return fail_null(error, ERROR_USAGE, "%s: [policy %s] %s: %s", path, name, key, (*error)->message);
        if (!g_regex_match(wanted, name, 0, NULL))
            g_ptr_array_remove(policies, policy);
    }
    if (wanted && pattern && policies->len == 0)
        return fail_null(error, ERROR_USAGE, "No policy matches '%s'.", pattern);
    g_ptr_array_sort(policies, compare_actions);
    return wanted ? g_steal_pointer(&policies) : NULL;
}

json_t *policy_list_tables(const Policy *policy, GError **error)
{
    json_auto_t *tables = policy->action->takes_all_tables
                              ? json_array()
                              : tables_matching(policy->cluster, json_text(policy->section, "tables"), error);
    if (tables && json_array_size(tables) == 0)
        json_array_append_new(tables, json_string(ALL_TABLES));
    return json_incref(tables);
}

gint64 policy_next_run(const Policy *policy, const json_t *record, gint64 now)
{
    const Schedule *schedule = &policy->schedule;
    gint64 began = json_int(record, "began") / 1000;
    gint64 next_round = schedule_next(schedule, began, now);
    const char *state = json_text(record, "state");
    if (text_equal(state, "done"))
        return next_round;
    if (text_equal(state, "waiting") && json_text(record, "job"))
        return MIN(next_round, schedule_next(&(Schedule){policy->restore_window, 1, EVERY_WEEKDAY}, 0, now));
    /* The first retry is at the next run. Later ones are spread out, since each failure is a mail. */
    gint64 failures = text_equal(state, "failed") ? json_int(record, "failures") : 0;
    gint64 delay = failures > 1 ? MIN((gint64)FIRST_RETRY << MIN(failures - 2, 16), LONGEST_RETRY) : 0;
    gint64 ended = MIN(json_int(record, "ended") / 1000, now);
    return MIN(schedule_next(schedule, 0, MAX(now, ended + delay)), schedule_next(schedule, ended, now));
}
