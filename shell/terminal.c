#include "shell/terminal.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_BAR = 30, NARROWEST_BAR = 5 };

static const gint64 FIRST_LOG = 5 * G_TIME_SPAN_SECOND;
static const gint64 LONGEST_LOG_INTERVAL = 5 * G_TIME_SPAN_MINUTE;

static char *harmless(const char *text)
{
    char *copy = g_utf8_make_valid(text, -1);
    for (char *at = copy; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = ' ';
    }
    return copy;
}

void terminal_say(const char *prefix, const char *text)
{
    g_autofree char *line = harmless(text);
    fprintf(stderr, "%s%s\n", prefix, line);
}

char *terminal_ask(const char *question)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return NULL;
    g_autofree char *text = harmless(question);
    fputs(text, stderr);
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
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int columns = window.ws_col ? window.ws_col : 80;
    int width = columns - (int)(strlen(progress->label) + strlen(figures)) - 5;
    width = CLAMP(width, NARROWEST_BAR, WIDEST_BAR);
    double share = progress->bytes_total ? (double)progress->bytes_done / (double)progress->bytes_total : 1;
    if (progress->items && progress->files_total)
        share = (double)progress->files_done / (double)progress->files_total;
    g_autofree char *filled = g_strnfill((gsize)(MIN(share, 1) * width), '#');
    g_autofree char *line = g_strdup_printf("%s [%-*s] %s", progress->label, width, filled, figures);
    fprintf(stderr, "\r%.*s\033[K", columns - 1, line);
}

void terminal_show_progress(ProgressDisplay *display, const Progress *progress)
{
    gint64 now = g_get_monotonic_time();
    if (!display->started)
        display->started = display->last_logged = now;
    g_autofree char *figures = terminal_describe_progress(progress, now - display->started);
    /* A log gets its lines at ever longer intervals, so that a night's copy leaves about a hundred. */
    gint64 interval = CLAMP(display->last_logged - display->started, FIRST_LOG, LONGEST_LOG_INTERVAL);
    if (isatty(STDERR_FILENO) && !text_equal(g_getenv("TERM"), "dumb")) {
        draw_bar(progress, figures);
        display->is_drawn = true;
    } else if (now - display->last_logged >= interval) {
        fprintf(stderr, "%s: %s\n", progress->label, figures);
        display->last_logged = now;
    }
}

void terminal_end_progress(ProgressDisplay *display)
{
    if (display->is_drawn)
        fputc('\n', stderr);
    *display = (ProgressDisplay){0};
}
