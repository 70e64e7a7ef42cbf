#include "admin/gateway/query.h"

#include "admin/gateway/filters.h"
#include "admin/rows.h"
#include "base/interrupt.h"

enum { MAX_QUERY_LENGTH = 8000, HTTP_CREATED = 201, HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404 };

static bool add_text(GString *url, const char *name, Bytes text)
{
    g_autofree char *escaped = g_uri_escape_bytes(text.data, text.len, NULL);
    g_string_append_printf(url, "&%s=%s", name, escaped);
    return gateway_is_text(text);
}

/* The gateway lets a column narrow its family down, where HBase's shell lets the family win. */
static bool is_within_family(const json_t *columns, const GString *column)
{
    const char *colon = memchr(column->str, ':', column->len);
    json_each (other, colon ? columns : NULL) {
        g_autoptr(GString) family = json_unescaped(other);
        if (bytes_compare(bytes_of_buffer(family), (Bytes){(size_t)(colon - column->str), (guint8 *)column->str}) == 0)
            return true;
    }
    return false;
}

/* Returns whether a listing can name them. It trims the ends of each. */
static bool add_columns(const json_t *columns, GString *url, json_t *body)
{
    bool are_text = true;
    json_t *encoded = json_array();
    json_object_set_new(body, "column", encoded);
    json_each (printed, columns) {
        g_autoptr(GString) column = json_unescaped(printed);
        if (is_within_family(columns, column))
            continue;
        json_array_append_new(encoded, gateway_encode(bytes_of_buffer(column)));
        are_text &= add_text(url, "column", bytes_of_buffer(column)) && (guint8)column->str[0] > ' ' &&
                    (guint8)column->str[column->len - 1] > ' ';
    }
    return are_text;
}

/* For keys, it adds what filter_for_keys does. */
static GString *filter_text(const json_t *input)
{
    /* Older gateways do not know this comparator. */
    g_autoptr(GRegex) newer = g_regex_new("=[, ]*'regexstring\\Knocase:", G_REGEX_RAW, 0, NULL);
    const char *typed = json_text(input, "filter");
    g_autofree char *older = g_regex_replace_literal(newer, typed ? typed : "", -1, 0, ":(?i)", 0, NULL);
    json_auto_t *printed = json_string_nocheck(older);
    GString *text = json_unescaped(printed);
    if (!json_flag(input, "keys_only"))
        return text;
    if (text->len == 0)
        g_string_append(text, "FirstKeyOnlyFilter()");
    return g_string_append(g_string_prepend_c(text, '('), ") AND KeyOnlyFilter()");
}

static bool add_filter(const Remote *remote, const json_t *input, json_t **body, GError **error)
{
    pb_auto Pb__Filter *filter = NULL;
    if (!rows_parse_filter(input, &filter, error))
        return false;
    if (json_flag(input, "keys_only"))
        filter = filter_for_keys(filter);
    if (!filter)
        return true;
    GatewayFilter translated = gateway_translate_filter(filter);
    json_auto_t *model = translated.model;
    if (translated.sequential)
        return gateway_lacks(remote, error, "%s, unlike LIMIT and STOPROW,", translated.sequential);
    g_autofree char *text = json_dumps(model, JSON_COMPACT);
    if (json_object_set_new(*body, "filter", json_string(text)) != 0)
        g_clear_pointer(body, json_decref);
    return true;
}

bool query_prepare(Query *query, Remote *remote, const json_t *input, GError **error)
{
    gint64 from = json_int(input, "min_time");
    gint64 to = json_int_or(input, "max_time", G_MAXINT64);
    guint32 versions = rows_parse_versions(input);
    bool caches = !json_is_false(json_object_get(input, "cache_blocks"));
    *query = (Query){remote, g_strdup(json_text(input, "table")),
                     .scanner = json_pack("{sI sI sI sb}", "startTime", from, "endTime", to, "maxVersions",
                                          (json_int_t)versions, "cacheBlocks", caches)};
    g_autoptr(GString) url = g_string_new(NULL);
    g_string_printf(url, "starttime=%" G_GINT64_FORMAT "&endtime=%" G_GINT64_FORMAT "&maxversions=%u&cacheblocks=%s",
                    from, to, versions, caches ? "true" : "false");
    /* Only a listing can show that a scan has reached its end: see ending.h. */
    if (!add_columns(json_object_get(input, "columns"), url, query->scanner) || url->len >= MAX_QUERY_LENGTH / 2)
        return gateway_lacks(remote, error, "Reading by COLUMNS that are not short text");
    g_autoptr(GString) filter = filter_text(input);
    if (add_text(url, "filter", bytes_of_buffer(filter)) && url->len < MAX_QUERY_LENGTH)
        query->listing = g_strdup(url->str);
    return add_filter(remote, input, &query->scanner, error);
}

