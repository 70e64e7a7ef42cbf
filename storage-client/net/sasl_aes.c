/* AES in counter mode over a whole connection. */
#include "net/sasl.h"

#include <openssl/evp.h>

enum { COUNTER_SIZE = 16, SEND_SIZE = 256 << 10 };

typedef struct {
    SocketLayer base;
    EVP_CIPHER_CTX *sending, *receiving;
    guint8 out[SEND_SIZE];
} Aes;

/* In this mode, encrypting and decrypting are the same. */
static bool apply(EVP_CIPHER_CTX *cipher, Bytes in, guint8 *out, GError **error)
{
    return EVP_EncryptUpdate(cipher, out, &(int){}, in.data, (int)in.len) == 1 ||
           fail(error, ERROR_FAILED, "OpenSSL's AES failed.");
}

static bool send_encrypted(SocketLayer *layer, Socket *below, const Bytes *parts, size_t count, GError **error)
{
    Aes *self = (Aes *)layer;
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        for (WireReader part = {.rest = parts[i]}; part.rest.len > 0;) {
            Bytes plain = wire_get_bytes(&part, MIN(part.rest.len, SEND_SIZE - used));
            if (!apply(self->sending, plain, self->out + used, error))
                return false;
            used = (used + plain.len) % SEND_SIZE;
            if (used == 0 && !socket_send(below, (Bytes){SEND_SIZE, self->out}, error))
                return false;
        }
    }
    return socket_send(below, (Bytes){used, self->out}, error);
}

static bool receive_encrypted(SocketLayer *layer, Socket *below, guint8 *buffer, size_t size, GError **error)
{
    return socket_receive(below, buffer, size, error) &&
           apply(((Aes *)layer)->receiving, (Bytes){size, buffer}, buffer, error);
}

static void free_aes(SocketLayer *layer)
{
    Aes *self = (Aes *)layer;
    EVP_CIPHER_CTX_free(self->sending);
    EVP_CIPHER_CTX_free(self->receiving);
    g_free(self);
}

static bool set_key(EVP_CIPHER_CTX *cipher, const CipherKey *key)
{
    g_autofree char *name = g_strdup_printf("aes-%zu-ctr", key->key.len * 8);
    const EVP_CIPHER *type = EVP_get_cipherbyname(name);
    return cipher && type && key->counter.len == COUNTER_SIZE &&
           EVP_EncryptInit_ex(cipher, type, NULL, key->key.data, key->counter.data) == 1;
}

bool sasl_protect_with_aes(Socket *socket, const CipherKey *sending, const CipherKey *receiving, GError **error)
{
    Aes *self = g_new(Aes, 1);
    self->base = (SocketLayer){send_encrypted, receive_encrypted, free_aes};
    self->sending = EVP_CIPHER_CTX_new();
    self->receiving = EVP_CIPHER_CTX_new();
    if (!set_key(self->sending, sending) || !set_key(self->receiving, receiving)) {
        free_aes(&self->base);
        return fail(error, ERROR_FAILED, "Cannot use the AES keys that %s sent.", socket_peer(socket));
    }
    socket_add_layer(socket, &self->base);
    return true;
}
