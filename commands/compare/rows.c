#include "commands/compare/rows.h"

#include "base/interrupt.h"
#include "commands/dml/pager.h"

enum { SIDES = 2, MAX_SUSPECT_BYTES = 1 << 20 };

typedef struct {
    bool exists;
    guint64 sum;
} Digest;

/* Goes through the rows of one table. */
typedef struct {
    Pager pager;
    json_t *page;
    const char *line; /* the first of the page that is not read yet */
    GString *key;     /* NULL at the end */
    Digest digest;
} Cursor;

static void forget_row(Cursor *cursor)
{
    if (cursor->key)
        g_string_free(g_steal_pointer(&cursor->key), TRUE);
    cursor->digest = (Digest){};
}

static void cursor_clear(Cursor *cursor)
{
    forget_row(cursor);
    json_decref(cursor->page);
    pager_clear(&cursor->pager);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_clear)

static bool cursor_advance(Cursor *cursor, GError **error)
{
    forget_row(cursor);
    for (;;) {
        const char *tab = cursor->line ? strchr(cursor->line, '\t') : NULL;
        if (!tab && cursor->pager.done)
            return !*error;
        if (!tab) {
            json_decref(cursor->page);
            cursor->page = pager_next(&cursor->pager, error);
            cursor->line = json_text(cursor->page, "digests");
            if (!cursor->page)
                g_prefix_error(error, "On %s: ", cluster_name(cursor->pager.cluster));
            continue;
        }
        g_autoptr(GString) key = bytes_unescape((Bytes){(size_t)(tab - cursor->line), (guint8 *)cursor->line}, error);
        if (!key || (cursor->key && !g_string_equal(key, cursor->key)))
            return key != NULL;
        if (!cursor->key)
            cursor->key = g_steal_pointer(&key);
        char *end;
        cursor->digest = (Digest){true, cursor->digest.sum + g_ascii_strtoull(tab + 1, &end, 16)};
        cursor->line = end + (*end == '\n');
    }
}

/* A row that differed at the first look. */
typedef struct {
    gint64 due;
    Digest first[SIDES];
    char key[];
} Suspect;

typedef struct {
    const Comparison *comparison;
    Cluster *const *clusters;
    const json_t *input;
    Range *range;
    GQueue suspects;
    size_t suspect_bytes;
    gint64 same;
} Work;

static void work_clear(Work *work)
{
    g_queue_clear_full(&work->suspects, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

/* Reads the whole range, or with a key only that row. */
static Pager pager_for(const Work *work, int side, const char *key)
{
    json_t *input = json_copy((json_t *)work->input);
    if (side == 1)
        json_object_set_new(input, "table", json_string(work->comparison->other_table));
    if (key)
        json_object_update_new(
            input, json_pack("{ss ss sb sb}", "start", key, "stop", key, "skip_start", false, "include_stop", true));
    return (Pager){work->clusters[side], input};
}

static bool digests_match(Digest a, Digest b)
{
    return a.exists == b.exists && a.sum == b.sum;
}

/* Looks for a cell or a delete marker from the time of the run, whatever times are being compared: it may hide an older
 * cell. A cell that is dated in the future tells nothing. */
static bool find_recent_change(const Work *work, int side, const char *key, bool *found, GError **error)
{
    g_auto(Cursor) cursor = {pager_for(work, side, key)};
    json_int_t now = g_get_real_time() / G_TIME_SPAN_MILLISECOND;
    json_object_update_new(cursor.pager.input,
                           json_pack("{sb si sI sI}", "raw", true, "versions", G_MAXINT32, "min_time",
                                     (json_int_t)work->comparison->started, "max_time", now + 1));
    bool read = cursor_advance(&cursor, error);
    *found = cursor.digest.exists;
    return read;
}

static bool look_again(const Work *work, const Suspect *suspect, Verdict *verdict, GError **error)
{
    Digest second[SIDES];
    bool changed = false;
    for (int side = 0; side < SIDES; side++) {
        g_auto(Cursor) cursor = {pager_for(work, side, suspect->key)};
        if (!cursor_advance(&cursor, error))
            return false;
        second[side] = cursor.digest;
        changed |= !digests_match(second[side], suspect->first[side]);
    }
    for (int side = 0; side < SIDES && !changed; side++) {
        if (!find_recent_change(work, side, suspect->key, &changed, error))
            return false;
    }
    if (changed)
        *verdict = digests_match(second[0], second[1]) ? VERDICT_CAUGHT_UP : VERDICT_CHANGING;
    else if (second[0].exists == second[1].exists)
        *verdict = VERDICT_DIFFERENT;
    else
        *verdict = second[0].exists ? VERDICT_ONLY_HERE : VERDICT_ONLY_THERE;
    return true;
}

static void report(Work *work, Verdict verdict, const char *key)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    g_string_printf(lines, "%d%" G_GINT64_FORMAT "\n", VERDICT_SAME, work->same);
    if (key)
        g_string_append_printf(lines, "%d%s\n", verdict, key);
    range_add_lines(work->range, bytes_of_buffer(lines));
    work->same = 0;
}

/* Judges the suspects that are due, and waits for as many more as it takes to get within `room`. */
static bool judge_suspects(Work *work, size_t room, GError **error)
{
    for (const Suspect *next; (next = g_queue_peek_head(&work->suspects));) {
        gint64 wait = next->due - g_get_monotonic_time();
        if (wait > 0 && work->suspect_bytes <= room)
            break;
        g_autofree Suspect *suspect = g_queue_pop_head(&work->suspects);
        work->suspect_bytes -= sizeof *suspect + strlen(suspect->key);
        Verdict verdict;
        if ((wait > 0 && !interrupt_sleep(wait, error)) || !look_again(work, suspect, &verdict, error))
            return false;
        report(work, verdict, suspect->key);
    }
    return true;
}

static void add_suspect(Work *work, const GString *key, Digest here, Digest there)
{
    g_autofree char *text = bytes_escape(bytes_of_buffer(key));
    Suspect *suspect = g_malloc(sizeof *suspect + strlen(text) + 1);
    *suspect = (Suspect){g_get_monotonic_time() + work->comparison->settle, {here, there}};
    g_strlcpy(suspect->key, text, strlen(text) + 1);
    g_queue_push_tail(&work->suspects, suspect);
    work->suspect_bytes += sizeof *suspect + strlen(text);
}

bool compare_range(void *comparison, Cluster *const *clusters, const json_t *input, Range *range, GError **error)
{
    g_auto(Work) work = {comparison, clusters, input, range};
    g_auto(Cursor) here = {pager_for(&work, 0, NULL)};
    g_auto(Cursor) there = {pager_for(&work, 1, NULL)};
    for (int order = 0;;) {
        if ((order <= 0 && !cursor_advance(&here, error)) || (order >= 0 && !cursor_advance(&there, error)))
            return false;
        if (!here.key && !there.key)
            break;
        order = here.key ? -1 : 1;
        if (here.key && there.key)
            order = bytes_compare(bytes_of_buffer(here.key), bytes_of_buffer(there.key));
        Digest ours = order <= 0 ? here.digest : (Digest){};
        Digest theirs = order >= 0 ? there.digest : (Digest){};
        if (digests_match(ours, theirs))
            work.same++;
        else
            add_suspect(&work, order <= 0 ? here.key : there.key, ours, theirs);
        if (!judge_suspects(&work, MAX_SUSPECT_BYTES, error))
            return false;
    }
    report(&work, VERDICT_SAME, NULL);
    return judge_suspects(&work, 0, error);
}
