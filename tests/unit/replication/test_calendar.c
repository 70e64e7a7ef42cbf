#include "replication/calendar.h"
#include "replication/retention/tiers.h"
#include "tests/unit/support.h"

static const char *const zones[] = {"UTC",           "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe",
                                    "Europe/Dublin", "-09:30"};

static gint64 at(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    return g_date_time_to_unix(time);
}

Test(calendar, a_window_keeps_to_the_wall_clock_across_midnight_and_daylight_saving)
{
    static const char *const cases[][3] = {
        {"22:00-04:00 Europe/Berlin", "2027-01-04T21:00:00Z", "2027-01-05T03:00:00Z"},
        {"22:00-04:00 Europe/Berlin", "2027-03-27T21:00:00Z", "2027-03-28T02:00:00Z"},
        {"22:00-04:00 Europe/Berlin", "2027-10-30T20:00:00Z", "2027-10-31T03:00:00Z"},
        {"02:10-02:40 Europe/Berlin", "2027-03-28T01:00:00Z", "2027-03-28T01:30:00Z"},
        {"02:10-02:40 Europe/Berlin", "2027-10-31T00:10:00Z", "2027-10-31T01:40:00Z"},
        {" 9:00:30 \u2013 24:00 +02:00", "2027-06-01T07:00:30Z", "2027-06-01T22:00:00Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(Window) window = {};
        cr_assert(window_parse(&window, cases[i][0], "Asia/Tokyo", &error), "%zu", i);
        gint64 start = at(cases[i][1]);
        gint64 end = at(cases[i][2]);
        for (gint64 time = start - 3600; time < end + 3600; time += 30)
            cr_assert_eq(window_is_open(&window, time), time >= start && time < end, "%zu at %+ld", i, time - start);
    }
}

Test(calendar, mistakes_are_refused)
{
    static const char *const windows[] = {"",           "1-5", "01:00", "01:00-01:00", "24:00-05:00", "01:60-05:00",
                                          "01:00-25:00"};
    g_autoptr(GError) error = NULL;
    g_auto(Window) window = {};
    for (size_t i = 0; i < G_N_ELEMENTS(windows); i++) {
        cr_assert_not(window_parse(&window, windows[i], NULL, &error), "%s", windows[i]);
        assert_error(&error, ERROR_USAGE, "is not a window");
    }
    static const char *const places[] = {"Europe/Berlinn", "Berlin", "/etc/localtime", "XYZ3", "../zoneinfo/UTC"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        cr_assert_null(calendar_find_zone(places[i], &error), "%s", places[i]);
        assert_error(&error, ERROR_USAGE, "is not a time zone");
    }
    unsigned days;
    cr_assert(schedule_parse_weekdays("Fri - mon; WEDNESDAY,", &days, &error) && days == 0x75);
    cr_assert(schedule_parse_weekdays("sat sun", &days, &error) && days == 0x60);
    cr_assert_not(schedule_parse_weekdays("mo", &days, &error));
}

static Schedule schedule_of(const char *window, const char *zone, gint64 every, unsigned weekdays)
{
    g_autoptr(GError) error = NULL;
    Schedule schedule = {.every = every, weekdays};
    cr_assert(window_parse(&schedule.window, window, zone, &error));
    return schedule;
}

/* Calls as cron would, a little late each time, and counts the runs. */
static int count_runs(const Schedule *schedule, gint64 *last, gint64 from, gint64 to, GRand *chance)
{
    int runs = 0;
    for (gint64 tick = from; tick < to; tick += 300) {
        gint64 now = tick + g_rand_int_range(chance, 0, 20);
        gint64 next = schedule_next(schedule, *last, now);
        cr_assert(next >= now && window_is_open(&schedule->window, next));
        runs += next == now;
        *last = next == now ? now : *last;
    }
    return runs;
}

Test(calendar, a_year_of_cron_gives_one_run_for_each_chosen_day_in_any_zone)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(10);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(zones); i++) {
        int hour = i % 2 ? g_rand_int_range(chance, 0, 3) : 23;
        g_autofree char *window = g_strdup_printf("%d:10-%d:40", hour, (hour + g_rand_int_range(chance, 0, 3)) % 24);
        unsigned weekdays = 1U << 6 | (g_rand_int(chance) & EVERY_WEEKDAY);
        Schedule schedule = schedule_of(window, zones[i / 2], DAY_SECONDS, weekdays);
        g_autoptr(GDateTime) noon = g_date_time_new(schedule.window.zone, 2027, 1, 4, 12, 0, 0);
        gint64 start = g_date_time_to_unix(noon);
        cr_assert_eq(count_runs(&schedule, &(gint64){}, start, start + 364L * DAY_SECONDS, chance),
                     52 * __builtin_popcount(weekdays), "%s %s", window, zones[i / 2]);
        window_clear(&schedule.window);
    }
}

