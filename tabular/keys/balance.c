#include "tabular/keys/balance.h"

#include "base/text.h"

/* A region stands out at this many times the mean of the others, or at this fraction of the mean of all. */
enum { FAR = 3 };
/* Servers round sizes to a MiB, so that small ones cannot be compared. */
enum { LEAST_MB = 8 };

typedef struct {
    const json_t *regions;
    BalanceLimits limits;
    double count, size_mb, requests; /* of the regions that are open */
    json_t *advice;
} Balance;

static double figure(const json_t *region, const char *key)
{
    return json_number_value(json_object_get(region, key));
}

static bool is_open(const json_t *region)
{
    return json_is_number(json_object_get(region, "size_mb"));
}

/* Takes over the reason. */
static void advise(const Balance *balance, size_t first, size_t end, char *reason)
{
    bool merges = end - first > 1;
    json_t *names = json_array();
    g_autoptr(GString) command = g_string_new(merges ? "merge_region" : "split");
    for (size_t i = first; i < end; i++) {
        const char *encoded = json_text(json_array_get(balance->regions, i), "encoded");
        json_array_append_new(names, json_string(encoded));
        g_string_append_printf(command, "%s '%s'", i > first ? "," : "", encoded);
    }
    json_array_append_new(balance->advice, json_pack("{ss so ss ss}", "action", merges ? "merge" : "split", "regions",
                                                     names, "reason", reason, "command", command->str));
    g_free(reason);
}

static bool stands_out(const Balance *balance, double own, double total)
{
    return own * (balance->count - 1) >= FAR * (total - own);
}

static char *reason_to_split(const Balance *balance, size_t index)
{
    const json_t *region = json_array_get(balance->regions, index);
    const char *start = json_text(region, "start");
    g_autofree char *name = index ? g_strdup_printf("The region from '%.100s'", start) : g_strdup("The first region");
    double size_mb = figure(region, "size_mb"), requests = figure(region, "requests");
    g_autofree char *size = text_of_size((guint64)size_mb << 20);
    bool is_at_edge = index == 0 || index + 1 == json_array_size(balance->regions);
    if (requests > 0 && requests >= balance->limits.least_rate && stands_out(balance, requests, balance->requests))
        return g_strdup_printf("%s gets %.0f%% of the requests.%s", name, 100 * requests / balance->requests,
                               is_at_edge && figure(region, "writes") > requests / 2
                                   ? " If its keys rise or fall with time, a split only moves the hot spot: see "
                                     "design_key."
                                   : "");
    /* HBase moves each region's limit by up to an eighth, and counts only its files. */
    if (balance->limits.most_mb > 0 && size_mb >= LEAST_MB && size_mb > 1.5 * (double)balance->limits.most_mb)
        return g_strdup_printf("%s holds %s, well over the table's MAX_FILESIZE.", name, size);
    if (balance->count > 1 && size_mb >= LEAST_MB && stands_out(balance, size_mb, balance->size_mb))
        return g_strdup_printf("%s holds %s, %.0f%% of the table.", name, size, 100 * size_mb / balance->size_mb);
    return NULL;
}

/* Gives the end of the run of small, quiet regions from here that together would be no more than an average one. */
static size_t end_of_small_run(const Balance *balance, size_t end)
{
    double mean_mb = balance->size_mb / balance->count, mean_requests = balance->requests / balance->count;
    double room_mb = balance->limits.most_mb > 0 ? MIN(mean_mb, (double)balance->limits.most_mb / 2) : mean_mb;
    double room_requests = mean_requests;
    for (const json_t *region; is_open(region = json_array_get(balance->regions, end)); end++) {
        double size_mb = figure(region, "size_mb"), requests = figure(region, "requests");
        room_mb -= size_mb;
        room_requests -= requests;
        if (size_mb * FAR > mean_mb || requests * FAR > mean_requests || room_mb < 0 || room_requests < 0)
            break;
    }
    return end;
}

json_t *balance_advise(const json_t *regions, BalanceLimits limits)
{
    Balance balance = {regions, limits, .advice = json_array()};
    json_each (region, regions) {
        balance.count += is_open(region);
        balance.size_mb += figure(region, "size_mb");
        balance.requests += figure(region, "requests");
    }
    for (size_t i = 0; i < json_array_size(regions); i++) {
        char *reason = reason_to_split(&balance, i);
        if (reason)
            advise(&balance, i, i + 1, reason);
    }
    /* An empty table was split on purpose, for what is to come. */
    for (size_t i = 0, end; balance.size_mb >= LEAST_MB && i < json_array_size(regions); i = MAX(end, i + 1)) {
        end = end_of_small_run(&balance, i);
        if (end - i > 1)
            advise(&balance, i, end,
                   g_strdup_printf("The %zu regions from '%.100s' on are small beside the others.", end - i,
                                   json_text(json_array_get(regions, i), "start")));
    }
    return balance.advice;
}
