/* A DataNode knows nothing of its clients' tickets. They show it a secret from the NameNode instead: the block's token,
 * or under dfs.encrypt.data.transfer a key for all blocks. */
#include "base/text.h"
#include "files/hdfs/login.h"
#include "files/hdfs/sasl.pb-c.h"
#include "net/sasl.h"

#define PROTECTION_KEY "dfs.data.transfer.protection"

enum { FIRST_UNPRIVILEGED_PORT = 1024, MAX_WRAPPED_SIZE = 16 << 20 };

typedef Hdfs__DataTransferEncryptorMessage Message;

static bool fetch_key(HdfsStore *store, Hdfs__DataEncryptionKey **key, GError **error)
{
    Hdfs__GetServerDefaultsRequest question = HDFS__GET_SERVER_DEFAULTS_REQUEST__INIT;
    pb_auto Hdfs__GetServerDefaultsResponse *defaults =
        namenode_call(store, "getServerDefaults", &question, &hdfs__get_server_defaults_response__descriptor, error);
    if (!defaults || !defaults->server_defaults->encrypt_data_transfer)
        return defaults != NULL;
    Hdfs__GetDataEncryptionKeyRequest request = HDFS__GET_DATA_ENCRYPTION_KEY_REQUEST__INIT;
    pb_auto Hdfs__GetDataEncryptionKeyResponse *reply = namenode_call(
        store, "getDataEncryptionKey", &request, &hdfs__get_data_encryption_key_response__descriptor, error);
    *key = reply ? g_steal_pointer(&reply->data_encryption_key) : NULL;
    return reply != NULL;
}

static void keep_key(HdfsStore *store, bool known, const Hdfs__DataEncryptionKey *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    wire_free_message(store->transfer_key);
    store->transfer_key = key ? wire_copy(key) : NULL;
    store->knows_encryption = known;
}

/* Gives a copy of the key, or NULL for a cluster that uses none. */
static bool get_key(HdfsStore *store, Hdfs__DataEncryptionKey **key, GError **error)
{
    g_mutex_lock(&store->lock);
    const Hdfs__DataEncryptionKey *kept = store->transfer_key;
    bool current = store->knows_encryption && (!kept || (guint64)g_get_real_time() / 1000 < kept->expiry_date);
    *key = current && kept ? wire_copy(kept) : NULL;
    g_mutex_unlock(&store->lock);
    if (current)
        return true;
    if (!fetch_key(store, key, error))
        return false;
    keep_key(store, true, *key);
    return true;
}

static Message *exchange(Socket *socket, Bytes prefix, Bytes token, bool offer_aes, GError **error)
{
    Hdfs__CipherOption aes = HDFS__CIPHER_OPTION__INIT;
    Message message = HDFS__DATA_TRANSFER_ENCRYPTOR_MESSAGE__INIT;
    message.has_payload = token.len > 0;
    message.payload = token;
    message.n_cipher_option = offer_aes;
    message.cipher_option = (Hdfs__CipherOption *[]){&aes};
    g_autoptr(GByteArray) out = g_byte_array_new();
    wire_put_delimited(out, &message);
    if (!socket_send_parts(socket, (Bytes[]){prefix, bytes_of_array(out)}, 2, error))
        return NULL;
    pb_auto Message *reply = socket_receive_delimited(socket, message.base.descriptor, error);
    if (reply && reply->status != HDFS__DATA_TRANSFER_ENCRYPTOR_MESSAGE__STATUS__SUCCESS)
        return datanode_refuse_token(socket, error);
    return g_steal_pointer(&reply);
}

static bool start_aes(Socket *socket, Sasl *sasl, const Hdfs__CipherOption *option, GError **error)
{
    Bytes plain;
    if (option->suite != HDFS__CIPHER_SUITE__AES_CTR_NOPADDING ||
        !sasl->mechanism->unwrap(sasl, option->in_key, &plain))
        return socket_reject_reply(socket, error);
    g_autofree guint8 *first = g_memdup2(plain.data, plain.len);
    CipherKey sending = {{plain.len, first}, option->in_iv};
    if (!sasl->mechanism->unwrap(sasl, option->out_key, &plain))
        return socket_reject_reply(socket, error);
    return sasl_protect_with_aes(socket, &sending, &(CipherKey){plain, option->out_iv}, error);
}

