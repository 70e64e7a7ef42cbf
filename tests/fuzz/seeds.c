#include "hbase/message_json.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

void seed_bad(Seeds *seeds, GByteArray *seed, const char *part_of_error)
{
    g_autoptr(GByteArray) owned = seed;
    g_autoptr(GError) error = NULL;
    bool is_good = seeds->target->run(bytes_of_array(owned), &error);
    world_hang_up();
    g_autofree char *path = g_strdup_printf("%s/seed-%d", seeds->directory, ++seeds->count);
    if (part_of_error ? is_good || !strstr(error->message, part_of_error) : !is_good)
        g_error("%s: %s", path, is_good ? "It was not refused." : error->message);
    g_assert(g_file_set_contents_full(path, (char *)owned->data, owned->len, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

void seed_good(Seeds *seeds, GByteArray *seed)
{
    seed_bad(seeds, seed, NULL);
}

GByteArray *seed_of(const char *text)
{
    return append_text(g_byte_array_new(), text);
}

GByteArray *append(GByteArray *out, Bytes bytes)
{
    wire_put_bytes(out, bytes);
    return out;
}

GByteArray *append_text(GByteArray *out, const char *text)
{
    return append(out, bytes_of_string(text));
}

GByteArray *append_frame(GByteArray *out, Bytes bytes)
{
    wire_put_frame(out, bytes);
    return out;
}

json_t *json_quoted(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    return json_loads(quoted, 0, NULL);
}

static void *message_of(const ProtobufCMessageDescriptor *type, const char *json)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *fields = json_quoted(json);
    void *message = message_from_json(type, fields, &error);
    if (!message)
        g_error("%s: %s", json, error->message);
    return message;
}

GByteArray *append_message(GByteArray *out, const ProtobufCMessageDescriptor *type, const char *json)
{
    pb_auto void *message = message_of(type, json);
    wire_put_message(out, message);
    return out;
}

GByteArray *append_delimited(GByteArray *out, const ProtobufCMessageDescriptor *type, const char *json)
{
    pb_auto void *message = message_of(type, json);
    wire_put_delimited(out, message);
    return out;
}

Bytes take_part(Bytes *rest)
{
    guint8 *end = rest->len ? memmem(rest->data, rest->len, NEXT_PART, strlen(NEXT_PART)) : NULL;
    Bytes part = {end ? (size_t)(end - rest->data) : rest->len, rest->data};
    *rest = end ? (Bytes){rest->len - part.len - strlen(NEXT_PART), end + strlen(NEXT_PART)} : (Bytes){};
    return part;
}
