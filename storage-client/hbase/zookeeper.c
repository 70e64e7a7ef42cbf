#include "hbase/zookeeper.h"

#include <string.h>

enum { GET_DATA = 4, CLOSE_SESSION = -11, NO_NODE = -101, NO_AUTH = -102 };
enum { SESSION_MS = 10000, PASSWORD_SIZE = 16, MAX_REPLY_SIZE = 2 << 20 };

static void put_buffer(GByteArray *out, Bytes bytes)
{
    wire_put_u32(out, (guint32)bytes.len);
    g_byte_array_append(out, bytes.data, (guint)bytes.len);
}

static bool open_session(Socket *socket, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    guint frame = wire_begin_frame(out);
    /* The protocol's version, the last transaction seen (two words), the timeout, and no session yet (two words). */
    static const guint32 words[] = {0, 0, 0, SESSION_MS, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        wire_put_u32(out, words[i]);
    put_buffer(out, (Bytes){PASSWORD_SIZE, (uint8_t[PASSWORD_SIZE]){0}});
    g_byte_array_append(out, (guint8[]){0}, 1); /* not read-only */
    wire_end_frame(out, frame);
    g_autoptr(GByteArray) reply =
        socket_send(socket, bytes_of_array(out), error) ? socket_receive_frame(socket, MAX_REPLY_SIZE, error) : NULL;
    return reply != NULL;
}

static GByteArray *request_data(Socket *socket, const char *path, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    guint frame = wire_begin_frame(out);
    wire_put_u32(out, 1);
    wire_put_u32(out, GET_DATA);
    put_buffer(out, bytes_of_string(path));
    g_byte_array_append(out, (guint8[]){0}, 1); /* no watch */
    wire_end_frame(out, frame);
    return socket_send(socket, bytes_of_array(out), error) ? socket_receive_frame(socket, MAX_REPLY_SIZE, error) : NULL;
}

/* The answer does not matter: a session that is not closed expires. */
static void close_session(Socket *socket)
{
    g_autoptr(GError) ignored = NULL;
    g_autoptr(GByteArray) out = g_byte_array_new();
    guint frame = wire_begin_frame(out);
    wire_put_u32(out, 2);
    wire_put_u32(out, (guint32)CLOSE_SESSION);
    wire_end_frame(out, frame);
    socket_send(socket, bytes_of_array(out), &ignored);
}

GByteArray *zookeeper_read(const Address *server, const char *path, int timeout_seconds, GError **error)
{
    g_autoptr(Socket) socket = socket_dial("ZooKeeper", server, timeout_seconds, error);
    g_autoptr(GByteArray) reply = socket && open_session(socket, error) ? request_data(socket, path, error) : NULL;
    if (!reply)
        return NULL;
    close_session(socket);

    WireReader reader = {.rest = bytes_of_array(reply)};
    guint32 call = wire_get_u32(&reader);
    wire_get_u64(&reader); /* the transaction */
    gint32 status = (gint32)wire_get_u32(&reader);
    if (status == NO_NODE)
        return fail_null(error, ERROR_NOT_FOUND, "%s has no %s.", socket_peer(socket), path);
    if (status != 0)
        return fail_null(error, status == NO_AUTH ? ERROR_DENIED : ERROR_BUSY, "%s refused to read %s (code %d).",
                         socket_peer(socket), path, status);
    Bytes data = wire_get_bytes(&reader, wire_get_u32(&reader));
    if (call != 1 || reader.failed) {
        socket_reject_reply(socket, error);
        return NULL;
    }
    return g_byte_array_append(g_byte_array_new(), data.data, (guint)data.len);
}
