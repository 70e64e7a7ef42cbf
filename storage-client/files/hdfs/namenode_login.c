/* SASL in Hadoop RPC, where each of its messages travels in a call of its own, also after the handshake. */
#include "base/text.h"
#include "files/hdfs/login.h"
#include "files/hdfs/sasl.pb-c.h"
#include "net/sasl.h"

#define PRINCIPAL_KEY "dfs.namenode.kerberos.principal"

enum { SASL_CALL_ID = -33, MAX_HANDSHAKE_SIZE = 1 << 20 };

bool hdfs_names_user(const HdfsStore *store)
{
    const char *authority = strstr(store->base.url, "://") + strlen("://");
    return authority[strcspn(authority, "@/")] == '@';
}

bool hdfs_uses_kerberos(const HdfsStore *store)
{
    return login_uses_kerberos(store->base.reach->login, LOGIN_HADOOP) && !hdfs_names_user(store);
}

static void put_message(GByteArray *out, Hdfs__RpcSasl__State state, Bytes token, Hdfs__RpcSasl__Auth *method)
{
    Hdfs__RpcRequestHeader header = HDFS__RPC_REQUEST_HEADER__INIT;
    header.call_id = SASL_CALL_ID;
    header.retry_count = -1;
    Hdfs__RpcSasl message = HDFS__RPC_SASL__INIT;
    message.state = state;
    message.has_token = state != HDFS__RPC_SASL__STATE__NEGOTIATE;
    message.token = token.len ? token : bytes_of_string("");
    message.n_auths = method != NULL;
    message.auths = &method;
    guint frame = wire_begin_frame(out);
    wire_put_delimited(out, &header);
    wire_put_delimited(out, &message);
    wire_end_frame(out, frame);
}

typedef struct {
    const Reach *reach;
    const char *server; /* the principal whose ticket is shown, or NULL for a delegation token */
} Handshake;

/* The handshake is NULL before it has begun and once it is over. */
static Hdfs__RpcSasl *receive_message(Socket *socket, size_t limit, const Handshake *handshake, GError **error)
{
    g_autoptr(GByteArray) frame = socket_receive_frame(socket, limit, error);
    if (!frame)
        return NULL;
    WireReader reader = {.rest = bytes_of_array(frame)};
    pb_auto Hdfs__RpcResponseHeader *header = wire_get_delimited(&reader, &hdfs__rpc_response_header__descriptor);
    Hdfs__RpcSasl *message = NULL;
    if (header && header->error_msg && handshake && handshake->server)
        sasl_explain_refusal(socket, handshake->server, header->error_msg, error);
    else if (header && header->error_msg && handshake)
        namenodes_set_exception(handshake->reach, header->exception_class_name, header->error_msg, error);
    else if (!header || header->call_id != (guint32)SASL_CALL_ID ||
             !(message = wire_get_delimited(&reader, &hdfs__rpc_sasl__descriptor)))
        socket_reject_reply(socket, error);
    return message;
}

static void put_wrapped(GByteArray *out, Bytes token)
{
    put_message(out, HDFS__RPC_SASL__STATE__WRAP, token, NULL);
}

static GByteArray *receive_wrapped(Socket *socket, size_t limit, GError **error)
{
    pb_auto Hdfs__RpcSasl *message = receive_message(socket, limit, NULL, error);
    return message ? g_byte_array_append(g_byte_array_new(), message->token.data, (guint)message->token.len) : NULL;
}

static Hdfs__RpcSasl__Auth *find_method(const Socket *socket, const Hdfs__RpcSasl *offer, const char *name,
                                        GError **error)
{
    for (size_t i = 0; i < offer->n_auths; i++) {
        if (text_equal(offer->auths[i]->method, name) && offer->auths[i]->protocol && offer->auths[i]->server_id)
            return offer->auths[i];
    }
    return fail_null(error, ERROR_DENIED,
                     "There is no Kerberos on %s, and hbsh does not fall back to simple authentication. To ask for "
                     "that, name a user in the location: hdfs://USER@HOST/PATH.",
                     socket_peer(socket));
}

/* The server says what its principal is, and is believed as far as the site files allow. Where they are silent, the
 * principal must at least be one of that host's. */
