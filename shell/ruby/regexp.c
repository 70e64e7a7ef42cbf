/* The engine under library/optional/regexp.rb. Like mruby's strings, it counts in bytes. */
#include "shell/ruby/internal.h"

#include <mruby/class.h>
#include <mruby/data.h>
#include <string.h>

enum { RUBY_IGNORECASE = 1, RUBY_EXTENDED = 2, RUBY_MULTILINE = 4 };

static void free_pattern(mrb_state *, void *pattern)
{
    g_clear_pointer(&pattern, g_regex_unref);
}

static const mrb_data_type pattern_type = {"Pattern", free_pattern};

/* Returns how much of the source it took. */
static size_t translate_escape(GString *out, const char *at, bool in_class)
{
    if (at[1] == 'h' || (at[1] == 'H' && !in_class)) {
        g_string_append(out, in_class ? "[:xdigit:]" : at[1] == 'h' ? "[[:xdigit:]]" : "[^[:xdigit:]]");
        return 2;
    }
    if (at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") >= 4) {
        g_string_append_printf(out, "\\x{%.4s}", at + 2);
        return 6;
    }
    g_string_append_len(out, at, 2);
    return 2;
}

/* PCRE differs from Ruby in a few escapes, and calls the flag m s. */
static GString *translate(const char *source, size_t length)
{
    GString *out = g_string_new(NULL);
    bool in_class = false;
    for (const char *at = source; at < source + length;) {
        if (at[0] == '\\' && at[1]) {
            at += translate_escape(out, at, in_class);
        } else if (!in_class && g_str_has_prefix(at, "(?")) {
            g_string_append(out, "(?");
            for (at += 2; *at && strchr("mix-", *at); at++)
                g_string_append_c(out, *at == 'm' ? 's' : *at);
        } else {
            in_class = *at == '[' || (in_class && (*at != ']' || at[-1] == ':'));
            g_string_append_printf(out, *at ? "%c" : "\\x0%d", *at);
            at++;
        }
    }
    return out;
}

/* Only a pattern that speaks of characters beyond ASCII reads UTF-8. Any other can match binary keys. */
static GRegex *compile(const char *source, size_t length, mrb_int options, GError **error)
{
    g_autoptr(GString) pattern = translate(source, length);
    bool reads_utf8 = g_utf8_validate(pattern->str, -1, NULL) &&
                      (!g_str_is_ascii(pattern->str) || strstr(pattern->str, "\\x{") || strstr(pattern->str, "\\p{"));
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF | (reads_utf8 ? 0 : G_REGEX_RAW) |
                               (options & RUBY_IGNORECASE ? G_REGEX_CASELESS : 0) |
                               (options & RUBY_EXTENDED ? G_REGEX_EXTENDED : 0) |
                               (options & RUBY_MULTILINE ? G_REGEX_DOTALL : 0);
    return g_regex_new(pattern->str, flags, 0, error);
}

static mrb_value initialize(mrb_state *mrb, mrb_value self)
{
    mrb_value source;
    mrb_int options;
    mrb_get_args(mrb, "Si", &source, &options);
    /* A copy, since a string that shares its bytes need not end in a NUL. */
    source = mrb_str_new(mrb, RSTRING_PTR(source), (size_t)RSTRING_LEN(source));
    GError *error = NULL;
    free_pattern(mrb, DATA_PTR(self));
    mrb_data_init(self, compile(RSTRING_PTR(source), (size_t)RSTRING_LEN(source), options, &error), &pattern_type);
    if (error)
        bindings_raise_as(mrb, "RegexpError", error);
    return self;
}

static GRegex *pattern_of(mrb_state *mrb, mrb_value self)
{
    GRegex *pattern = mrb_data_get_ptr(mrb, self, &pattern_type);
    if (!pattern)
        mrb_raise(mrb, E_TYPE_ERROR, "uninitialized Regexp");
    return pattern;
}

/* Gives where each group begins and ends, in one flat array, or nil. */
static mrb_value search(mrb_state *mrb, mrb_value self)
{
    const char *text;
    mrb_int length;
    mrb_int from;
    mrb_get_args(mrb, "si", &text, &length, &from);
    GRegex *pattern = pattern_of(mrb, self);
    if (!(g_regex_get_compile_flags(pattern) & G_REGEX_RAW)) {
        if (!g_utf8_validate_len(text, (gsize)length, NULL))
            mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid byte sequence in UTF-8");
        while (from >= 0 && from < length && (text[from] & 0xC0) == 0x80)
            from++;
    }
    if (from < 0 || from > length || length > G_MAXINT)
        return mrb_nil_value();
    int groups = g_regex_get_capture_count(pattern) + 1;
    mrb_value offsets = mrb_ary_new_capa(mrb, 2L * groups);
    GMatchInfo *match = NULL;
    GError *error = NULL;
    bool found = g_regex_match_full(pattern, text, length, (int)from, 0, &match, &error);
    for (int i = 0; found && i < groups; i++) {
        int start = -1;
        int end = -1;
        g_match_info_fetch_pos(match, i, &start, &end);
        mrb_ary_push(mrb, offsets, mrb_fixnum_value(start));
        mrb_ary_push(mrb, offsets, mrb_fixnum_value(end));
    }
    g_match_info_free(match);
    if (error)
        bindings_raise_as(mrb, "RegexpError", error);
    return found ? offsets : mrb_nil_value();
}

static mrb_value group_number(mrb_state *mrb, mrb_value self)
{
    const char *name;
    mrb_get_args(mrb, "z", &name);
    return mrb_fixnum_value(g_regex_get_string_number(pattern_of(mrb, self), name));
}

/* Ruby's own code may not assign to $& and $1. */
static mrb_value set_groups(mrb_state *mrb, mrb_value self)
{
    mrb_value groups;
    mrb_get_args(mrb, "A", &groups);
    for (int i = 0; i <= 9; i++)
        mrb_gv_set(mrb, mrb_intern(mrb, (char[]){'$', "&123456789"[i]}, 2), mrb_ary_entry(groups, i));
    return self;
}

void regexp_define(mrb_state *mrb, struct RClass *module)
{
    struct RClass *pattern = mrb_define_class_under(mrb, module, "Pattern", mrb->object_class);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
    MRB_SET_INSTANCE_TT(pattern, MRB_TT_DATA);
#pragma GCC diagnostic pop
    mrb_define_class_method(mrb, pattern, "set_groups", set_groups, MRB_ARGS_REQ(1));
    mrb_define_method(mrb, pattern, "initialize", initialize, MRB_ARGS_REQ(2));
    mrb_define_method(mrb, pattern, "search", search, MRB_ARGS_REQ(2));
    mrb_define_method(mrb, pattern, "group_number", group_number, MRB_ARGS_REQ(1));
}
