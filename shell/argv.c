#include "shell/argv.h"

#include "base/text.h"
#include "shell/serve.h"
#include "shell/words.h"

const char argv_usage[] = "Usage: hbsh [OPTION...]                       a prompt, or a script on standard input\n"
                          "       hbsh [OPTION...] FILE [ARG...]         a script\n"
                          "       hbsh [OPTION...] -e CODE [ARG...]      a script\n"
                          "       hbsh [OPTION...] COMMAND ARG... [--option VALUE]...\n"
                          "       hbsh [OPTION...] shell [-n] [-D KEY=VALUE]... [FILE [ARG...]]\n"
                          "       hbsh [OPTION...] serve --token-file FILE [--listen HOST:PORT] [--option VALUE]...\n"
                          "\n"
                          "  -C, --cluster CLUSTER  a name from hbsh.conf, a directory of site files, or a URL\n"
                          "      --config FILE      the hbsh.conf to read, or a directory of site files\n"
                          "  -D KEY=VALUE           give ZooKeeper's quorum, port or parent, as to hbase shell\n"
                          "      --json             print each result as one line of JSON\n"
                          "      --yes              answer yes to every question\n"
                          "      --dry-run          print what would change, and change nothing\n"
                          "  -n, --noninteractive   stop a script at every error\n"
                          "      --keep-going       go on after every error, and exit with 1\n"
                          "      --version\n"
                          "\n"
                          "List the commands with: hbsh help\n";

const Param argv_options[] = {
    {"cluster", PARAM_STRING, "The cluster to work on", COMPLETE_CLUSTER},
    {"config", PARAM_STRING, "The hbsh.conf to read"},
    {"json", PARAM_BOOL, "Print each result as one line of JSON"},
    {"yes", PARAM_BOOL, "Answer yes to every question"},
    {"dry_run", PARAM_BOOL, "Print what would change"},
    {"noninteractive", PARAM_BOOL, "Stop a script at every error"},
    {"keep_going", PARAM_BOOL, "Go on after every error"},
    {"eval", PARAM_STRING, "Run this Ruby"},
    {"help", PARAM_BOOL, "Show the usage"},
    {"version", PARAM_BOOL, "Show the version"},
    {"man_commands", PARAM_BOOL},
    {"complete", PARAM_STRING},
    {},
};

/* The stock launcher's flags that have nothing to act on. */
static const char *const idle_flags[] = {"-d", "--debug", "-r", "--return-values", "--top-level-defs", NULL};

