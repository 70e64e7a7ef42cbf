#include "shell/script.h"

#include "base/text.h"

#include <poll.h>
#include <unistd.h>

enum { MAX_SCRIPT_SIZE = 256 << 20, MAX_STATEMENT_SIZE = 64 << 20, SHORT_STATEMENT_LINES = 50 };

typedef struct {
    GString *text;
    size_t at;
    int fd; /* where more may come from, or -1 */
    size_t line;
} Source;

static void fill(Source *source)
{
    char block[65536];
    ssize_t got = TEMP_FAILURE_RETRY(read(source->fd, block, sizeof block));
    g_string_erase(source->text, 0, (gssize)source->at);
    g_string_append_len(source->text, block, MAX(got, 0));
    source->at = 0;
    source->fd = got > 0 ? source->fd : -1;
}

/* The next line with its newline, or none at the end. Unless told to wait, it looks only at what has arrived. */
static Bytes peek_line(Source *source, bool wait)
{
    for (size_t searched = 0;; fill(source)) {
        char *start = source->text->str + source->at;
        size_t left = source->text->len - source->at;
        const char *end = memchr(start + searched, '\n', left - searched);
        if (end || source->fd < 0 || left > MAX_STATEMENT_SIZE)
            return (Bytes){end ? (size_t)(end - start) + 1 : left, (uint8_t *)start};
        if (!wait && poll(&(struct pollfd){source->fd, POLLIN}, 1, 0) <= 0)
            return (Bytes){0};
        searched = left;
    }
}

static bool take_line(Source *source, GString *statement, bool wait)
{
    Bytes line = peek_line(source, wait);
    size_t mark = source->line == 0 && line.len >= 3 && memcmp(line.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (line.len == 0)
        return false;
    g_string_append_len(statement, (char *)line.data + mark, (gssize)(line.len - mark));
    source->at += line.len;
    source->line++;
    return true;
}

/* A line that begins with a dot calls a method on the line before it. */
static bool next_line_continues(Source *source)
{
    Bytes line = peek_line(source, false);
    size_t indent = line.len ? strspn((char *)line.data, " \t") : 0;
    return indent + 1 < line.len && line.data[indent] == '.' && line.data[indent + 1] != '.';
}

/* Returns false when the script is over. */
static bool run_statement(Shell *shell, Ruby *ruby, Source *source, bool echo)
{
    g_autoptr(GString) text = g_string_new(NULL);
    RubyStatement statement = {.line = source->line + 1, .echo = echo};
    RubyOutcome outcome = RUBY_UNFINISHED;
    g_autoptr(GError) error = NULL;
    while (outcome == RUBY_UNFINISHED) {
        statement.is_last = !take_line(source, text, true);
        if (text->len == 0 || g_str_has_prefix(text->str, "__END__"))
            return false;
        /* Parsing a long statement again after each line would take quadratic time, so its length is doubled. */
        size_t lines = source->line + 1 - statement.line;
        for (size_t more = lines > SHORT_STATEMENT_LINES ? lines : 0; more > 0 && take_line(source, text, false);)
            more--;
        while (next_line_continues(source))
            take_line(source, text, false);
        statement.text = bytes_of_buffer(text);
        if (text->len > MAX_STATEMENT_SIZE)
            error_set(&error, ERROR_USAGE, "The statement at line %zu is longer than %d bytes.", statement.line,
                      MAX_STATEMENT_SIZE);
        outcome = error ? RUBY_FAILED : ruby_run(ruby, &statement, &error);
    }
    if (outcome != RUBY_FAILED)
        return outcome == RUBY_DONE;
    shell_report(shell, ruby_failed_command(ruby), error);
    bool goes_on = shell->keep_going && !error_is(error, ERROR_INTERRUPTED) && text->len <= MAX_STATEMENT_SIZE;
    shell->status = goes_on ? EXIT_FAILURE : error_traits(error)->exit_status;
    return goes_on;
}

static void run_source(Shell *shell, Ruby *ruby, const char *text, int fd)
{
    g_autoptr(GString) buffer = g_string_new(text);
    Source source = {buffer, 0, fd};
    while (run_statement(shell, ruby, &source, fd >= 0 && !shell->json))
        continue;
}

static void refuse(Shell *shell, const GError *error)
{
    shell_report(shell, NULL, error);
    shell->status = error_traits(error)->exit_status;
}

void script_run_text(Shell *shell, Ruby *ruby, const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    ruby_set_source_name(ruby, name);
    if (ruby_check_syntax(ruby, text, &error))
        run_source(shell, ruby, text, -1);
    else
        refuse(shell, error);
}

void script_run_file(Shell *shell, Ruby *ruby, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_read_file(path, "script", MAX_SCRIPT_SIZE, &error);
    if (text)
        script_run_text(shell, ruby, path, text);
    else
        refuse(shell, error);
}

void script_run_stdin(Shell *shell, Ruby *ruby)
{
    ruby_set_source_name(ruby, "stdin");
    run_source(shell, ruby, NULL, STDIN_FILENO);
}