void query_clear(Query *query)
{
    g_free(query->table);
    g_free(query->listing);
    json_decref(query->scanner);
}

bool query_can_list(const Query *query, const Span *span, bool reversed)
{
    return query->listing && gateway_is_text(bytes_of_buffer(reversed ? span->high : span->low)) &&
           span->low->len + span->high->len < MAX_QUERY_LENGTH;
}

void query_pass_from(Query *query, Bytes key)
{
    json_auto_t *either =
        json_pack("{ss ss s[o{ss ss s{ss so}}]}", "type", "FilterList", "op", "MUST_PASS_ONE", "filters",
                  json_loads(json_text(query->scanner, "filter"), 0, NULL), "type", "RowFilter", "op",
                  "GREATER_OR_EQUAL", "comparator", "type", "BinaryComparator", "value", gateway_encode(key));
    g_autofree char *text = json_dumps(either, JSON_COMPACT);
    json_object_set_new(query->scanner, "filter", json_string(text));
}

/* Takes over the reply. */
static json_t *rows_of(const Query *query, json_t *reply, GError **error)
{
    json_auto_t *owned = reply;
    json_t *rows = json_object_get(reply, "Row");
    if (!reply || json_is_array(rows))
        return json_incref(rows);
    if (json_is_object(reply) && json_object_size(reply) == 0)
        return json_array();
    return fail_null(error, ERROR_FAILED, "The reply of the gateway at %s has no rows.", query->remote->url);
}

/* To HBase, a scan from a key to itself is a get, which spares the files that lack the key. */
json_t *query_list(const Query *query, const Span *span, bool reversed, gint64 count, GError **error)
{
    bool is_get = span_is_one_key(span) && gateway_is_text(bytes_of_buffer(span->low));
    g_autoptr(GString) start = span_text_start(span, reversed && !is_get);
    g_autoptr(GString) stop = is_get ? span_text_start(span, false) : span_text_stop(span, reversed);
    g_autoptr(GString) path = g_string_new(NULL);
    g_string_printf(path, "/*?%s&limit=%" G_GINT64_FORMAT "&reversed=%s", query->listing, count,
                    reversed && !is_get ? "true" : "false");
    add_text(path, "startrow", bytes_of_buffer(start));
    add_text(path, "endrow", bytes_of_buffer(stop));
    GatewayRequest request = {"GET", query->table, path->str, .is_slow = true};
    return rows_of(query, gateway_request(query->remote, &request, error), error);
}

/* Of the scanner's URL only the id is taken, since the gateway may not know the name by which it is reached. */
static char *open_scanner(const Query *query, const Span *span, gint64 count, GError **error)
{
    json_auto_t *body = json_copy(query->scanner);
    const GString *stop = span_is_one_key(span) ? span->low : span->high;
    json_object_update_new(body, json_pack("{so so sI}", "startRow", gateway_encode(bytes_of_buffer(span->low)),
                                           "endRow", gateway_encode(bytes_of_buffer(stop)), "caching", count + 1));
    /* libcurl repeats a request that a kept connection has lost, and a repeated fetch would skip rows. */
    GatewayRequest request = {"POST", query->table, "/scanner", body, .ends_connection = true};
    g_autoptr(HttpCall) call = gateway_send(query->remote, &request, error);
    if (!call || http_status(call) == HTTP_FORBIDDEN)
        return NULL;
    const char *location = http_status(call) == HTTP_CREATED ? http_header(call, "location") : NULL;
    const char *slash = location ? strrchr(location, '/') : NULL;
    if (!slash)
        return fail_null(error, ERROR_FAILED,
                         "The gateway at %s opens no scanner (HTTP status %d). Its log may say why.",
                         query->remote->url, http_status(call));
    g_autofree char *id = g_uri_escape_string(slash + 1, NULL, FALSE);
    return g_strconcat("/scanner/", id, NULL);
}

json_t *query_scan(const Query *query, const Span *span, gint64 count, GError **error)
{
    g_autofree char *scanner = open_scanner(query, span, count, error);
    if (!scanner)
        return NULL;
    g_autofree char *path = g_strdup_printf("%s?n=%" G_GINT64_FORMAT, scanner, count);
    GatewayRequest fetch = {"GET", query->table, path, .is_slow = true, .is_single = true};
    g_autoptr(HttpCall) call = gateway_send(query->remote, &fetch, error);

    /* The gateway never closes a scanner by itself. */
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) ignored = NULL;
    json_decref(gateway_request(query->remote, &(GatewayRequest){"DELETE", query->table, scanner, .is_single = true},
                                &ignored));
    /* Behind a load balancer, the fetch may have reached another gateway. */
    if (!call || http_status(call) == HTTP_NOT_FOUND)
        return NULL;
    return rows_of(query, gateway_parse(query->remote, call, EFFECT_READS, error), error);
}