const char *argv_long_form(const char *word)
{
    static const char *const forms[][2] = {
        {"-C", "--cluster"}, {"-e", "--eval"}, {"-h", "--help"}, {"-n", "--noninteractive"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        word = text_equal(word, forms[i][0]) ? forms[i][1] : word;
    return word;
}

void argv_set_config(SessionOptions *session, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        session->config_file = path;
    else if (!session->cluster)
        session->cluster = path;
}

typedef struct {
    Invocation *invocation;
    char *const *next;
    json_t *options; /* the command's */
    bool wants_help, options_ended;
} Parser;

void invocation_clear(Invocation *invocation)
{
    if (invocation->code)
        g_string_free(invocation->code, TRUE);
    json_decref(invocation->typed);
    json_decref(invocation->session.site);
}

static void set_global(Parser *parser, const char *name, const char *value, bool on)
{
    Invocation *to = parser->invocation;
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {
        {"json", &to->json},
        {"yes", &to->session.assume_yes},
        {"dry_run", &to->session.dry_run},
        {"noninteractive", &to->strict},
        {"keep_going", &to->keep_going},
        {"help", &parser->wants_help},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        *flags[i].flag = text_equal(name, flags[i].name) ? on : *flags[i].flag;
    if (text_equal(name, "cluster"))
        to->session.cluster = value;
    else if (text_equal(name, "config"))
        argv_set_config(&to->session, value);
    else if (text_equal(name, "eval"))
        g_string_append_printf(to->code = to->code ? to->code : g_string_new(NULL), "%s\n", value);
    else if (text_equal(name, "version"))
        to->action = ACTION_VERSION;
    else if (text_equal(name, "man_commands"))
        to->action = ACTION_MAN_COMMANDS;
    else if (text_equal(name, "complete"))
        to->line = value;
}

static bool reject_flag(const Parser *parser, const char *name, GError **error)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    const Command *command = parser->invocation->command;
    for (const Param *const *group = command ? command->options : NULL; group && *group; group++)
        g_ptr_array_add(groups, (void *)*group);
    g_ptr_array_add(groups, (void *)argv_options);
    g_ptr_array_add(groups, NULL);
    return option_reject((const Param *const *)groups->pdata, name, true, error);
}

/* Takes a flag without its hyphens. A boolean one needs no value, but may be followed by true or false. */
static bool parse_flag(Parser *parser, const char *flag, GError **error)
{
    const Command *command = parser->invocation->command;
    g_autofree char *name = g_strndup(flag, strcspn(flag, "="));
    const Param *own = command ? option_find(command->options, name) : NULL;
    const Param *option = own ? own : param_find(argv_options, name);
    if (!option)
        return reject_flag(parser, name, error);
    const char *value = strchr(flag, '=') ? strchr(flag, '=') + 1 : NULL;
    bool value_follows = option->type != PARAM_BOOL ||
                         (own && (text_equal(*parser->next, "true") || text_equal(*parser->next, "false")));
    if (!value && value_follows && !(value = *parser->next++))
        return fail(error, ERROR_USAGE, "--%s needs a value.", name);
    if (own)
        return words_set_option(parser->options, option, value ? value : "true", error);
    bool on = true;
    if (option->type == PARAM_BOOL && value && !text_to_bool(value, &on))
        return fail(error, ERROR_USAGE, "--%s takes no value.", name);
    set_global(parser, option->name, value, on);
    return true;
}

/* Settings for MapReduce have nothing to act on. Any other might change where the data goes. */
static bool skip_java_setting(Parser *parser, const char *setting, GError **error)
{
    static const char *const harmless[] = {"mapred", "yarn.", "snapshot.export."};
    if (!*setting && *parser->next)
        setting = *parser->next++;
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
        if (g_str_has_prefix(setting, harmless[i]))
            return true;
    }
    return fail(error, ERROR_USAGE, "hbsh cannot apply -D%.*s. Put that setting in the site files.",
                (int)strcspn(setting, "="), setting);
}

static bool override_setting(Parser *parser, const char *setting, GError **error)
{
    if (!*setting && *parser->next)
        setting = *parser->next++;
    if (!strchr(setting, '='))
        return fail(error, ERROR_USAGE, "-D takes KEY=VALUE.");
    json_t **site = &parser->invocation->session.site;
    json_t *pair = words_parse(&(Param){.type = PARAM_MAP}, setting, error);
    return pair && json_object_update_new(*site = *site ? *site : json_object(), pair) == 0;
}

/* The first word that is no option: a command, or a script that gets all the words after it. */
static bool choose_action(Parser *parser, const char *word, GError **error)
{
    Invocation *invocation = parser->invocation;
    if (!invocation->code && !invocation->is_launcher) {
        invocation->is_launcher = text_equal(word, "shell");
        invocation->command = text_equal(word, serve_command.name) ? &serve_command : command_find(word);
        if (invocation->is_launcher)
            return true;
    }
    if (invocation->code) {
        invocation->script_args = parser->next - 1;
    } else if (!invocation->command) {
        if (!invocation->is_launcher && !strpbrk(word, "/.") && !g_file_test(word, G_FILE_TEST_EXISTS)) {
            command_reject(word, error);
            return false;
        }
        invocation->file = word;
        invocation->script_args = parser->next;
    }
    return true;
}

static bool parse_word(Parser *parser, const char *word, GError **error)
{
    const Command *command = parser->invocation->command;
    bool is_flag = !parser->options_ended && word[0] == '-' && word[1] && !g_ascii_isdigit(word[1]);
    if (!is_flag)
        return command ? words_add_argument(parser->invocation->typed, command->params, word, error)
                       : choose_action(parser, word, error);
    if (text_equal(word, "--"))
        return parser->options_ended = true;
    if (!command && g_strv_contains(idle_flags, word))
        return true;
    if (!command && word[1] == 'D')
        return override_setting(parser, word + 2, error);
    word = argv_long_form(word);
    if (word[1] == '-')
        return parse_flag(parser, word + 2, error);
    if (!command || !command->takes_java_flags)
        return fail(error, ERROR_USAGE, "Unknown option %.100s. Put -- before an argument that begins with a hyphen.",
                    word);
    return word[1] == 'D' ? skip_java_setting(parser, word + 2, error) : parse_flag(parser, word + 1, error);
}

bool argv_parse(char *const *argv, Invocation *invocation, GError **error)
{
    json_auto_t *options = json_object();
    *invocation = (Invocation){.typed = json_array()};
    Parser parser = {invocation, argv + 1, options};
    while (!invocation->script_args && *parser.next) {
        if (!parse_word(&parser, *parser.next++, error)) {
            invocation->json |= g_strv_contains((const char *const *)argv, "--json");
            return false;
        }
    }
    if (invocation->code && invocation->command)
        return fail(error, ERROR_USAGE, "Give either -e or a command.");
    if (json_object_size(options) > 0)
        json_array_append(invocation->typed, options);
    if (parser.wants_help && invocation->command && invocation->command != &serve_command) {
        json_array_clear(invocation->typed);
        json_array_append_new(invocation->typed, json_string(invocation->command->name));
        invocation->command = command_find("help");
    } else if (parser.wants_help) {
        invocation->action = ACTION_USAGE;
    } else if (invocation->line) {
        invocation->action = ACTION_COMPLETE;
    }
    if (invocation->action == ACTION_STDIN && invocation->command)
        invocation->action = ACTION_COMMAND;
    else if (invocation->action == ACTION_STDIN && (invocation->code || invocation->file))
        invocation->action = invocation->code ? ACTION_CODE : ACTION_FILE;
    return true;
}
