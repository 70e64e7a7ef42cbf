#include "hbase/zookeeper.h"

#include <string.h>

enum { GET_DATA = 4, GET_CHILDREN = 8, CLOSE_SESSION = -11, NO_NODE = -101, NO_AUTH = -102 };
enum { SESSION_MS = 10000, PASSWORD_SIZE = 16, MAX_REPLY_SIZE = 2 << 20, MAX_STATISTICS_SIZE = 1 << 20 };

struct ZooKeeper {
    Socket *socket;
    guint32 last_call;
    GByteArray *reply; /* the last */
};

static bool open_session(Socket *socket, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    guint frame = wire_begin_frame(out);
    /* The protocol's version, the last transaction seen (two words), the timeout, and no session yet (two words). */
    static const guint32 words[] = {0, 0, 0, SESSION_MS, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        wire_put_u32(out, words[i]);
    wire_put_frame(out, (Bytes){PASSWORD_SIZE, (uint8_t[PASSWORD_SIZE]){}});
    g_byte_array_append(out, (guint8[]){}, 1); /* not read-only */
    wire_end_frame(out, frame);
    g_autoptr(GByteArray) reply =
        socket_send(socket, bytes_of_array(out), error) ? socket_receive_frame(socket, MAX_REPLY_SIZE, error) : NULL;
    return reply != NULL;
}

ZooKeeper *zookeeper_open(const Reach *reach, const Address *server, int timeout_seconds, GError **error)
{
    g_autoptr(Socket) socket = reach_dial(reach, "ZooKeeper", server, timeout_seconds, error);
    if (!socket || !open_session(socket, error))
        return NULL;
    ZooKeeper *zookeeper = g_new0(ZooKeeper, 1);
    zookeeper->socket = g_steal_pointer(&socket);
    return zookeeper;
}

/* With no path, for the call that ends the session. */
static bool send_call(ZooKeeper *zookeeper, gint32 type, const char *path, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    guint frame = wire_begin_frame(out);
    wire_put_u32(out, ++zookeeper->last_call);
    wire_put_u32(out, (guint32)type);
    if (path) {
        wire_put_frame(out, bytes_of_string(path));
        g_byte_array_append(out, (guint8[]){}, 1); /* no watch */
    }
    wire_end_frame(out, frame);
    return socket_send(zookeeper->socket, bytes_of_array(out), error);
}

/* The answer does not matter: a session that is not closed expires. */
void zookeeper_close(ZooKeeper *zookeeper)
{
    g_autoptr(GError) ignored = NULL;
    send_call(zookeeper, CLOSE_SESSION, NULL, &ignored);
    socket_close(zookeeper->socket);
    g_clear_pointer(&zookeeper->reply, g_byte_array_unref);
    g_free(zookeeper);
}

/* Leaves the reader at the reply's body, which lasts until the next call. */
static bool call(ZooKeeper *zookeeper, gint32 type, const char *path, WireReader *reader, GError **error)
{
    Socket *socket = zookeeper->socket;
    g_clear_pointer(&zookeeper->reply, g_byte_array_unref);
    if (!send_call(zookeeper, type, path, error) ||
        !(zookeeper->reply = socket_receive_frame(socket, MAX_REPLY_SIZE, error)))
        return false;
    *reader = (WireReader){.rest = bytes_of_array(zookeeper->reply)};
    guint32 id = wire_get_u32(reader);
    wire_get_u64(reader); /* the transaction */
    gint32 status = (gint32)wire_get_u32(reader);
    g_autofree char *shown = bytes_escape(bytes_of_string(path));
    if (status == NO_NODE)
        return fail(error, ERROR_NOT_FOUND, "%s has no %s.", socket_peer(socket), shown);
    if (status != 0)
        return fail(error, status == NO_AUTH ? ERROR_DENIED : ERROR_BUSY, "%s refused to read %s (code %d).",
                    socket_peer(socket), shown, status);
    return id == zookeeper->last_call || socket_reject_reply(socket, error);
}

/* A length of -1 stands for none. */
static guint32 get_length(WireReader *reader)
{
    guint32 length = wire_get_u32(reader);
    return length == G_MAXUINT32 ? 0 : length;
}

GByteArray *zookeeper_read(ZooKeeper *zookeeper, const char *path, GError **error)
{
    WireReader reader;
    if (!call(zookeeper, GET_DATA, path, &reader, error))
        return NULL;
    Bytes data = wire_get_bytes(&reader, get_length(&reader));
    if (reader.failed) {
        socket_reject_reply(zookeeper->socket, error);
        return NULL;
    }
    return g_byte_array_append(g_byte_array_new(), data.data, (guint)data.len);
}

GPtrArray *zookeeper_list(ZooKeeper *zookeeper, const char *path, GError **error)
{
    WireReader reader;
    if (!call(zookeeper, GET_CHILDREN, path, &reader, error))
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint32 count = get_length(&reader); count > 0 && !reader.failed; count--)
        g_ptr_array_add(names, bytes_to_string(wire_get_bytes(&reader, get_length(&reader))));
    if (reader.failed) {
        socket_reject_reply(zookeeper->socket, error);
        return NULL;
    }
    return g_steal_pointer(&names);
}

GByteArray *zookeeper_statistics(const Reach *reach, const Address *server, int timeout_seconds, GError **error)
{
    g_autoptr(Socket) socket = reach_dial(reach, "ZooKeeper", server, timeout_seconds, error);
    if (!socket || !socket_send(socket, bytes_of_string("stat"), error))
        return NULL;
    g_autoptr(GByteArray) text = g_byte_array_new();
    /* The answer has no length: the member hangs up at its end. */
    for (guint8 byte; text->len < MAX_STATISTICS_SIZE && socket_receive(socket, &byte, 1, error);)
        g_byte_array_append(text, &byte, 1);
    if (text->len > 0)
        error_forgive(error, ERROR_LOST);
    return *error ? NULL : g_steal_pointer(&text);
}
