#include "tabular/keys/trial.h"

/* With more prefixes than this, nobody would scan each. */
enum { MOST_SCANS = 4096 };

/* `first` and `end` bound the fields that the query knows. Negative `scans` stands for the whole table. */
static void add_query(json_t *queries, const KeyDesign *key, size_t first, size_t end, const KeyField *range,
                      gint64 scans)
{
    json_t *equal = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = first; i < end; i++) {
        json_array_append_new(equal, json_valid_string(key->fields[i].name));
        g_string_append_printf(text, "%s%s", i == first ? "By " : " and ", key->fields[i].name);
    }
    if (range)
        g_string_append_printf(text, "%s range of %s%s", first < end ? " and a" : "By a", range->name,
                               range->reverse_time && scans > 0 ? ", newest first" : "");
    if (scans > 1)
        g_string_append_printf(text, ": %d scans, one for each prefix.", (int)scans);
    else
        g_string_append(text, scans == 0   ? ": one get."
                              : scans == 1 ? ": one scan."
                                           : ": only by reading the whole table.");
    json_array_append_new(queries, json_pack("{so so so so}", "equal", equal, "range",
                                             range ? json_valid_string(range->name) : json_null(), "scans",
                                             scans < 0 ? json_null() : json_integer(scans), "text",
                                             json_valid_string(text->str)));
}

json_t *queries_served(const KeyDesign *key, const bool *sorts)
{
    json_t *queries = json_array();
    add_query(queries, key, 0, key->count, NULL, 0);
    for (size_t known = key->count; known-- > 0;) {
        guint64 prefixes = known >= key_fields_for_prefix(key) ? 1 : prefix_count(key->prefix);
        gint64 scans = prefixes <= MOST_SCANS ? (gint64)prefixes : -1;
        if (sorts[known] || known == 0)
            add_query(queries, key, 0, known, &key->fields[known], sorts[known] ? scans : -1);
        if (known > 0)
            add_query(queries, key, 0, known, NULL, scans);
    }
    for (size_t i = 1; i < key->count; i++)
        add_query(queries, key, i, i + 1, NULL, -1);
    return queries;
}
