#include "shell/progress.h"

#include "base/text.h"
#include "shell/terminal.h"

enum { WIDEST_BAR = 30, NARROWEST_BAR = 5 };

static const gint64 FIRST_LOG = 5 * G_TIME_SPAN_SECOND;
static const gint64 LONGEST_LOG_INTERVAL = 5 * G_TIME_SPAN_MINUTE;

char *progress_describe(const Progress *progress, gint64 elapsed_microseconds)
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

void progress_show(ProgressDisplay *display, const Progress *progress)
{
    gint64 now = g_get_monotonic_time();
    if (!display->started)
        display->started = display->last_logged = now;
    g_autofree char *figures = progress_describe(progress, now - display->started);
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

void progress_end(ProgressDisplay *display)
{
    if (display->is_drawn)
        fputc('\n', stderr);
    *display = (ProgressDisplay){};
}
