#include "shell/terminal.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_BAR = 30, NARROWEST_BAR = 5 };

static const gint64 FIRST_LOG = 5 * G_TIME_SPAN_SECOND;
static const gint64 LONGEST_LOG_INTERVAL = 5 * G_TIME_SPAN_MINUTE;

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

char *terminal_describe_progress(const Progress *progress, gint64 elapsed_microseconds)
{
    if (progress->items)
        return g_strdup_printf("%zu/%zu %s", progress->files_done, progress->files_total, progress->items);
    guint64 done = MIN(progress->bytes_done, progress->bytes_total);
    double rate =
        (double)(done - MIN(done, progress->bytes_skipped)) * G_TIME_SPAN_SECOND / (double)MAX(elapsed_microseconds, 1);
    g_autofree char *done_size = text_of_size(done);
    g_autofree char *total_size = text_of_size(progress->bytes_total);
    g_autofree char *rate_size = text_of_size((guint64)rate);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of %s, %zu/%zu files", done_size, total_size, progress->files_done,
                    progress->files_total);
    if (rate >= 1) {
        guint64 left = (guint64)((double)(progress->bytes_total - done) / rate + 0.5);
        g_string_append_printf(text, ", %s/s, %" G_GUINT64_FORMAT ":%02u:%02u left", rate_size, left / 3600,
                               (unsigned)(left / 60 % 60), (unsigned)(left % 60));
    }
    return g_string_free(text, FALSE);
}

static void draw_bar(const Progress *progress, const char *figures)
{
    int columns = (int)terminal_size(stderr).columns;
    int width = columns - (int)(strlen(progress->label) + strlen(figures)) - 5;
    width = CLAMP(width, NARROWEST_BAR, WIDEST_BAR);
    double share = progress->bytes_total ? (double)progress->bytes_done / (double)progress->bytes_total : 1;
    if (progress->items && progress->files_total)
        share = (double)progress->files_done / (double)progress->files_total;
    g_autofree char *filled = g_strnfill((gsize)(MIN(share, 1) * width), '#');
    g_autofree char *line = g_strdup_printf("%s [%-*s] %s", progress->label, width, filled, figures);
    g_autofree char *guarded = terminal_paint(stderr, NULL, line);
    fprintf(stderr, "\r%.*s\033[K", columns - 1, guarded);
}

void terminal_show_progress(ProgressDisplay *display, const Progress *progress)
{
    gint64 now = g_get_monotonic_time();
    if (!display->started)
        display->started = display->last_logged = now;
    g_autofree char *figures = terminal_describe_progress(progress, now - display->started);
    /* A log gets its lines at ever longer intervals, so that a night's copy leaves about a hundred. */
    gint64 interval = CLAMP(display->last_logged - display->started, FIRST_LOG, LONGEST_LOG_INTERVAL);
    if (terminal_can_draw(stderr)) {
        draw_bar(progress, figures);
        display->is_drawn = true;
    } else if (now - display->last_logged >= interval) {
        g_autofree char *line = g_strdup_printf("%s: %s", progress->label, figures);
        terminal_say(NULL, line);
        display->last_logged = now;
    }
}

void terminal_end_progress(ProgressDisplay *display)
{
    if (display->is_drawn)
        fputc('\n', stderr);
    *display = (ProgressDisplay){};
}
