#include "shell/shell.h"

#include "base/interrupt.h"
#include "shell/signals.h"
#include "shell/top.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void print_json(const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(8));
    terminal_write(stdout, bytes_of_string(text ? text : "null"));
}

/* Only a terminal gets anything but the renderer's own text. */
static void print_styled(Shell *shell, Bytes text, bool more_to_come)
{
    if (!terminal_is(stdout)) {
        terminal_write(stdout, text);
        return;
    }
    g_autoptr(GString) guarded = g_string_new(NULL);
    g_autoptr(GString) styled = g_string_new(NULL);
    terminal_guard(guarded, text);
    style_append(&shell->style, styled, guarded->str, more_to_come);
    fwrite(styled->str, 1, styled->len, stdout);
}

static void on_notice(Console *console, const char *text)
{
    fflush(stdout);
    progress_end(&((Shell *)console)->progress);
    terminal_say(NULL, text);
}

static void on_progress(Console *console, const Progress *progress)
{
    if (progress)
        progress_show(&((Shell *)console)->progress, progress);
    else
        progress_end(&((Shell *)console)->progress);
}

static char *on_ask(Console *console, const char *question)
{
    Shell *shell = (Shell *)console;
    FILE *out = shell->json ? stderr : stdout;
    terminal_write(out, bytes_of_string(question));
    fputs(*question && !g_str_has_suffix(question, "\n") ? "\n" : "", out);
    fflush(out);
    if (shell->session->assume_yes || shell->session->plan)
        return g_strdup("y");
    bool is_in_script = shell->script && input_is_answer(input_peek(shell->script, false));
    if (!is_in_script && isatty(STDIN_FILENO))
        return terminal_read_answer();
    GString *answer = g_string_new(NULL);
    bool is_answered = input_take(is_in_script ? shell->script : &shell->input, answer, true);
    return g_string_free(answer, !is_answered);
}

static char *on_ask_in_person(Console *, const char *question)
{
    return terminal_ask(question);
}

/* A reader that has had enough, as head does, is no failure. */
static bool check_output(GError **error)
{
    if (!ferror(stdout))
        return true;
    clearerr(stdout);
    if (errno == EPIPE)
        return fail(error, ERROR_INTERRUPTED, "%s", "");
    return fail_errno(error, "Cannot write the output");
}

static bool is_closed_pipe(const GError *error)
{
    return error_is(error, ERROR_INTERRUPTED) && !*error->message;
}

static bool on_emit(Console *console, const json_t *item, GError **error)
{
    Shell *shell = (Shell *)console;
    const Command *command = shell->command;
    if (!shell->json) {
        g_autoptr(GString) text = g_string_new(NULL);
        command->render_item(text, shell->args, item);
        print_styled(shell, bytes_of_buffer(text), true);
    } else if (command->items_key) {
        fputs(shell->items++ ? "," : "", stdout);
        print_json(item);
    }
    if (command->is_slow)
        fflush(stdout);
    return check_output(error) && interrupt_check(error);
}

static bool on_write(Console *console, Bytes text, GError **error)
{
    Shell *shell = (Shell *)console;
    if (shell->json)
        return fail(error, ERROR_USAGE, "With --json, standard output holds the result. Name a file with TO.");
    shell->has_written = true;
    terminal_write(stdout, text);
    fflush(stdout);
    return check_output(error) && interrupt_check(error);
}

void shell_init(Shell *shell)
{
    *shell = (Shell){.console = {on_notice, on_progress, on_ask, on_ask_in_person, on_emit, on_write},
                     .input = input_new(NULL, STDIN_FILENO)};
}

void shell_clear(Shell *shell)
{
    input_clear(&shell->input);
}

static void render_plan(GString *out, const json_t *plan)
{
    g_string_append(out, "Dry run. This would:\n");
    json_each (step, plan) {
        g_autofree char *input = json_dumps(json_object_get(step, "input"), 0);
        if (input)
            g_string_append_printf(out, "  %s on %s: %s\n", json_text(step, "operation"), json_text(step, "cluster"),
                                   input);
        else
            g_string_append_printf(out, "  %s\n", json_text(step, "step"));
    }
}

