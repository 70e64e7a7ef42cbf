#include "shell/manual.h"

#include "commands/command.h"

/* A line of text, in which nothing is taken as a request or set as typography. */
static void append_line(GString *out, const char *text)
{
    static const char *const escapes[][2] = {{"\\", "\\e"},   {"-", "\\-"},  {"'", "\\(aq"},
                                             {"\"", "\\(dq"}, {"|", "|\\:"}, {"\n", "\n\\&"}};
    g_autoptr(GString) line = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        g_string_replace(line, escapes[i][0], escapes[i][1], 0);
    g_string_append_printf(out, "\\&%s\n", line->str);
}

static void append_options(GString *out, const Param *options)
{
    for (const Param *option = options; option->name; option++) {
        g_autofree char *name = option_spelling(option->name, false);
        g_string_append_printf(out, option->help ? ".TP\n\\fB%s\\fR => " : ".PP\n\\fB%s\\fR => ", name);
        append_line(out, command_value_hint(option));
        if (option->help)
            append_line(out, option->help);
    }
}

static void append_command(GString *out, const Command *command)
{
    g_autofree char *usage = command_usage(command);
    g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
    append_line(g_string_append(out, ".TP\n.B "), usage);
    append_line(out, summary);
    if (command->details)
        append_line(out, command->details);
    if (command->asks || command->destroys)
        append_line(out,
                    command->asks ? "It asks before it replaces anything." : "On a protected cluster, it asks first.");
    g_string_append(out, ".RS\n.PD 0\n");
    for (const Param *const *group = command->options; group && *group; group++)
        append_options(out, *group);
    append_line(g_string_append(out, ".PD\n.PP\n.EX\n"), command->example);
    g_string_append(out, ".EE\n.RE\n");
}

char *manual_commands(void)
{
    GString *out = g_string_new(NULL);
    for (const CommandGroup *group = command_groups; group->name; group++) {
        g_string_append_printf(out, ".SS %s\n", group->name);
        g_autoptr(GPtrArray) commands = command_list(group);
        for (guint i = 0; i < commands->len; i++)
            append_command(out, commands->pdata[i]);
    }
    return g_string_free(out, FALSE);
}
