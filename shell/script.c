#include "shell/script.h"

#include "base/text.h"

enum { SHORT_STATEMENT_LINES = 500 };

/* A line that begins with a dot calls a method on the line before it. */
static bool next_line_continues(Input *source)
{
    Bytes line = input_peek(source, false);
    size_t indent = line.len ? strspn((char *)line.data, " \t") : 0;
    return indent + 1 < line.len && line.data[indent] == '.' && line.data[indent + 1] != '.';
}

static bool refuse(Shell *shell, const GError *error)
{
    shell_report(shell, NULL, error);
    shell->status = error_traits(error)->exit_status;
    return false;
}

typedef enum { STEP_ON, STEP_END, STEP_STOP } Step;

static Step run_statement(Shell *shell, Ruby *ruby, Input *source, bool echo)
{
    g_autoptr(GString) text = g_string_new(NULL);
    RubyStatement statement = {.line = source->line + 1, .echo = echo};
    RubyOutcome outcome = RUBY_UNFINISHED;
    g_autoptr(GError) error = NULL;
    while (outcome == RUBY_UNFINISHED) {
        statement.is_last = !input_take(source, text, true);
        /* What has come may be the start of a statement that meant something else. */
        if (source->failure) {
            error_set(&error, ERROR_FAILED, "Cannot read the script: %s", g_strerror(source->failure));
            refuse(shell, error);
            return STEP_STOP;
        }
        if (text->len == 0 || g_str_has_prefix(text->str, "__END__"))
            return STEP_END;
        /* Parsing a long statement again after each line would take quadratic time, so its length is doubled. */
        size_t lines = source->line + 1 - statement.line;
        for (size_t more = lines > SHORT_STATEMENT_LINES ? lines : 0; more > 0 && input_take(source, text, false);)
            more--;
        while (next_line_continues(source))
            input_take(source, text, false);
        statement.text = bytes_of_buffer(text);
        if (text->len > MAX_STATEMENT_SIZE)
            error_set(&error, ERROR_USAGE, "The statement at line %zu is longer than %d bytes.", statement.line,
                      MAX_STATEMENT_SIZE);
        outcome = error ? RUBY_FAILED : ruby_run(ruby, &statement, &error);
    }
    if (outcome != RUBY_FAILED)
        return outcome == RUBY_DONE ? STEP_ON : STEP_STOP;
    /* With --yes, or when no table matched, nothing has taken the answer that a script holds ready. */
    if (input_is_answer(statement.text) && error_is(error, ERROR_USAGE))
        return STEP_ON;
    shell_report(shell, ruby_failed_command(ruby), error);
    bool goes_on = shell->keep_going && !error_is(error, ERROR_INTERRUPTED) && text->len <= MAX_STATEMENT_SIZE;
    shell->status = goes_on ? EXIT_FAILURE : error_traits(error)->exit_status;
    return goes_on ? STEP_ON : STEP_STOP;
}

static bool run_source(Shell *shell, Ruby *ruby, Input *source, bool echo)
{
    Step step = STEP_ON;
    while (step == STEP_ON)
        step = run_statement(shell, ruby, source, echo);
    return step == STEP_END;
}

bool script_run_text(Shell *shell, Ruby *ruby, const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    ruby_set_source_name(ruby, name);
    if (!ruby_check(ruby, text, &error))
        return refuse(shell, error);
    g_auto(Input) script = input_new(text, -1);
    shell->script = &script;
    bool has_ended = run_source(shell, ruby, &script, false);
    shell->script = NULL;
    return has_ended;
}

bool script_run_file(Shell *shell, Ruby *ruby, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_read_file(path, "script", MAX_SCRIPT_SIZE, &error);
    return text ? script_run_text(shell, ruby, path, text) : refuse(shell, error);
}

void script_run_stdin(Shell *shell, Ruby *ruby)
{
    ruby_set_source_name(ruby, "stdin");
    run_source(shell, ruby, &shell->input, !shell->json);
}