Test(calendar, intervals_do_not_drift_and_a_missed_run_is_made_up_once)
{
    static const struct {
        gint64 every;
        const char *window;
        int in_four_weeks;
    } cases[] = {
        {3600, NULL, 672}, {7 * DAY_SECONDS, "01:00-05:00", 4}, {2 * DAY_SECONDS, NULL, 14}, {7200, "22:00-04:00", 84}};
    g_autoptr(GRand) chance = g_rand_new_with_seed(11);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Schedule schedule = schedule_of(cases[i].window, "UTC", cases[i].every, EVERY_WEEKDAY);
        gint64 start = at("2027-01-04T00:00:00Z");
        gint64 last = 0;
        cr_assert_eq(count_runs(&schedule, &last, start, start + 28 * DAY_SECONDS, chance), cases[i].in_four_weeks,
                     "%zu", i);
        gint64 back = at("2027-04-01T02:05:00Z");
        cr_assert_eq(count_runs(&schedule, &last, back, back + 3000, chance), 1, "%zu", i);
        window_clear(&schedule.window);
    }
}

static json_t *survivors(json_t *snapshots, const json_t *options, GTimeZone *zone)
{
    tiers_mark(snapshots, options, zone);
    json_t *kept = json_array();
    json_each (snapshot, snapshots) {
        if (json_object_del(snapshot, "kept") == 0)
            json_array_append(kept, snapshot);
    }
    return kept;
}

Test(tiers, each_tier_keeps_the_newest_of_its_periods_in_the_zone)
{
    static const char *const times[] = {"2027-02-01T23:30:00Z", "2027-02-01T12:00:00Z", "2027-02-01T06:00:00Z",
                                        "2027-01-31T22:00:00Z", "2027-01-30T12:00:00Z", "2027-01-10T12:00:00Z",
                                        "2026-11-02T12:00:00Z", "2026-11-01T12:00:00Z"};
    json_auto_t *snapshots = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        json_array_append_new(snapshots, json_pack("{sI}", "created", (json_int_t)at(times[i]) * 1000));
    json_auto_t *options = json_of("{'keep': 1, 'keep_daily': 2, 'keep_weekly': 2, 'keep_monthly': 9}");
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("Europe/Berlin");
    tiers_mark(snapshots, options, zone);
    json_t *reasons = json_array();
    json_each (snapshot, snapshots)
        json_array_append_new(reasons, json_pack("s?", json_text(snapshot, "kept")));
    assert_json(reasons, "['recent', 'daily', null, 'weekly', null, null, 'monthly', null]");
}

Test(tiers, pruning_after_every_snapshot_keeps_the_same_as_pruning_once)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(12);
    for (int round = 0; round < 24; round++) {
        g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(zones[(size_t)round % G_N_ELEMENTS(zones)]);
        json_auto_t *options = json_pack("{si si si si}", "keep", g_rand_int_range(chance, 0, 4), "keep_daily",
                                         g_rand_int_range(chance, 1, 8), "keep_weekly", g_rand_int_range(chance, 0, 5),
                                         "keep_monthly", g_rand_int_range(chance, 0, 7));
        json_auto_t *all = json_array();
        json_auto_t *left = json_array();
        gint64 time = at("2026-10-01T00:00:00Z");
        for (int i = 0; i < 150; i++) {
            time += g_rand_int_range(chance, 1, i % 30 ? 2 * DAY_SECONDS : 40 * DAY_SECONDS);
            json_array_insert_new(all, 0, json_pack("{sI}", "created", (json_int_t)time * 1000));
            json_auto_t *before = left;
            json_array_insert(before, 0, json_array_get(all, 0));
            left = survivors(before, options, zone);
            cr_assert_eq(json_array_get(left, 0), json_array_get(all, 0));
        }
        json_auto_t *at_once = survivors(all, options, zone);
        cr_assert(json_equal(left, at_once), "round %d", round);
    }
}
