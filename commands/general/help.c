#include "base/text.h"
#include "commands/general/general.h"

enum { WIDTH = 100 };

static void append_wrapped(GString *out, const char *text, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        if (column > 0 && column + 1 + strlen(*word) > WIDTH) {
            g_string_append_c(out, '\n');
            column = 0;
        }
        size_t before = out->len;
        g_string_append_printf(out, "%*s%s", column ? 1 : indent, "", *word);
        column += out->len - before;
    }
    g_string_append_c(out, '\n');
}

static void append_group(GString *out, const CommandGroup *group)
{
    g_string_append_printf(out, "%s\n", group->name);
    g_autoptr(GPtrArray) commands = command_list(group);
    for (guint i = 0; i < commands->len; i++) {
        const Command *command = commands->pdata[i];
        g_string_append_printf(out, "  %-18s %s\n", command->name, command->summary);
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

char *help_text(const char *topic, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const Command *command = topic ? command_find(topic) : NULL;
    if (command)
        append_command(out, command);
    for (const CommandGroup *group = command_groups; !command && group->name; group++) {
        if (!topic || text_equal(topic, group->name))
            append_group(out, group);
    }
    if (!topic)
        g_string_append(out, "\nFor more, try: help 'create'. Statements are Ruby. Leave with exit or Ctrl-D.\n");
    if (out->len > 0)
        return g_string_free(g_steal_pointer(&out), FALSE);
    command_reject(topic, error);
    return NULL;
}
