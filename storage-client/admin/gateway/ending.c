#include "admin/gateway/ending.h"

#include "admin/gateway/query.h"

/* Asking for keys also keeps HBase from loading families on demand, which it cannot do in reverse. */
static bool prepare_keys(Query *query, Remote *remote, const json_t *input, bool filtered, GError **error)
{
    json_auto_t *copy = json_copy((json_t *)input);
    json_object_set_new(copy, "keys_only", json_true());
    if (!filtered)
        json_object_del(copy, "filter");
    return query_prepare(query, remote, copy, error);
}

static GString *key_of(const json_t *row)
{
    return gateway_decode(json_object_get(row, "key"));
}

/* A listing from the other end gives the row at which the scan must end. Only its first row may lie beyond. */
static Ending look_back(const Query *keys, Span *span, bool reversed, GError **error)
{
    json_auto_t *rows = query_list(keys, span, !reversed, 2, error);
    json_each (row, rows) {
        g_autoptr(GString) key = key_of(row);
        if (span_place(span, bytes_of_buffer(key)) == 0)
            return span_end_at(span, bytes_of_buffer(key), reversed) ? ENDING_UNKNOWN : ENDING_AHEAD;
    }
    return rows ? ENDING_REACHED : ENDING_UNKNOWN;
}

/* A scanner that is sure to pass a row at the span's end, or beyond it, has failed if it gives none. */
static Ending look_ahead(Query *keys, Span *span, bool is_filtered, Bytes last, GError **error)
{
    bool is_new = span_place(span, last) == 0 && span_end_at(span, last, false);
    if (is_filtered)
        query_pass_from(keys, span_place(span, last) == 0 ? last : bytes_of_buffer(span->high));
    g_autoptr(GString) no_bound = g_string_new(NULL);
    json_auto_t *rows = query_scan(keys, &(Span){span->low, no_bound}, 1, error);
    g_autoptr(GString) key = key_of(json_array_get(rows, 0));
    bool is_sentinel = is_filtered && bytes_compare(bytes_of_buffer(key), last) == 0;
    if (key->len > 0 && (is_sentinel || span_place(span, bytes_of_buffer(key)) > 0))
        return ENDING_REACHED;
    return is_new || *error ? ENDING_UNKNOWN : ENDING_AHEAD;
}

Ending ending_find(Remote *remote, const json_t *input, Span *span, bool was_listed, GError **error)
{
    bool reversed = json_flag(input, "reversed");
    g_auto(Query) keys = {};
    if (!prepare_keys(&keys, remote, input, true, error))
        return ENDING_UNKNOWN;
    if (query_can_list(&keys, span, !reversed))
        return look_back(&keys, span, reversed, error);
    if (was_listed)
        return ENDING_UNKNOWN;

    g_auto(Query) unfiltered = {};
    if (!prepare_keys(&unfiltered, remote, input, false, error))
        return ENDING_UNKNOWN;
    json_auto_t *rows = query_list(&unfiltered, span, true, 1, error);
    g_autoptr(GString) last = key_of(json_array_get(rows, 0));
    if (last->len == 0 || span_place(span, bytes_of_buffer(last)) < 0)
        return rows ? ENDING_REACHED : ENDING_UNKNOWN;
    return look_ahead(&keys, span, json_object_get(input, "filter"), bytes_of_buffer(last), error);
}