static void print_text(Shell *shell, const json_t *result, gint64 started)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_array_size(shell->session->plan) > 0)
        render_plan(text, shell->session->plan);
    else if (shell->command->render)
        shell->command->render(text, shell->args, result);
    if (shell->command != command_find("help") && !shell->command->exit_status && !shell->command->is_function)
        g_string_append_printf(text, "Took %.4f seconds\n",
                               (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND);
    if (shell->has_written)
        terminal_write(stderr, bytes_of_buffer(text));
    else
        print_styled(shell, bytes_of_buffer(text), false);
}

/* A streamed document has its items first, and then the members of the result or of the error. */
static void print_document(const Shell *shell, json_t *document, bool streamed)
{
    const json_t *plan = shell->session->plan;
    json_auto_t *planned = json_array_size(plan) > 0 ? json_pack("{sb sO}", "dry_run", true, "plan", plan) : NULL;
    json_object_update(planned, document);
    if (streamed) {
        g_autofree char *members = json_dumps(document, JSON_COMPACT | JSON_EMBED);
        g_autofree char *end = g_strconcat(members && *members ? "]," : "]", members ? members : "", "}", NULL);
        terminal_write(stdout, bytes_of_string(end));
    } else {
        print_json(planned ? planned : document);
    }
    putchar('\n');
}

static json_t *value_for_ruby(const Command *command, const json_t *args, json_t *result)
{
    json_t *value = command->value ? command->value(args, result) : json_incref(result);
    return value ? value : json_null();
}

json_t *shell_run(Shell *shell, const Command *command, const json_t *typed, GError **error)
{
    gint64 started = g_get_monotonic_time();
    json_array_clear(shell->session->plan);
    json_auto_t *args = command_bind(command, typed, error);
    shell->command = command;
    shell->args = args;
    shell->items = 0;
    shell->has_written = false;
    if (terminal_is(stdout))
        shell->style = (Style){terminal_has_colour(stdout), terminal_size(stdout).columns};
    bool streamed = args && shell->json && command->items_key;
    if (streamed)
        printf("{\"%s\":[", command->items_key);
    else if (args && !shell->json && command->heading)
        print_styled(shell, bytes_of_string(command->heading), true);

    signals_set_busy(true);
    json_auto_t *result = NULL;
    if (args && !shell->json && top_wants_screen(command, args))
        result = top_show(shell->session, args, error);
    else if (args)
        result = command_run(command, shell->session, args, error);
    signals_set_busy(false);
    json_auto_t *document = result ? json_incref(result) : json_of_error(*error);
    if (shell->json)
        print_document(shell, document, streamed);
    else if (result)
        print_text(shell, result, started);
    if (result && command->exit_status && !shell->interactive)
        shell->status = MAX(shell->status, command->exit_status(result));
    shell->error_is_printed = shell->json && !result;
    fflush(stdout);
    if (result)
        check_output(error);
    if (is_closed_pipe(*error))
        g_clear_error(error);
    if (*error || !result)
        return *error ? NULL : json_null();
    return value_for_ruby(command, args, result);
}

json_t *shell_evaluate(Shell *shell, const Command *command, const json_t *typed, GError **error)
{
    json_auto_t *args = command_bind(command, typed, error);
    signals_set_busy(true);
    json_auto_t *result = args ? command_run(command, shell->session, args, error) : NULL;
    signals_set_busy(false);
    return result ? value_for_ruby(command, args, result) : NULL;
}

void shell_report(Shell *shell, const Command *command, const GError *error)
{
    if (shell->json && !shell->error_is_printed) {
        json_auto_t *document = json_of_error(error);
        print_json(document);
        putchar('\n');
    }
    shell->error_is_printed = false;
    fflush(stdout);
    progress_end(&shell->progress);
    g_autofree char *line = g_strconcat("ERROR: ", error->message, NULL);
    terminal_say(COLOUR_RED, line);
    if (command && error_is(error, ERROR_USAGE))
        fprintf(stderr, "For usage try 'help \"%s\"'\n", command->name);
}
