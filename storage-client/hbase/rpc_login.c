#include "hbase/rpc_login.h"

#include "net/sasl.h"

enum { SWITCH_TO_SIMPLE = -88, MAX_TOKEN_SIZE = 1 << 20 };

static bool receive_number(Socket *socket, gint32 *number, GError **error)
{
    bool received = socket_receive(socket, number, sizeof *number, error);
    *number = GINT32_FROM_BE(*number);
    return received;
}

/* A failure is the name of an exception, and its message. */
static void receive_refusal(Socket *socket, const char *server, GError **error)
{
    g_autoptr(GByteArray) name = socket_receive_frame(socket, MAX_TOKEN_SIZE, error);
    g_autoptr(GByteArray) message = name ? socket_receive_frame(socket, MAX_TOKEN_SIZE, error) : NULL;
    if (!message)
        return;
    g_autofree char *text = bytes_to_string(bytes_of_array(message));
    sasl_explain_refusal(socket, server, text, error);
}

static GByteArray *receive_challenge(Socket *socket, const char *server, GError **error)
{
    gint32 status = 0;
    gint32 size = 0;
    if (!receive_number(socket, &status, error))
        return NULL;
    if (status == 1) {
        receive_refusal(socket, server, error);
        return NULL;
    }
    if (status == 0 && !receive_number(socket, &size, error))
        return NULL;
    if (size == SWITCH_TO_SIMPLE)
        return fail_null(error, ERROR_DENIED,
                         "There is no Kerberos on %s, and hbsh does not fall back to simple authentication. If that "
                         "is as it should be, use the server's own site files, and no principal.",
                         socket_peer(socket));
    if (status != 0 || size < 0 || size > MAX_TOKEN_SIZE) {
        socket_reject_reply(socket, error);
        return NULL;
    }
    g_autoptr(GByteArray) token = g_byte_array_set_size(g_byte_array_new(), (guint)size);
    return socket_receive(socket, token->data, token->len, error) ? g_steal_pointer(&token) : NULL;
}

bool rpc_log_in(const Reach *reach, Socket *socket, const char *role, const char *host, GError **error)
{
    g_autofree char *key = g_strdup_printf("hbase.%s.kerberos.principal", role);
    g_autofree char *principal = site_get(reach->site, key, "hbase/_HOST");
    g_autofree char *server = login_name_server(reach->login, principal, host, error);
    Protections wanted;
    if (!server || !protections_read(reach->site, "hbase.rpc.protection", &wanted, error))
        return false;
    g_autoptr(Sasl) sasl = sasl_for_kerberos(reach->login, server, NULL, &wanted, socket_peer(socket));
    g_autoptr(GByteArray) token = g_byte_array_new();
    if (!sasl_step(sasl, (Bytes){}, token, error) || !socket_send(socket, (Bytes){6, (guint8 *)"HBas\x00\x51"}, error))
        return false;
    /* Nothing answers the last token. */
    while (socket_send_frame(socket, bytes_of_array(token), error)) {
        if (sasl->is_complete) {
            sasl_protect(g_steal_pointer(&sasl), socket, NULL, RPC_MAX_REPLY_SIZE);
            return true;
        }
        g_autoptr(GByteArray) challenge = receive_challenge(socket, server, error);
        if (!challenge || !sasl_step(sasl, bytes_of_array(challenge), token, error))
            return false;
    }
    return false;
}
