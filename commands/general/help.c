#include "base/text.h"
#include "commands/general/general.h"

enum { WIDTH = 79, NAME_WIDTH = 26 };

/* Goes on from the end of the last line. */
static void append_wrapped(GString *out, const char *text, size_t indent)
{
    const char *line_end = strrchr(out->str, '\n');
    size_t column = line_end ? strlen(line_end + 1) : out->len;
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (word == words ? column > 0 && column >= indent : column + 1 + strlen(*word) > WIDTH) {
            g_string_append_c(out, '\n');
            column = 0;
        }
        size_t before = out->len;
        g_string_append_printf(out, "%*s%s", column < indent || column == 0 ? (int)(indent - column) : 1, "", *word);
        column += out->len - before;
    }
    g_string_append_c(out, '\n');
}

static void append_names(GString *out, const CommandGroup *group)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GPtrArray) commands = command_list(group);
    for (guint i = 0; i < commands->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", ((const Command *)commands->pdata[i])->name);
    g_string_append_printf(out, "%s\n", group->name);
    append_wrapped(out, names->str, 2);
}

static void append_summaries(GString *out, const CommandGroup *group)
{
    g_string_append_printf(out, "%s\n", group->name);
    g_autoptr(GPtrArray) commands = command_list(group);
    for (guint i = 0; i < commands->len; i++) {
        const Command *command = commands->pdata[i];
        g_string_append_printf(out, "  %s", command->name);
        append_wrapped(out, command->summary, NAME_WIDTH);
    }
}

static void append_command(GString *out, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    g_string_append_printf(out, "%s\n\n%s.\n", usage, command->summary);
    if (command->details)
        append_wrapped(out, command->details, 0);
    if (command->options)
        g_string_append(out, "\nOptions (on the command line, SOME_OPTION is --some-option):\n");
    for (const Param *const *group = command->options; group && *group; group++) {
        for (const Param *option = *group; option->name; option++) {
            g_autofree char *name = option_spelling(option->name, false);
            g_string_append_printf(out, "  %s => %s\n", name, command_value_hint(option));
            if (option->help)
                append_wrapped(out, option->help, 6);
        }
    }
    g_string_append(out, "\nExamples:\n");
    g_auto(GStrv) examples = g_strsplit(command->example, "\n", -1);
    for (char **example = examples; *example; example++)
        g_string_append_printf(out, "  %s\n", *example);
}

static json_t *help(Session *, const json_t *args, GError **error)
{
    const char *topic = json_text(args, "topic");
    g_autoptr(GString) out = g_string_new(NULL);
    const Command *command = topic ? command_find(topic) : NULL;
    if (command)
        append_command(out, command);
    for (const CommandGroup *group = command_groups; !command && group->name; group++) {
        if (!topic)
            append_names(out, group);
        else if (text_equal(topic, group->name))
            append_summaries(out, group);
    }
    if (!topic)
        g_string_append(out, "\nTry help 'ddl' for a group, or help 'create' for a command.\nStatements are Ruby. "
                             "Leave with exit or Ctrl-D.\n");
    if (out->len > 0)
        return json_string(out->str);
    command_reject(topic, error);
    return NULL;
}

static json_t *table_help(Session *, const json_t *, GError **)
{
    return json_string("create and get_table return an object for the table. Its methods are the commands that take a\n"
                       "table, without that argument:\n\n"
                       "  t = get_table 'orders'\n"
                       "  t.put 'row-1', 'f:total', '42'\n"
                       "  t.scan LIMIT => 10\n"
                       "  t.describe\n\n"
                       "The object only holds the name, and the table need not exist until a method is called.\n");
}

static void render_help(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, json_string_value(result));
}

const Command help_commands[] = {
    {
        .name = "help",
        .summary = "List the commands, or explain one command or group",
        .params = PARAMS({"topic", PARAM_STRING, .complete = COMPLETE_COMMAND, .optional = true}),
        .example = "help 'copy_table'",
        .run = help,
        .render = render_help,
    },
    {
        .name = "table_help",
        .summary = "Explain the objects that stand for tables",
        .example = "table_help",
        .run = table_help,
        .render = render_help,
    },
    {},
};