static char *name_server(const Reach *reach, const Hdfs__RpcSasl__Auth *method, const char *host, GError **error)
{
    g_autofree char *claimed = g_strdup_printf("%s/%s", method->protocol, method->server_id);
    if (strchr(claimed, '@') || !g_utf8_validate(claimed, -1, NULL))
        return fail_null(error, ERROR_FAILED, "The NameNode on %s claims a principal that is not one.", host);
    const char *realm = login_hadoop_realm(reach->login);
    g_autofree char *full = g_strdup_printf("%s@%s", claimed, realm ? realm : "");
    g_autofree char *pattern = site_get(reach->site, PRINCIPAL_KEY ".pattern", NULL);
    if (pattern && g_pattern_match_simple(pattern, full))
        return g_steal_pointer(&claimed);

    g_autofree char *usual = g_strdup_printf("%s/_HOST", method->protocol);
    g_autofree char *principal = site_get(reach->site, PRINCIPAL_KEY, usual);
    g_autofree char *expected = login_name_server(reach->login, principal, host, error);
    if (!expected || text_equal(expected, claimed) || text_equal(expected, full))
        return g_steal_pointer(&expected);
    return fail_null(
        error, ERROR_DENIED,
        "The NameNode on %s says that it is %s, not %s. Use its full name, or allow this with " PRINCIPAL_KEY
        ".pattern in the site files.",
        host, claimed, expected);
}

/* The offer of DIGEST-MD5 brings its first challenge, and the news of success the server's proof. */
static bool shake_hands(Socket *socket, Sasl *sasl, Hdfs__RpcSasl__Auth *method, const Handshake *handshake,
                        GError **error)
{
    g_autoptr(GByteArray) token = g_byte_array_new();
    if (!sasl_step(sasl, method->challenge, token, error))
        return false;
    method->has_challenge = false;
    for (;; method = NULL) {
        g_autoptr(GByteArray) out = g_byte_array_new();
        put_message(out, method ? HDFS__RPC_SASL__STATE__INITIATE : HDFS__RPC_SASL__STATE__RESPONSE,
                    bytes_of_array(token), method);
        if (!socket_send(socket, bytes_of_array(out), error))
            return false;
        pb_auto Hdfs__RpcSasl *reply = receive_message(socket, MAX_HANDSHAKE_SIZE, handshake, error);
        bool is_last = reply && reply->state == HDFS__RPC_SASL__STATE__SUCCESS;
        if (!reply || ((!is_last || reply->token.len > 0) && !sasl_step(sasl, reply->token, token, error)))
            return false;
        if (is_last)
            return sasl->is_complete || socket_reject_reply(socket, error);
    }
}

bool namenode_log_in(const Reach *reach, Socket *socket, const char *host, const Hdfs__Token *token, GError **error)
{
    static const SaslFraming framing = {put_wrapped, receive_wrapped};
    g_autoptr(GByteArray) out = g_byte_array_append(g_byte_array_new(), (const guint8 *)"hrpc\x09\x00\xDF", 7);
    put_message(out, HDFS__RPC_SASL__STATE__NEGOTIATE, (Bytes){}, NULL);
    Protections wanted;
    if (!protections_read(reach->site, "hadoop.rpc.protection", &wanted, error) ||
        !socket_send(socket, bytes_of_array(out), error))
        return false;
    pb_auto Hdfs__RpcSasl *offer = receive_message(socket, MAX_HANDSHAKE_SIZE, NULL, error);
    Hdfs__RpcSasl__Auth *method = offer ? find_method(socket, offer, token ? "TOKEN" : "KERBEROS", error) : NULL;
    g_autofree char *server = method && !token ? name_server(reach, method, host, error) : NULL;
    if (*error)
        return false;
    g_autofree char *user = token ? g_base64_encode(token->identifier.data, token->identifier.len) : NULL;
    g_autofree char *password = token ? g_base64_encode(token->password.data, token->password.len) : NULL;
    const char *peer = socket_peer(socket);
    g_autoptr(Sasl) sasl =
        token ? sasl_for_delegation(user, password, &wanted, peer)
              : sasl_for_kerberos(reach->login, server, login_hadoop_realm(reach->login), &wanted, peer);
    if (!shake_hands(socket, sasl, method, &(Handshake){reach, server}, error))
        return false;
    sasl_protect(g_steal_pointer(&sasl), socket, &framing, IPC_MAX_REPLY_SIZE);
    return true;
}
