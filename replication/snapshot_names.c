#include "replication/snapshot_names.h"

#include "base/text.h"

enum { MAX_TABLE_IN_NAME = 100 };

#define STAMP_PATTERN "\\d{8}-\\d{6}\\.\\d{3}"

static char *stem_of(const char *prefix, const char *table)
{
    g_autofree char *plain = g_strndup(table, MAX_TABLE_IN_NAME);
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
    return g_strconcat(prefix, "-", plain, "-", NULL);
}

char *snapshot_stamp_name(const char *prefix, const char *table)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *stem = stem_of(prefix, table);
    return g_strdup_printf("%s%s.%03d", stem, time, g_date_time_get_microsecond(now) / 1000);
}

char *snapshot_stamp_pattern(const char *prefix, const char *table)
{
    g_autofree char *stem = stem_of(prefix, table);
    g_autofree char *escaped = g_regex_escape_string(stem, -1);
    return g_strconcat(escaped, STAMP_PATTERN, NULL);
}

bool snapshot_is_working(const char *name)
{
    return g_regex_match_simple("^hbsh-(source|plan|failsafe|rejected)-.+-" STAMP_PATTERN "$", name, 0, 0);
}

char *snapshot_new_name(const char *purpose, const char *table)
{
    g_autofree char *prefix = g_strconcat("hbsh-", purpose, NULL);
    return snapshot_stamp_name(prefix, table);
}

json_t *snapshot_select_own(const json_t *descriptions, const char *purpose, const char *table)
{
    g_autofree char *pattern = g_strdup_printf("^hbsh-%s-.+-" STAMP_PATTERN "$", purpose);
    json_auto_t *own = json_array();
    json_each (snapshot, descriptions) {
        if (text_equal(json_text(snapshot, "table"), table) &&
            g_regex_match_simple(pattern, json_text(snapshot, "name"), 0, 0))
            json_array_append(own, snapshot);
    }
    json_sort_by(own, "created");
    json_t *newest_first = json_array();
    json_each (snapshot, own)
        json_array_insert(newest_first, 0, snapshot);
    return newest_first;
}