/* A node that is not set up for AES ignores the offer. */
static bool log_in(Socket *socket, const char *user, Bytes secret, const Protections *wanted, GError **error)
{
    g_autofree char *password = g_base64_encode(secret.data, secret.len);
    g_autoptr(Sasl) sasl = sasl_for_digest(user, password, wanted, socket_peer(socket));
    g_autoptr(GByteArray) token = g_byte_array_new();
    Bytes magic = {4, (guint8 *)"\xDE\xAD\xBE\xEF"};
    pb_auto Message *challenge = exchange(socket, magic, (Bytes){}, false, error);
    if (!challenge || !sasl_step(sasl, challenge->payload, token, error))
        return false;
    bool private = sasl->protection == PROTECTION_PRIVACY;
    pb_auto Message *proof = exchange(socket, (Bytes){}, bytes_of_array(token), private, error);
    if (!proof || !sasl_step(sasl, proof->payload, token, error))
        return false;
    if (!sasl->is_complete)
        return socket_reject_reply(socket, error);
    if (private && proof->n_cipher_option > 0)
        return start_aes(socket, sasl, proof->cipher_option[0], error);
    sasl_protect(g_steal_pointer(&sasl), socket, NULL, MAX_WRAPPED_SIZE);
    return true;
}

static bool log_in_with_key(Socket *socket, const Hdfs__DataEncryptionKey *key, GError **error)
{
    g_autofree char *nonce = g_base64_encode(key->nonce.data, key->nonce.len);
    g_autofree char *user = g_strdup_printf("%d %s %s", (gint32)key->key_id, key->block_pool_id, nonce);
    return log_in(socket, user, key->encryption_key, &(Protections){"dfs.encrypt.data.transfer", {PROTECTION_PRIVACY}},
                  error);
}

static bool log_in_with_token(const Site *site, Socket *socket, const Hdfs__Token *token, GError **error)
{
    g_autofree char *user = g_base64_encode(token->identifier.data, token->identifier.len);
    Protections wanted;
    return protections_read(site, PROTECTION_KEY, &wanted, error) &&
           log_in(socket, user, token->password, &wanted, error);
}

/* A secure node has either a port that only root can open, or a handshake. */
static bool expects_handshake(const HdfsStore *store, const Hdfs__DatanodeInfo *node)
{
    const Site *site = store->base.reach->site;
    g_autofree char *protection = site_get(site, PROTECTION_KEY, NULL);
    return hdfs_uses_kerberos(store) && node->id->xfer_port >= FIRST_UNPRIVILEGED_PORT &&
           (protection || !site_flag(site, "ignore.secure.ports.for.testing"));
}

void *datanode_refuse_token(const Socket *socket, GError **error)
{
    return fail_null(error, ERROR_MOVED, "The NameNode's token for a block was refused by %s. Do their clocks agree?",
                     socket_peer(socket));
}

Socket *datanode_dial(HdfsStore *store, const Hdfs__DatanodeInfo *node, const Hdfs__Token *token, GError **error)
{
    const Reach *reach = store->base.reach;
    bool has_token = token->identifier.len > 0;
    pb_auto Hdfs__DataEncryptionKey *key = NULL;
    if (has_token && !get_key(store, &key, error))
        return NULL;
    bool by_name = site_flag(reach->site, "dfs.client.use.datanode.hostname");
    Address address = address_of(by_name ? node->id->host_name : node->id->ip_addr, (int)node->id->xfer_port);
    g_autoptr(Socket) socket = reach_dial(reach, "the DataNode", &address, store->base.timeout_seconds, error);
    if (!socket || (!key && !expects_handshake(store, node)))
        return g_steal_pointer(&socket);
    if (key ? log_in_with_key(socket, key, error) : log_in_with_token(reach->site, socket, token, error))
        return g_steal_pointer(&socket);
    if (error_is(*error, ERROR_MOVED))
        keep_key(store, false, NULL);
    return NULL;
}
