#include "base/text.h"

#include <stdio.h>

static bool read_up_to(const char *path, size_t limit, GString *text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char block[16384];
    while (text->len <= limit && !feof(file) && !ferror(file))
        g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, file));
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

char *text_read_file(const char *path, const char *what, size_t limit, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_up_to(path, limit, text)) {
        error_set_errno(error, "Cannot read the %s %s", what, path);
        (*error)->code = ERROR_USAGE;
        return NULL;
    }
    if (text->len > limit)
        return fail_null(error, ERROR_USAGE, "The %s %s is larger than the limit of %zu bytes.", what, path, limit);
    if (strlen(text->str) != text->len)
        return fail_null(error, ERROR_USAGE, "The %s %s holds NUL bytes, as UTF-16 does. Save it as UTF-8.", what,
                         path);
    if (g_str_has_prefix(text->str, "\xEF\xBB\xBF"))
        g_string_erase(text, 0, 3);
    return g_string_free(g_steal_pointer(&text), FALSE);
}

char *text_expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL) : g_strdup(path);
}

bool text_to_bool(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

char *text_with_plain_spaces(const char *text)
{
    GString *plain = g_string_new(text);
    g_string_replace(plain, "\xC2\xA0", " ", 0);
    return g_string_free(plain, FALSE);
}

char *text_of_size(guint64 bytes)
{
    g_autofree char *formatted = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    /* GLib writes a no-break space, which a script would not expect. */
    return text_with_plain_spaces(formatted);
}

char *text_of_float(float number)
{
    for (int digits = 1;; digits++) {
        g_autofree char *text = g_strdup_printf("%.*f", digits, number);
        if (digits == 12 || (float)g_ascii_strtod(text, NULL) == number)
            return g_steal_pointer(&text);
    }
}

GRegex *text_compile_pattern(const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    /* The pattern is compiled alone first, so that an unbalanced bracket cannot pair with the anchoring group. */
    g_autoptr(GRegex) alone = g_regex_new(pattern, 0, 0, &cause);
    g_autofree char *anchored = g_strdup_printf("\\A(?:%s)\\z", pattern);
    GRegex *regex = alone ? g_regex_new(anchored, 0, 0, &cause) : NULL;
    if (!regex)
        error_set(error, ERROR_USAGE, "%s. A pattern is a regular expression, such as 'orders.*'.", cause->message);
    return regex;
}

char *text_of_java_date(gint64 ms)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(ms / 1000);
    return time ? g_date_time_format(time, "%a %b %d %T %Z %Y") : g_strdup("?");
}
