#include "shell/terminal.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool is_harmless(gunichar character)
{
    GUnicodeType type = g_unichar_validate(character) ? g_unichar_type(character) : G_UNICODE_CONTROL;
    return character == '\n' || character == '\t' ||
           (type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT && type != G_UNICODE_LINE_SEPARATOR &&
            type != G_UNICODE_PARAGRAPH_SEPARATOR);
}

void terminal_guard(GString *out, Bytes text)
{
    for (const char *at = (const char *)text.data, *end = at + text.len; at < end;) {
        if (is_harmless(g_utf8_get_char_validated(at, end - at))) {
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(out, "\\x%02X", (guchar)*at++);
        }
    }
}

/* Asking for each row of a long scan would cost as much as printing it. */
bool terminal_is(FILE *stream)
{
    static int known[2];
    int *answer = &known[stream == stderr];
    if (!*answer)
        *answer = isatty(fileno(stream)) ? 1 : -1;
    return *answer > 0;
}

void terminal_write(FILE *stream, Bytes text)
{
    g_autoptr(GString) guarded = terminal_is(stream) ? g_string_new(NULL) : NULL;
    if (guarded) {
        terminal_guard(guarded, text);
        text = bytes_of_buffer(guarded);
    }
    fwrite(text.data, 1, text.len, stream);
}

TerminalSize terminal_size(FILE *stream)
{
    struct winsize window = {};
    ioctl(fileno(stream), TIOCGWINSZ, &window);
    return (TerminalSize){window.ws_row ? window.ws_row : 24, window.ws_col ? window.ws_col : 80};
}

bool terminal_can_draw(FILE *stream)
{
    return terminal_is(stream) && !text_equal(g_getenv("TERM"), "dumb");
}

bool terminal_has_colour(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return terminal_can_draw(stream) && g_getenv("TERM") && !(no_colour && *no_colour);
}

char *terminal_paint(FILE *stream, const char *colour, const char *text)
{
    bool is_painted = colour && terminal_has_colour(stream);
    GString *out = g_string_new(is_painted ? colour : "");
    terminal_guard(out, bytes_of_string(text));
    return g_string_free(g_string_append(out, is_painted ? COLOUR_END : ""), FALSE);
}

void terminal_say(const char *colour, const char *text)
{
    g_autofree char *line = terminal_paint(stderr, colour, text);
    fprintf(stderr, "%s\n", line);
}

char *terminal_ask(const char *question)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return NULL;
    terminal_write(stderr, bytes_of_string(question));
    return terminal_read_answer();
}

char *terminal_read_answer(void)
{
    while (!interrupt_is_raised() && poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, INTERRUPT_POLL_MS) <= 0)
        continue;
    char answer[1024];
    ssize_t length = interrupt_is_raised() ? 0 : read(STDIN_FILENO, answer, sizeof answer);
    if (length <= 0)
        fputc('\n', stderr);
    return g_strndup(answer, (gsize)MAX(length, 0));
}
