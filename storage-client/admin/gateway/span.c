#include "admin/gateway/span.h"

#include "admin/gateway/handlers.h"

/* A key with a zero added is the next after it. */
static void assign(GString *bound, Bytes key, bool next)
{
    g_string_append_len(g_string_truncate(bound, 0), (char *)key.data, (gssize)key.len);
    if (next && key.len > 0)
        g_string_append_c(bound, '\0');
}

Span span_of_scan(const json_t *input)
{
    g_autoptr(GString) start = json_unescaped(json_object_get(input, "start"));
    g_autoptr(GString) stop = json_unescaped(json_object_get(input, "stop"));
    bool reversed = json_flag(input, "reversed");
    Span span = {g_string_new(NULL), g_string_new(NULL), text_equal(json_text(input, "table"), META_TABLE)};
    assign(reversed ? span.high : span.low, bytes_of_buffer(start), json_flag(input, "skip_start") != reversed);
    assign(reversed ? span.low : span.high, bytes_of_buffer(stop), json_flag(input, "include_stop") != reversed);
    return span;
}

void span_clear(Span *span)
{
    g_string_free(span->low, TRUE);
    g_string_free(span->high, TRUE);
}

json_t *span_to_scan(const Span *span, bool reversed)
{
    return json_pack("{so sb so sb}", "start", json_escaped(bytes_of_buffer(reversed ? span->high : span->low)),
                     "skip_start", reversed, "stop", json_escaped(bytes_of_buffer(reversed ? span->low : span->high)),
                     "include_stop", reversed);
}

/* Takes from a key of hbase:meta what comes before its first or its last comma. */
static Bytes take_part(Bytes *key, bool last)
{
    const guint8 *comma = key->len ? (last ? memrchr : memchr)(key->data, ',', key->len) : NULL;
    Bytes part = {comma ? (size_t)(comma - key->data) : key->len, key->data};
    *key = comma ? (Bytes){key->len - part.len - 1, key->data + part.len + 1} : (Bytes){};
    return part;
}

/* There a key is TABLE,START,ID, and one that lacks a part comes first. */
static int compare(const Span *span, Bytes a, Bytes b)
{
    for (int part = 0; span->is_meta && part < 2; part++) {
        int order = bytes_compare(take_part(&a, part), take_part(&b, part));
        if (order || !a.data || !b.data)
            return order ? order : (a.data != NULL) - (b.data != NULL);
    }
    return bytes_compare(a, b);
}

int span_place(const Span *span, Bytes key)
{
    if (compare(span, key, bytes_of_buffer(span->low)) < 0)
        return -1;
    return span->high->len > 0 && compare(span, key, bytes_of_buffer(span->high)) >= 0;
}

bool span_is_empty(const Span *span)
{
    return span_place(span, bytes_of_buffer(span->low)) != 0;
}

bool span_is_one_key(const Span *span)
{
    return span->low->len > 0 && span->high->len == span->low->len + 1 &&
           memcmp(span->high->str, span->low->str, span->high->len) == 0;
}

void span_pass(Span *span, Bytes key, bool reversed)
{
    assign(reversed ? span->high : span->low, key, !reversed);
}

bool span_end_at(Span *span, Bytes key, bool reversed)
{
    GString *bound = reversed ? span->low : span->high;
    g_autoptr(GString) before = g_string_new_len(bound->str, (gssize)bound->len);
    assign(bound, key, !reversed);
    return !g_string_equal(before, bound);
}

static GString *ascii_prefix(const GString *key, size_t most)
{
    size_t length = 0;
    while (length < most && (guint8)key->str[length] < 0x80)
        length++;
    return g_string_new_len(key->str, (gssize)length);
}

static GString *text_at_most(const GString *key)
{
    return gateway_is_text(bytes_of_buffer(key)) ? g_string_new_len(key->str, (gssize)key->len)
                                                 : ascii_prefix(key, key->len);
}

static GString *text_at_least(const GString *key)
{
    GString *text = text_at_most(key);
    if (text->len == key->len)
        return text;
    while (text->len > 0 && text->str[text->len - 1] == 0x7F)
        g_string_truncate(text, text->len - 1);
    if (text->len > 0)
        text->str[text->len - 1]++;
    return text;
}

/* Lowering the last character, where cutting it off would do, keeps a scan from running far past its end. */
static GString *text_below(const GString *key)
{
    if (key->len == 0)
        return g_string_new(NULL);
    g_autoptr(GString) shorter = g_string_new_len(key->str, (gssize)key->len - 1);
    guint8 last = (guint8)key->str[shorter->len];
    if (last > 0 && last < 0x80)
        g_string_append(g_string_append_c(shorter, (char)(last - 1)), "\x7F");
    return text_at_most(shorter);
}

GString *span_text_start(const Span *span, bool reversed)
{
    return reversed ? text_at_least(span->high) : text_at_most(span->low);
}

GString *span_text_stop(const Span *span, bool reversed)
{
    return reversed ? text_below(span->low) : text_at_least(span->high);
}
