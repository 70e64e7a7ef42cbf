#include "base/exception.h"

#include <string.h>

enum { MAX_SERVER_MESSAGE = 400 };

/* Skips the "org.example.SomeException: " prefixes that Java adds each time it wraps an exception. */
static const char *skip_class_names(const char *text)
{
    for (;;) {
        size_t length = strcspn(text, ": ");
        bool is_class = g_str_has_prefix(text, "org.") || g_str_has_prefix(text, "java.");
        if (!is_class || text[length] != ':')
            return text;
        text += length + 1;
        text += strspn(text, " ");
    }
}

static char *first_line(const char *text)
{
    text = skip_class_names(text);
    return g_utf8_make_valid(text, (gssize)MIN(strcspn(text, "\r\n"), MAX_SERVER_MESSAGE));
}

void error_set_exception(GError **error, const ExceptionRule *rules, const char *class_name, const char *text)
{
    class_name = class_name ? class_name : "Exception";
    const char *dot = strrchr(class_name, '.');
    const char *name = dot ? dot + 1 : class_name;
    g_autofree char *message = first_line(text ? text : "");
    const char *wrapped = text ? g_strrstr(text, "\nCaused by: ") : NULL;
    g_autofree char *cause = first_line(wrapped ? wrapped + strlen("\nCaused by: ") : "");

    const ExceptionRule *rule = rules;
    while (rule->class_name && strcmp(rule->class_name, name) != 0)
        rule++;
    if (!rule->class_name || !*message)
        error_set(error, rule->kind, "%s (%s)", *message ? message : "The server refused", name);
    else
        error_set(error, rule->kind, "%s%s%s", rule->before ? rule->before : "", message,
                  rule->after ? rule->after : "");
    if (!rule->class_name && !strstr(message, cause))
        error_append(error, "The cause: %s", cause);
}
