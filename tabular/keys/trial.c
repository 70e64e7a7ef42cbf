#include "tabular/keys/trial.h"

#include <math.h>
#include <string.h>

enum { LONG_KEY = 100, SHOWN_OF_KEY = 200 };

Trial trial_new(const KeyDesign *key)
{
    Trial trial = {key, sample_new()};
    for (size_t i = 0; i < key->count; i++)
        trial.fields[i] =
            (FieldSurvey){false, g_string_new(NULL), g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    return trial;
}

void trial_clear(Trial *trial)
{
    for (size_t i = 0; i < trial->key->count; i++) {
        g_string_free(trial->fields[i].negative, TRUE);
        g_string_free(trial->fields[i].punctuated, TRUE);
        g_string_free(trial->fields[i].short_number, TRUE);
        g_string_free(trial->fields[i].long_number, TRUE);
    }
    sample_clear(&trial->sample);
    g_free(trial->bad.problem);
}

static void keep(GString *kept, Bytes value)
{
    g_string_append_len(g_string_truncate(kept, 0), (const char *)value.data, (gssize)value.len);
}

/* How many bytes come before the digits with which a value ends. */
static size_t stem_length(Bytes value)
{
    size_t length = value.len;
    while (length > 0 && g_ascii_isdigit(value.data[length - 1]))
        length--;
    return length;
}

/* As a spreadsheet may write a number: 3,311 or 3311.0. */
static bool is_punctuated(Bytes value)
{
    size_t stem = stem_length(value);
    return stem > 1 && stem < value.len && g_ascii_isdigit(value.data[0]) && value.data[stem - 1] != 0 &&
           strchr(".,' \xA0", value.data[stem - 1]);
}

static void survey(FieldSurvey *field, Bytes value, size_t width)
{
    if (value.len < width && is_punctuated(value))
        keep(field->punctuated, value);
    if (field->has_text || value.len == 0)
        return;
    Bytes stem = {stem_length(value), value.data};
    if (stem.len == 1 && value.len > 1 && value.data[0] == '-') {
        keep(field->negative, value);
        return;
    }
    Bytes shortest = bytes_of_buffer(field->short_number), longest = bytes_of_buffer(field->long_number);
    field->has_text = stem.len == value.len ||
                      (shortest.len > 0 && bytes_compare(stem, (Bytes){stem_length(shortest), shortest.data}) != 0);
    if (!shortest.len || value.len < shortest.len || (value.len == shortest.len && bytes_compare(value, shortest) > 0))
        keep(field->short_number, value);
    if (value.len > longest.len || (value.len == longest.len && bytes_compare(value, longest) < 0))
        keep(field->long_number, value);
}

char *trial_describe_bad_rows(const BadRows *bad)
{
    return bad->count ? g_strdup_printf("%" G_GUINT64_FORMAT
                                        " row(s) give no key. The first is on line %" G_GUINT64_FORMAT ": %s",
                                        bad->count, bad->line, bad->problem)
                      : NULL;
}

void trial_add(Trial *trial, Bytes key, const Bytes *values, gint64 line)
{
    sample_add(&trial->sample, key, 1, line);
    trial->key_bytes += key.len;
    for (size_t i = 0; i < trial->key->count; i++)
        survey(&trial->fields[i], values[trial->key->fields[i].column], trial->key->fields[i].width);
}

G_GNUC_PRINTF(3, 4) static void add_finding(json_t *report, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_object_get(report, "findings"),
                          json_pack("{ss so}", "kind", kind, "message", json_valid_string(message)));
}

static json_t *shown_key(const SampledKey *key)
{
    return json_escaped((Bytes){MIN(key->key.len, SHOWN_OF_KEY), key->key.data});
}

static void find_duplicates(const KeySample *sample, json_t *report)
{
    const SampledKey *first = NULL;
    size_t count = 0;
    for (size_t i = 1; i < sample->keys->len; i++) {
        const SampledKey *key = sample_at(sample, i);
        if (bytes_compare(key[-1].key, key->key) != 0)
            continue;
        first = first && first->line < key->line ? first : key;
        count++;
    }
    json_object_set_new(report, "duplicates", json_integer((json_int_t)count));
    json_auto_t *shown = first ? shown_key(first) : NULL;
    if (first)
        add_finding(report, "duplicates",
                    "%zu row(s) have the key of an earlier row, and would overwrite it. Lines %" G_GINT64_FORMAT
                    " and %" G_GINT64_FORMAT " both give '%s'. Add a field that tells them apart.",
                    count, first[-1].line, first->line, json_string_value(shown));
}

