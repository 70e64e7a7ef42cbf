#include "commands/dialogue.h"

void dialogue_say(const Session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    json_auto_t *item = json_valid_string(text);
    g_autoptr(GError) unread = NULL;
    session->console->emit(session->console, item, &unread);
}

void dialogue_render(GString *out, const json_t *, const json_t *item)
{
    g_string_append_printf(out, "%s\n", json_string_value(item));
}

/* A script that lacks the answer has lost its next command to the question, so only a plain no is no error. */
static bool is_agreed(const Session *session, const Bulk *bulk, GError **error)
{
    g_autofree char *question =
        g_strdup_printf("%s the above %zu %s (y/n)?", bulk->verb, json_array_size(bulk->names), bulk->noun);
    g_autofree char *answer = session->console->ask(session->console, question);
    if (!answer)
        return fail(error, ERROR_USAGE, "%s There is nobody to answer: pass --yes.", question);
    GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;
    if (g_regex_match_simple("^\\W*y(es)?\\W*$", answer, flags, 0))
        return true;
    return !g_regex_match_simple("^\\W*(no?)?\\W*$", answer, flags, 0) &&
           fail(error, ERROR_USAGE, "'%.100s' is neither y nor n, so nothing was changed.", g_strstrip(answer));
}

json_t *dialogue_run_bulk(Session *session, const Bulk *bulk, const json_t *args, GError **error)
{
    json_auto_t *result = json_pack("{sO}", "matched", bulk->names);
    if (json_array_size(bulk->names) == 0 || !is_agreed(session, bulk, error))
        return *error ? NULL : json_incref(result);
    json_object_update_new(result, json_pack("{s[] s[]}", "done", "failed"));
    json_auto_t *input = json_copy((json_t *)args);
    json_each (name, bulk->names) {
        json_object_set(input, bulk->field, name);
        json_auto_t *reply = command_forward(session, bulk->operation, input, error);
        /* The rest would fare no better. */
        if (!reply &&
            (error_traits(*error)->passing || error_is(*error, ERROR_INTERRUPTED) || error_is(*error, ERROR_UNKNOWN))) {
            g_prefix_error(error, "Stopped at %s, after %zu of %zu %s: ", json_string_value(name), name_index,
                           json_array_size(bulk->names), bulk->noun);
            return NULL;
        }
        if (!reply)
            session_notice(session, "%s:%s, error:%s", bulk->field, json_string_value(name), (*error)->message);
        g_clear_error(error);
        if (!session->plan)
            json_array_append(json_object_get(result, reply ? "done" : "failed"), name);
    }
    return json_incref(result);
}

json_t *dialogue_end_bulk(const Bulk *bulk, json_t *result, const char *participle, GError **error)
{
    const json_t *failed = json_object_get(result, "failed");
    if (json_array_size(failed) == 0)
        return json_incref(result);
    g_autoptr(GString) names = g_string_new(NULL);
    json_each (name, failed)
        g_string_append_printf(names, "%s%s", name_index ? "," : "", json_string_value(name));
    return fail_null(error, ERROR_FAILED, "%zu %s not %s due to an exception: %s", json_array_size(failed), bulk->noun,
                     participle, names->str);
}
