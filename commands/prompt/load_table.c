/* A frame of `top` as a table of text. */
#include "commands/prompt/loads.h"

enum { NARROWEST_NAME = 16, KEPT_OF_NAME_END = 9, GAP = 2 };

static char *text_of_figure(const json_t *row, const Figure *figure)
{
    const json_t *value = json_object_get(row, figure->key);
    double number = json_number_value(value);
    if (!json_is_number(value))
        return g_strdup(json_is_string(value) ? json_string_value(value) : "-");
    if (figure->kind == FIGURE_FRACTION)
        return g_strdup_printf("%.0f%%", number * 100);
    if (figure->kind != FIGURE_MEGABYTES)
        return g_strdup_printf("%.0f", number);
    const char *unit = "MGTP";
    for (; number >= 1024 && unit[1]; unit++)
        number /= 1024;
    return g_strdup_printf("%.*f%c", *unit != 'M', number, *unit);
}

static void append_total(GString *out, const json_t *frame)
{
    static const char *const parts[][2] = {
        {"regions", "regions"}, {"requests", "requests/s"}, {"size_mb", "in files"}, {"compacting", "compacting"}};
    g_string_append_printf(out, "%" G_GINT64_FORMAT " servers", json_int(frame, "servers"));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *text = text_of_figure(json_object_get(frame, "total"), loads_find_figure(parts[i][0]));
        g_string_append_printf(out, ", %s %s", text, parts[i][1]);
    }
    g_string_append_c(out, '\n');
}

/* Names differ most at their two ends. */
static void append_cell(GString *out, const Figure *figure, const char *text, size_t width)
{
    size_t length = strlen(text);
    if (length > width)
        g_string_append_printf(out, "%.*s~%s", (int)(width - KEPT_OF_NAME_END - 1), text,
                               text + length - KEPT_OF_NAME_END);
    else
        g_string_append_printf(out, figure->kind == FIGURE_TEXT ? "%-*s" : "%*s", (int)width, text);
}

/* With no row, the headings. */
static void append_row(GString *out, const json_t *row, const size_t *widths)
{
    for (size_t i = 0; loads_figures[i].key; i++) {
        g_autofree char *text = row ? text_of_figure(row, &loads_figures[i]) : g_strdup(loads_figures[i].heading);
        if (widths[i])
            append_cell(g_string_append_len(out, "  ", i ? GAP : 0), &loads_figures[i], text, widths[i]);
    }
    while (out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

void loads_render(GString *out, const json_t *frame, size_t width)
{
    const json_t *rows = json_object_get(frame, "rows");
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t total = 0;
    for (const Figure *figure = loads_figures; figure->key; figure++) {
        size_t widest = loads_has_figure(json_text(frame, "mode"), figure) ? strlen(figure->heading) : 0;
        json_each (row, widest ? rows : NULL) {
            g_autofree char *text = text_of_figure(row, figure);
            widest = MAX(widest, strlen(text));
        }
        total += widest ? widest + GAP : 0;
        g_array_append_val(columns, widest);
    }
    size_t *widths = &g_array_index(columns, size_t, 0);
    if (width && total > width + GAP && widths[0] > NARROWEST_NAME)
        widths[0] -= MIN(total - width - GAP, widths[0] - NARROWEST_NAME);
    append_total(out, frame);
    append_row(out, NULL, widths);
    json_each (row, rows)
        append_row(out, row, widths);
}
