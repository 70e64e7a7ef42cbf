#include "shell/progress.h"
#include "shell/style.h"
#include "shell/terminal.h"
#include "tests/unit/support.h"

Test(terminal, the_guard_leaves_only_printable_text_and_loses_nothing)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) bytes = random_bytes(chance, 12);
        g_autoptr(GString) guarded = g_string_new(NULL);
        terminal_guard(guarded, bytes_of_buffer(bytes));
        cr_assert(g_utf8_validate_len(guarded->str, guarded->len, NULL));
        for (const char *at = guarded->str; *at; at = g_utf8_next_char(at))
            cr_assert(!g_unichar_iscntrl(g_utf8_get_char(at)) || *at == '\n' || *at == '\t');
        if (memchr(bytes->str, '\\', bytes->len))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) back = bytes_unescape(bytes_of_buffer(guarded), &error);
        cr_assert(g_string_equal(back, bytes));
    }
}

static void assert_styled(size_t width, const char *text, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    style_append(&(Style){.width = width}, out, text, false);
    cr_assert_str_eq(out->str, expected);
}

Test(style, tables_are_aligned_where_their_cells_can_be_told_apart)
{
    assert_styled(80, "SNAPSHOT  TABLE + TIME\n s t (a b)\n much-longer t (c)\n2 row(s)\n",
                  "SNAPSHOT      TABLE + TIME\n s            t (a b)\n much-longer  t (c)\n2 row(s)\n");
    const char *grid = " ID KEY STATE\n 1 zk:2181:/h ENABLED\n 22  DISABLED\n";
    assert_styled(80, grid, " ID  KEY         STATE\n 1   zk:2181:/h  ENABLED\n 22              DISABLED\n");
    assert_styled(20, grid, grid);
    assert_styled(80, " ID KEY STATE\n 1 a b c\n", " ID KEY STATE\n 1 a b c\n");
    assert_styled(80, "Snapshot:  A\n b c\n", "Snapshot:  A\n b c\n");
}

static char *without_looks(const char *text)
{
    g_autoptr(GRegex) looks = g_regex_new("\033\\[\\d+m| ", 0, 0, NULL);
    return g_regex_replace_literal(looks, text, -1, 0, "", 0, NULL);
}

Test(style, only_spaces_and_colours_change)
{
    static const char *const pieces[] = {" ", "  ", "\n",       "\n ", "ROW",  "A",
                                         "b", "é",  " column=", "OK",  " => ", "Took "};
    g_autoptr(GRand) chance = g_rand_new_with_seed(8);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(chance, 0, 16); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(chance, 0, G_N_ELEMENTS(pieces))]);
        g_string_append_c(text, '\n');
        g_autoptr(GString) out = g_string_new(NULL);
        style_append(&(Style){true, (size_t)g_rand_int_range(chance, 1, 60)}, out, text->str, i % 2);
        g_autofree char *before = without_looks(text->str);
        g_autofree char *after = without_looks(out->str);
        cr_assert_str_eq(after, before);
    }
}

Test(progress, the_rate_leaves_out_what_was_resumed)
{
    Progress progress = {"Copying", 300 << 20, 1000 << 20, 200 << 20, 1, 4};
    g_autofree char *text = progress_describe(&progress, 10 * G_TIME_SPAN_SECOND);
    cr_assert_str_eq(text, "300.0 MiB of 1000.0 MiB, 1/4 files, 10.0 MiB/s, 0:01:10 left");
}
