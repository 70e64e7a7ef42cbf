#include "shell/top.h"

#include "base/interrupt.h"
#include "commands/prompt/prompt.h"
#include "shell/screen.h"
#include "shell/signals.h"
#include "shell/terminal.h"

/* The title, the totals, the headings and the keys. */
enum { FIXED_LINES = 4 };

typedef struct {
    Cluster *cluster;
    LoadsView view;
    json_t *earlier, *sample;
    GError *problem; /* with the latest sample, if it failed */
    size_t first_row;
} Top;

static void top_clear(Top *top)
{
    json_decref(top->earlier);
    json_decref(top->sample);
    g_clear_error(&top->problem);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Top, top_clear)

bool top_wants_screen(const Command *command, const json_t *args)
{
    return text_equal(command->name, "top") && !json_object_get(args, "iterations") && screen_is_available();
}

/* A cluster in trouble is when this view is wanted most, so a failure leaves the last figures up. */
static void refresh(Top *top)
{
    g_clear_error(&top->problem);
    json_t *sample = loads_sample(top->cluster, &top->problem);
    if (!sample)
        return;
    json_decref(top->earlier);
    top->earlier = top->sample;
    top->sample = sample;
}

static void draw_line(GString *out, size_t number, const char *colour, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    terminal_guard(line, (Bytes){strcspn(text, "\n"), (uint8_t *)text});
    glong kept = MIN(g_utf8_strlen(line->str, -1), (glong)terminal_size(stdout).columns);
    g_string_truncate(line, (gsize)(g_utf8_offset_to_pointer(line->str, kept) - line->str));
    g_autofree char *painted = terminal_paint(stdout, colour, line->str);
    g_string_append_printf(out, "\033[%zuH\033[K%s", number, painted);
}

static size_t page_length(void)
{
    return MAX(terminal_size(stdout).lines, FIXED_LINES + 1) - FIXED_LINES;
}

static void draw(Top *top)
{
    json_auto_t *frame = loads_frame(top->earlier, top->sample, &top->view);
    size_t rows = json_array_size(json_object_get(frame, "rows"));
    size_t page = page_length();
    top->first_row = MIN(top->first_row, rows - MIN(rows, page));
    top_cut_rows(frame, top->first_row, page);
    g_autoptr(GString) table = g_string_new(NULL);
    loads_render(table, frame, terminal_size(stdout).columns);
    g_auto(GStrv) lines = g_strsplit(table->str, "\n", -1);

    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *title = g_strdup_printf(
        "%s: %s by %s%s, %zu to %zu of %zu", cluster_name(top->cluster), top->view.mode, top->view.sort->heading,
        top->view.reverse ? ", inverted" : "", MIN(top->first_row + 1, rows), MIN(top->first_row + page, rows), rows);
    draw_line(out, 1, COLOUR_BOLD, title);
    for (size_t i = 0, count = g_strv_length(lines); i < page + 2; i++)
        draw_line(out, i + 2, i == 1 ? COLOUR_INVERSE : NULL, i < count ? lines[i] : "");
    draw_line(out, page + FIXED_LINES, top->problem ? COLOUR_RED : COLOUR_DIM,
              top->problem ? top->problem->message
                           : "s servers  t tables  r regions  < > sort  i invert  arrows scroll  q quit");
    fwrite(out->str, 1, out->len, stdout);
    fflush(stdout);
}

static void move_sort(LoadsView *view, int step)
{
    const Figure *next = view->sort;
    do {
        if (step < 0 ? next == loads_figures : !next[1].key)
            return;
        next += step;
    } while (!loads_has_figure(view->mode, next));
    view->sort = next;
}

static void obey(Top *top, int key)
{
    size_t lines = key == KEY_PAGE_UP || key == KEY_PAGE_DOWN ? page_length() : 1;
    if (key == KEY_UP || key == KEY_PAGE_UP) {
        top->first_row -= MIN(top->first_row, lines);
    } else if (key == KEY_DOWN || key == KEY_PAGE_DOWN) {
        top->first_row += lines;
    } else if (key == '<' || key == KEY_LEFT || key == '>' || key == KEY_RIGHT) {
        move_sort(&top->view, key == '<' || key == KEY_LEFT ? -1 : 1);
    } else if (key == 'i') {
        top->view.reverse = !top->view.reverse;
    } else if (key == 's' || key == 't' || key == 'r') {
        top->view.mode = key == 's' ? "servers" : key == 't' ? "tables" : "regions";
        top->view.sort = loads_has_figure(top->view.mode, top->view.sort) ? top->view.sort : loads_figures;
        top->first_row = 0;
    }
}

static void watch(Top *top, gint64 delay)
{
    g_auto(Screen) screen = screen_open();
    gint64 due = g_get_monotonic_time() + G_TIME_SPAN_SECOND; /* the first rates come soon */
    for (int key = KEY_RESIZED; key != 'q' && key != KEY_GONE && !interrupt_is_raised();
         key = screen_read_key(&screen)) {
        bool is_due = key == ' ' || g_get_monotonic_time() >= due;
        if (is_due) {
            refresh(top);
            due = g_get_monotonic_time() + delay;
        }
        obey(top, key);
        if (is_due || key != KEY_NONE)
            draw(top);
    }
}

json_t *top_show(Session *session, const json_t *args, GError **error)
{
    g_auto(Top) top = {session_cluster(session)};
    g_autoptr(GRegex) tables = NULL;
    if (!top_read_view(args, &top.view, &tables, error) || !(top.sample = loads_sample(top.cluster, error)))
        return NULL;
    watch(&top, json_int_or(args, "delay", TOP_DEFAULT_DELAY) * G_TIME_SPAN_SECOND);
    /* Ctrl-C is one of the ways to leave. */
    if (!signals_ask_to_quit())
        interrupt_clear();
    return interrupt_check(error) ? json_object() : NULL;
}
