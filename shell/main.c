#include "shell/argv.h"
#include "shell/complete.h"
#include "shell/manual.h"
#include "shell/prompt.h"
#include "shell/script.h"
#include "shell/signals.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

/* Completion would rather offer nothing than hold up the user's shell. */
enum { COMPLETION_SECONDS = 5 };

static void run_ruby(Shell *shell, const Invocation *invocation)
{
    g_autoptr(Ruby) ruby = ruby_new(shell, invocation->script_args);
    if (invocation->action == ACTION_CODE) {
        script_run_text(shell, ruby, "-e", invocation->code->str);
        return;
    }
    /* After a file that does not exit, the stock launcher goes on to standard input. */
    if (invocation->file && (!script_run_file(shell, ruby, invocation->file) || !invocation->is_launcher))
        return;
    shell->interactive = !invocation->strict && isatty(STDIN_FILENO);
    signals_install(shell->interactive);
    if (shell->interactive)
        prompt_run(shell, ruby);
    else if (!invocation->file || !isatty(STDIN_FILENO))
        script_run_stdin(shell, ruby);
}

static bool run(Shell *shell, const Invocation *invocation, GError **error)
{
    if (invocation->action == ACTION_USAGE || invocation->action == ACTION_VERSION)
        return fputs(invocation->action == ACTION_USAGE ? argv_usage : "hbsh " HBSH_VERSION "\n", stdout) >= 0;
    if (invocation->action == ACTION_MAN_COMMANDS) {
        g_autofree char *text = manual_commands();
        return fputs(text, stdout) >= 0;
    }
    if (invocation->action == ACTION_COMPLETE) {
        alarm(COMPLETION_SECONDS);
        g_autofree char *text = complete_command_line(invocation->line);
        return fputs(text, stdout) >= 0;
    }
    signals_install(false);
    g_autoptr(Session) session = shell->session = session_new(&invocation->session, &shell->console, error);
    if (session && invocation->action == ACTION_COMMAND)
        json_decref(shell_run(shell, invocation->command, invocation->typed, error));
    else if (session)
        run_ruby(shell, invocation);
    return !*error;
}

int main(int, char **argv)
{
    /* Only for readline's sake: numbers and messages are the same in every locale. */
    setlocale(LC_CTYPE, "");
    g_auto(Shell) shell;
    shell_init(&shell);
    g_autoptr(GError) error = NULL;
    g_auto(Invocation) invocation = {};
    bool parsed = argv_parse(argv, &invocation, &error);
    shell.json = invocation.json;
    shell.strict = invocation.strict;
    shell.keep_going = invocation.keep_going;
    if (parsed && (run(&shell, &invocation, &error) || !error))
        return shell.status;
    /* A mistake in the configuration is not the command's, and serve has no help of its own. */
    bool has_help = (!parsed || shell.command) && invocation.command && invocation.command->summary;
    shell_report(&shell, has_help ? invocation.command : NULL, error);
    return error_traits(error)->exit_status;
}
