#include "replication/retention/tiers.h"

#include "base/text.h"

static const struct {
    const char *option, *reason;
    const char *period; /* a format that is the same for all times in one period; NULL if each stands alone */
} tiers[] = {
    {"keep", "recent"},
    {"keep_daily", "daily", "%F"},
    {"keep_weekly", "weekly", "%G-%V"},
    {"keep_monthly", "monthly", "%Y-%m"},
};

bool tiers_are_given(const json_t *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++) {
        if (json_int(options, tiers[i].option) > 0)
            return true;
    }
    return false;
}

static char *period_of(const json_t *snapshot, const char *format, GTimeZone *zone)
{
    g_autoptr(GDateTime) utc = format ? g_date_time_new_from_unix_utc(json_int(snapshot, "created") / 1000) : NULL;
    g_autoptr(GDateTime) local = utc ? g_date_time_to_timezone(utc, zone) : NULL;
    return local ? g_date_time_format(local, format) : NULL;
}

void tiers_mark(json_t *snapshots, const json_t *options, GTimeZone *zone)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++) {
        gint64 left = json_int(options, tiers[i].option);
        g_autofree char *previous = NULL;
        json_each (snapshot, snapshots) {
            char *period = period_of(snapshot, tiers[i].period, zone);
            if ((!period || !text_equal(period, previous)) && left-- > 0 && !json_text(snapshot, "kept"))
                json_object_set_new(snapshot, "kept", json_string(tiers[i].reason));
            g_free(previous);
            previous = period;
        }
    }
}
