/* What may follow on a command line, for the scripts in completion/. */
#include "shell/argv.h"
#include "shell/complete.h"
#include "shell/serve.h"

typedef struct {
    const Command *command;
    const Param *wanted; /* the option whose value comes next */
    SessionOptions session;
    const char *table;
    size_t argument;
    bool is_script;
} Place;

/* The bytes that need no quotes in a shell. Names come from the cluster, and go into a command line. */
static const char PLAIN[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.:,/@+=";

static const Param *find_flag(const Place *place, const char *word)
{
    const char *flag = argv_long_form(word);
    if (!g_str_has_prefix(flag, "--"))
        return NULL;
    g_autofree char *name = g_strndup(flag + 2, strcspn(flag + 2, "="));
    const Param *own = place->command ? option_find(place->command->options, name) : NULL;
    return own ? own : param_find(argv_options, name);
}

static void read_word(Place *place, const char *word)
{
    const Param *option = place->wanted;
    if (!option && word[0] == '-') {
        option = find_flag(place, word);
        place->wanted = option && option->type != PARAM_BOOL && !strchr(word, '=') ? option : NULL;
        if (!option || !strchr(word, '='))
            return;
        word = strchr(word, '=') + 1;
    }
    place->wanted = NULL;
    if (option == param_find(argv_options, "cluster")) {
        place->session.cluster = word;
    } else if (option == param_find(argv_options, "config")) {
        argv_set_config(&place->session, word);
    } else if (!option && place->command) {
        place->table = place->argument++ == 0 ? word : place->table;
    } else if (!option && !place->is_script) {
        place->command = text_equal(word, serve_command.name) ? &serve_command : command_find(word);
        place->is_script = !place->command;
    }
}

static void offer(GString *out, const char *typed, const char *before, const char *text, const char *help)
{
    g_autofree char *word = g_strconcat(before, text, NULL);
    if (g_str_has_prefix(word, typed) && !word[strspn(word, PLAIN)])
        g_string_append_printf(out, "%s%s%.*s\n", word, help ? "\t" : "", help ? (int)strcspn(help, "\n") : 0,
                               help ? help : "");
}

static void offer_flags(GString *out, const char *typed, const Param *options)
{
    for (const Param *option = options; option->name; option++) {
        g_autofree char *flag = option_spelling(option->name, true);
        if (option->help || options != argv_options)
            offer(out, typed, "", flag, option->help);
    }
}

static void offer_values(GString *out, const char *typed, const char *before, const Place *place, const Param *param)
{
    g_autoptr(GError) ignored = NULL;
    g_autoptr(Session) session = param ? session_new(&place->session, NULL, &ignored) : NULL;
    json_auto_t *values = session ? complete_values(session, param, place->table ? place->table : "") : NULL;
    json_each (value, values)
        offer(out, typed, before, json_string_value(value), NULL);
}

static void offer_words(GString *out, const Place *place, const char *typed)
{
    if (place->wanted) {
        offer_values(out, typed, "", place, place->wanted);
    } else if (typed[0] == '-' && strchr(typed, '=')) {
        g_autofree char *flag = g_strndup(typed, strcspn(typed, "=") + 1);
        offer_values(out, typed, flag, place, find_flag(place, typed));
    } else if (typed[0] == '-') {
        for (const Param *const *group = place->command ? place->command->options : NULL; group && *group; group++)
            offer_flags(out, typed, *group);
        offer_flags(out, typed, argv_options);
    } else if (place->command) {
        offer_values(out, typed, "", place, complete_argument(place->command, place->argument));
    } else if (!place->is_script) {
        g_autoptr(GPtrArray) commands = command_list(NULL);
        for (guint i = 0; i < commands->len; i++)
            offer(out, typed, "", ((Command *)commands->pdata[i])->name, ((Command *)commands->pdata[i])->summary);
        offer(out, typed, "", serve_command.name, "Offer the admin operations over HTTP");
        offer(out, typed, "", "shell", "Take the arguments of hbase shell");
    }
}

char *complete_command_line(const char *line)
{
    /* A last letter keeps an empty word, and then a quote may have to be closed. */
    g_auto(GStrv) words = NULL;
    int count = 0;
    for (const char *const *end = (const char *const[]){"x", "x'", "x\"", NULL}; *end && !words; end++) {
        g_autofree char *whole = g_strconcat(line, *end, NULL);
        g_shell_parse_argv(whole, &count, &words, NULL);
    }
    GString *out = g_string_new(NULL);
    Place place = {};
    for (int i = 1; i < count - 1; i++)
        read_word(&place, words[i]);
    if (count > 1 && g_str_has_suffix(words[count - 1], "x")) {
        words[count - 1][strlen(words[count - 1]) - 1] = 0;
        offer_words(out, &place, words[count - 1]);
    }
    return g_string_free(out, FALSE);
}
