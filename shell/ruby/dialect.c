/* Turns the stock shell's JRuby into Ruby that mruby reads, and refuses what needs Java. No line changes its number. */
#include "base/text.h"
#include "shell/ruby/internal.h"

#define START "(?<![\\w.:@$])"
#define PACKAGE "(?:(?:org|com|javax?)(?:\\.[a-z_0-9]+)+\\.|Java::\\w+::)"
#define ENDS "(?=[ \\t\\r]*(?:$|[;#]))"
/* `defined?(operand)` or `defined? operand`, with the operand as the second group. */
#define DEFINED(operand) START "defined\\?[ \\t]*(\\()?[ \\t]*(" operand ")(?(1)[ \\t]*\\)|(?![\\w.:(\\[]))"

typedef struct {
    const char *pattern;
    const char *replacement; /* with \1 for a group; NULL refuses the script */
    /* Optional: what stands for that replacement, or NULL to leave this match alone. */
    const char *(*choose)(Ruby *ruby, const GMatchInfo *match);
    bool is_keyword;       /* the code around the match makes no sense without it */
    const char *complaint; /* for a refusal; the default is Java */
} Rule;

static const char *java_constant(Ruby *, const GMatchInfo *match)
{
    g_autofree char *owner = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    return constants_find_in_java(owner, name);
}

static const char *note_import(Ruby *ruby, const GMatchInfo *match)
{
    g_hash_table_add(ruby->imports, g_match_info_fetch(match, 3));
    return "nil";
}

/* The stock shell has imported some classes by itself. A script may take any of these names for its own use. */
static const char *java_name(Ruby *ruby, const GMatchInfo *match)
{
    static const char *const at_hand[] = {
        "@hbase",     "@shell",     "Arrays",    "Bytes",    "HBaseAdmin", "HBaseConfiguration", "HColumnDescriptor",
        "HConstants", "HTable",     "JBoolean",  "JInteger", "JLong",      "HTableDescriptor",   "RegionSplitter",
        "TimeUnit",   "ServerName", "TableName", NULL};
    g_autofree char *name = g_match_info_fetch(match, 0);
    if (!g_strv_contains(at_hand, name) && !g_hash_table_contains(ruby->imports, name))
        return NULL;
    g_autofree char *definition = g_strdup_printf("(class|module) +%s\\b|%s *=[^=>~]", name, name);
    bool is_own =
        mrb_const_defined(ruby->mrb, mrb_obj_value(ruby->mrb->object_class), mrb_intern_cstr(ruby->mrb, name)) ||
        g_regex_match_simple(definition, g_match_info_get_string(match), G_REGEX_RAW, 0);
    return is_own ? NULL : "";
}

static const Rule rules[] = {
    /* What word processors and web pages leave behind: no-break and zero-width spaces, and curly quotes. */
    {"\xC2\xA0|\xE2\x80\x8B|\xEF\xBB\xBF", " "},
    {"\xE2\x80[\x98\x99\x9C\x9D]", .complaint = "is a curly quote. Ruby needs a straight one."},

    /* `describe` prints this key with no quotes. */
    {START "coprocessor\\$\\d+(?=[ \\t]*=>)", "'\\0'"},

    /* An import does no harm until its class is used. */
    {START "(?:java_import|import|include_class)[ \\t]*(\\()?(['\"]?)" PACKAGE "(?:\\w+[.$:]+)*(\\w+|\\*)\\2(?(1)\\))",
     "", note_import},
    {START PACKAGE "?(HConstants|H(?:Column|Table)Descriptor|J?Integer|J?Long)(?:::|\\.)([A-Z_]+)\\b", "",
     java_constant},
    {START PACKAGE "[A-Z]\\w*|" START "Java\\.\\w+"},
    {START "(?:[A-Z]+[a-z]\\w*|@hbase\\b|@shell\\b)(?!:[^:])", NULL, java_name},

    {DEFINED("yield"), "(block_given? ? 'yield' : nil)"},
    {DEFINED("(?:::)?[A-Z][\\w:]*"), "((\\2; 'constant') rescue nil)"},
    {DEFINED("@\\w+"), "(instance_variable_defined?(:\\2) ? 'instance-variable' : nil)"},
    {DEFINED("\\$\\w+"), "(\\2.nil? ? nil : 'global-variable')"},
    {DEFINED("[a-z_]\\w*[?!]?"), "Hbsh.kind_of_name(:\\2, self, local_variables)"},
    {DEFINED("([@$]?[\\w:]+)\\.(\\w+[?!]?)"), "((\\3.respond_to?(:\\4) ? 'method' : nil) rescue nil)"},

    /* mruby does not keep the exception that is being handled. */
    {"^[ \\t]*rescue(?:[, \\t]+[A-Z:][\\w:]*)*" ENDS, "\\0 => $!", .is_keyword = true},
    {START "rescue\\b[\\w:, \\t]*=>[ \\t]*(\\w+)" ENDS, "\\0; $! = \\1", .is_keyword = true},
    {START "raise(?=[ \\t\\r]*(?:$|[;#}]|if\\b|unless\\b))", "raise($! || 'unhandled exception')"},
};

