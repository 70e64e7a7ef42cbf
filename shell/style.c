#include "shell/style.h"

#include "base/text.h"
#include "shell/terminal.h"

enum { GAP = 2, STREAMED_KEY_WIDTH = 24 };

static size_t width_of(const char *text, size_t length)
{
    return (size_t)g_utf8_strlen(text, (gssize)length);
}

static void paint(const Style *style, GString *out, const char *colour, const char *text, size_t length)
{
    bool is_painted = style->has_colour && colour && length > 0;
    g_string_append(out, is_painted ? colour : "");
    g_string_append_len(out, text, (gssize)length);
    g_string_append(out, is_painted ? COLOUR_END : "");
}

static void pad(GString *out, size_t used, size_t width)
{
    g_string_append_printf(out, "%*s", (int)(width - MIN(used, width) + GAP), "");
}

static const char *colour_of_word(const char *word, size_t length)
{
    static const char *const words[][2] = {
        {"ENABLED", COLOUR_GREEN},  {"OK", COLOUR_GREEN},        {"DISABLED", COLOUR_YELLOW},
        {"WARNING", COLOUR_YELLOW}, {"warning:", COLOUR_YELLOW}, {"CRITICAL", COLOUR_RED},
        {"critical:", COLOUR_RED},  {"FAILED", COLOUR_RED},      {"column=", COLOUR_DIM},
        {"timestamp=", COLOUR_DIM}, {"value=", COLOUR_DIM},      {"type=", COLOUR_DIM},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strncmp(word, words[i][0], length) == 0 && !words[i][0][length])
            return words[i][1];
    }
    return g_str_has_prefix(word + length, " => ") ? COLOUR_CYAN : NULL;
}

static void append_words(const Style *style, GString *out, const char *text)
{
    while (*text) {
        size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z "_");
        length += length > 0 && (text[length] == '=' || (text[length] == ':' && g_ascii_islower(*text)));
        paint(style, out, length ? colour_of_word(text, length) : NULL, text, MAX(length, 1));
        text += MAX(length, 1);
    }
}

static bool is_capitals(const char *line)
{
    return strpbrk(line, G_CSET_A_2_Z) && !line[strspn(line, G_CSET_A_2_Z " _+,/|()-")];
}

/* The stock shell puts two spaces between the headings of two columns, and sets their rows in by one. */
static const char *second_heading(const Style *style, const char *line)
{
    const char *gap = strstr(line, "  ");
    bool is_heading = gap && g_ascii_isupper(line[0]) && g_ascii_isupper(gap[2]) && !strstr(gap + 1, "  ") &&
                      gap[-1] != ':' && (style->lines == 0 || is_capitals(line));
    return is_heading ? gap + 2 : NULL;
}

static bool is_row(const char *line)
{
    return line && line[0] == ' ' && line[1];
}

/* A row key or a column may hold spaces, so the label that follows it is looked for first. */
static size_t key_length(const char *row)
{
    const char *label = strstr(row, " column=");
    label = label ? label : strstr(row, " timestamp=");
    return label ? (size_t)(label - row) : strcspn(row + 1, " ") + 1;
}

static void widen_keys(Style *style, char *const *rows)
{
    for (; is_row(*rows); rows++) {
        size_t width = width_of(*rows, key_length(*rows));
        style->key_width = MAX(style->key_width, MIN(width, style->width / 2));
    }
}

static void append_pair(const Style *style, GString *out, const char *line, size_t length, const char *colour)
{
    paint(style, out, colour, line, length);
    if (line[length])
        pad(out, width_of(line, length), style->key_width);
}

static void free_cells(void *cells)
{
    g_strfreev(cells);
}

/* A wider table has single spaces between its cells, so it is aligned only if no cell has one, and if it then fits.
 * Returns how many lines it took. */
static size_t append_grid(const Style *style, GString *out, char *const *lines)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_cells);
    for (char *const *line = lines; is_row(*line); line++)
        g_ptr_array_add(rows, g_strsplit(*line + 1, " ", -1));
    guint columns = rows->len > 1 ? g_strv_length(rows->pdata[0]) : 0;
    g_autofree size_t *widths = g_new0(size_t, columns + 1);
    size_t total = 1;
    for (guint i = 0; i < rows->len; i++) {
        char **cells = rows->pdata[i];
        if (g_strv_length(cells) != columns || (i == 0 && g_strv_contains((const char *const *)cells, "")))
            return 0;
        for (guint j = 0; j < columns; j++)
            widths[j] = MAX(widths[j], width_of(cells[j], strlen(cells[j])));
    }
    for (guint j = 0; j < columns; j++)
        total += widths[j] + GAP;
    for (guint i = 0; total <= style->width + GAP && i < rows->len; i++) {
        char **cells = rows->pdata[i];
        g_string_append_c(out, ' ');
        for (guint j = 0; j < columns; j++) {
            size_t length = strlen(cells[j]);
            paint(style, out,
                  i == 0   ? COLOUR_BOLD
                  : j == 0 ? COLOUR_CYAN
                           : colour_of_word(cells[j], length),
                  cells[j], length);
            if (j + 1 < columns)
                pad(out, width_of(cells[j], length), widths[j]);
        }
        g_string_append_c(out, '\n');
    }
    return total <= style->width + GAP ? rows->len : 0;
}

static void append_line(Style *style, GString *out, char *const *lines, bool more_to_come)
{
    const char *line = *lines;
    const char *second = second_heading(style, line);
    if (second) {
        size_t length = (size_t)(second - line) - GAP;
        style->key_width = MAX(length, more_to_come ? MIN(STREAMED_KEY_WIDTH, style->width / 4) : 0);
        widen_keys(style, lines + 1);
        append_pair(style, out, line, length, COLOUR_BOLD);
        paint(style, out, COLOUR_BOLD, second, strlen(second));
    } else if (style->key_width && is_row(line)) {
        size_t length = key_length(line);
        append_pair(style, out, line, length, COLOUR_CYAN);
        append_words(style, out, line + length + (line[length] != 0));
    } else if (g_str_has_prefix(line, "Took ") || g_str_has_suffix(line, " row(s)")) {
        paint(style, out, COLOUR_DIM, line, strlen(line));
    } else if (is_capitals(line) && (style->lines == 0 || strchr(line, ' '))) {
        paint(style, out, COLOUR_BOLD, line, strlen(line));
    } else {
        append_words(style, out, line);
    }
    style->key_width = second || is_row(line) || !lines[1] ? style->key_width : 0;
}

void style_append(Style *style, GString *out, const char *text, bool more_to_come)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    if (style->key_width)
        widen_keys(style, lines);
    for (char **line = lines; *line;) {
        size_t taken = !style->key_width && is_capitals(*line) ? append_grid(style, out, line) : 0;
        if (!taken) {
            append_line(style, out, line, more_to_come);
            g_string_append(out, line[1] ? "\n" : "");
        }
        style->lines += MAX(taken, line[1] != NULL);
        line += MAX(taken, 1);
    }
}