static void report_unpadded(const KeyField *field, Bytes low, Bytes high, json_t *report)
{
    size_t stem = stem_length(low);
    g_autofree char *shorter = bytes_escape(low), *longer = bytes_escape(high);
    g_autofree char *example =
        bytes_compare(high, low) < 0 ? g_strdup_printf(": %.100s comes before %.100s", longer, shorter) : g_strdup("");
    g_autofree char *remedy = stem ? g_strdup("Pad them at their source, or give them a column of their own")
                                   : g_strdup_printf("Give it {NAME => '%s', PAD => %zu}, or as many digits as it will "
                                                     "ever need",
                                                     field->name, high.len + 2);
    add_finding(report, "unpadded", "The field %s holds numbers of %zu to %zu digits, which sort as text%s. %s.",
                field->name, low.len - stem, high.len - stem, example, remedy);
}

/* Says whether the field's values keep their order. */
static bool check_order(const KeyField *field, const FieldSurvey *seen, json_t *report)
{
    g_autofree char *punctuated = bytes_escape(bytes_of_buffer(seen->punctuated));
    if (*punctuated && !field->reverse_time)
        add_finding(
            report, "punctuated",
            "The field %s holds numbers such as '%.100s', which are padded as they stand. That gives another key "
            "than the plain number would.",
            field->name, punctuated);
    if (field->reverse || field->reverse_time || seen->has_text)
        return !field->reverse;
    bool is_unpadded = !field->width && seen->short_number->len < seen->long_number->len;
    if (is_unpadded)
        report_unpadded(field, bytes_of_buffer(seen->short_number), bytes_of_buffer(seen->long_number), report);
    if (seen->negative->len > 0)
        add_finding(report, "negative",
                    "The field %s holds negative numbers, such as %s, which sort out of order. Add an offset to them.",
                    field->name, seen->negative->str);
    return !is_unpadded && seen->negative->len == 0;
}

static void check_spread(const Trial *trial, json_t *report)
{
    const json_t *regions = json_object_get(report, "regions");
    double rows = trial->sample.keys->len, mean = rows / (double)json_array_size(regions), most = 0;
    size_t empty = 0;
    json_each (region, regions) {
        most = MAX(most, (double)json_int(region, "rows"));
        empty += json_int(region, "rows") == 0;
    }
    if (most > 1.5 * mean + 4 * sqrt(mean))
        add_finding(report, "skew",
                    "One of the %zu regions gets %.0f%% of the rows, and %zu get none. Choose other split keys with "
                    "suggest_splits, or begin the key with something that varies more.",
                    json_array_size(regions), 100 * most / rows, empty);
    double at_once = json_real_value(json_object_get(report, "regions_at_once"));
    if (at_once <= 0.6 * json_real_value(json_object_get(report, "regions_in_use")))
        add_finding(report, "hot_spot",
                    "If the rows arrive in this order, they make a hot spot: at any time they go to about %.0f of the "
                    "%zu regions. %s",
                    at_once, json_array_size(regions),
                    trial->key->prefix.width
                        ? "Use more buckets, or HASH_FIELDS that change from one row to the next."
                        : "Add SALT_BUCKETS, REVERSE the first field, or put first one that does not rise with time.");
}

static void check_shape(const Trial *trial, json_t *report)
{
    const KeyDesign *key = trial->key;
    for (size_t i = 0; i < key->count && key->separator->len == 0; i++) {
        if (key->fields[i].ends_at_separator)
            add_finding(report, "ambiguous",
                        "Nothing marks the end of the field %s, so different rows can get one key. Give it a PAD, or "
                        "the key a SEPARATOR.",
                        key->fields[i].name);
    }
    if (json_int(report, "key_bytes") > LONG_KEY)
        add_finding(report, "long_keys", "The keys have %d bytes on average, and HBase stores one with every cell.",
                    (int)json_int(report, "key_bytes"));
}

json_t *trial_report(const Trial *trial, const json_t *splits)
{
    const KeySample *sample = &trial->sample;
    json_t *report = json_pack("{sI sb sI sI so s[]}", "rows", (json_int_t)sample->keys->len, "whole_file",
                               trial->is_whole, "bad_rows", (json_int_t)trial->bad.count, "key_bytes",
                               (json_int_t)(trial->key_bytes / sample->keys->len), "example",
                               shown_key(sample_at(sample, sample->keys->len / 2)), "findings");
    json_object_update_new(report, spread_measure(sample, splits));
    g_autofree char *complaint = trial_describe_bad_rows(&trial->bad);
    if (complaint)
        add_finding(report, "bad_rows", "%s", complaint);
    find_duplicates(sample, report);
    check_spread(trial, report);
    bool sorts[MAX_KEY_FIELDS];
    for (size_t i = 0; i < trial->key->count; i++)
        sorts[i] = check_order(&trial->key->fields[i], &trial->fields[i], report);
    check_shape(trial, report);
    json_object_set_new(report, "queries", queries_served(trial->key, sorts));
    return report;
}