typedef struct {
    int start, end;
    char *replacement;
} Edit;

static void edit_clear(Edit *edit)
{
    g_free(edit->replacement);
}

static GArray *find_edits(Ruby *ruby, size_t index, const GString *text)
{
    const Rule *rule = &rules[index];
    if (index == ruby->patterns->len)
        g_ptr_array_add(ruby->patterns, g_regex_new(rule->pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL));
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    g_array_set_clear_func(edits, (GDestroyNotify)edit_clear);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(ruby->patterns->pdata[index], text->str, (gssize)text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        const char *replacement = rule->choose ? rule->choose(ruby, match) : rule->replacement;
        if (rule->choose && !replacement)
            continue;
        Edit edit = {.replacement =
                         rule->replacement ? g_match_info_expand_references(match, replacement, NULL) : NULL};
        g_match_info_fetch_pos(match, 0, &edit.start, &edit.end);
        g_array_append_val(edits, edit);
    }
    return edits;
}

static char *marker(guint number)
{
    return g_strdup_printf("hbsh_marker_%u_", number);
}

/* Only the parser can tell code from strings and comments. So it gets the text with a new name in place of each
 * match, and the names that it then knows are those in code. */
static mrb_state *parse_with_markers(const Rule *rule, const GString *text, const GArray *edits)
{
    g_autoptr(GString) marked = g_string_new(NULL);
    int done = 0;
    for (guint i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        g_autofree char *name = marker(i);
        g_string_append_len(marked, text->str + done, (rule->is_keyword ? edit->end : edit->start) - done);
        g_string_append_printf(marked, rule->is_keyword ? "; %s" : " %s ", name);
        done = edit->end;
    }
    g_string_append_len(marked, text->str + done, (gssize)text->len - done);
    mrb_state *mrb = mrb_open_core(mrb_default_allocf, NULL);
    mrbc_context *context = mrbc_context_new(mrb);
    context->capture_errors = true;
    mrb_parser_free(mrb_parse_nstring(mrb, marked->str, marked->len, context));
    mrbc_context_free(mrb, context);
    return mrb;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mrb_state, mrb_close)

static bool refuse(const Rule *rule, const GString *text, const Edit *edit, size_t *line, GError **error)
{
    for (int i = 0; i < edit->start; i++)
        *line += text->str[i] == '\n';
    error_set(error, ERROR_USAGE, "%.*s %s", MIN(edit->end - edit->start, 200), text->str + edit->start,
              rule->complaint ? rule->complaint : "needs Java, which hbsh does not have.");
    if (g_strstr_len(text->str + edit->start, edit->end - edit->start, "Filter"))
        error_append(error, "Write the filter as text, as in FILTER => \"PrefixFilter('a')\".");
    else if (g_strstr_len(text->str + edit->start, edit->end - edit->start, "Bytes"))
        error_append(error, "A string is already bytes, and [42].pack('q>') makes those of a long.");
    return false;
}

static bool apply(Ruby *ruby, size_t index, GString *text, size_t *line, GError **error)
{
    g_autoptr(GArray) edits = find_edits(ruby, index, text);
    if (edits->len == 0)
        return true;
    g_autoptr(mrb_state) parsed = parse_with_markers(&rules[index], text, edits);
    g_autoptr(GString) edited = g_string_new(NULL);
    int done = 0;
    for (guint i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        g_autofree char *name = marker(i);
        if (!mrb_intern_check_cstr(parsed, name))
            continue;
        if (!edit->replacement)
            return refuse(&rules[index], text, edit, line, error);
        g_string_append(g_string_append_len(edited, text->str + done, edit->start - done), edit->replacement);
        done = edit->end;
    }
    g_string_prepend_len(g_string_erase(text, 0, done), edited->str, (gssize)edited->len);
    return true;
}

bool dialect_translate(Ruby *ruby, GString *text, size_t *line, GError **error)
{
    /* For a quick start, a lone word compiles no patterns. */
    if (strspn(text->str, G_CSET_a_2_z "_") + 1 >= text->len)
        return true;
    /* With lines that end in CR alone, a first comment would hide the whole script. */
    if (!strchr(text->str, '\n'))
        g_strdelimit(text->str, "\r", '\n');
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!apply(ruby, i, text, line, error))
            return false;
    }
    return true;
}
