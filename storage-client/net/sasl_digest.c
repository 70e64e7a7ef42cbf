/* RFC 2831, as far as HDFS uses it. Cyrus SASL has it too, in a module that may not be installed, and that on
 * OpenSSL 3 leaks 6 KB with each private connection. */
#define OPENSSL_SUPPRESS_DEPRECATED /* RC4 is otherwise only in a provider that is not loaded */

#include "base/text.h"
#include "net/sasl.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/rc4.h>

#define NONCE_COUNT "00000001"

enum { MD5_SIZE = 16, MAC_SIZE = 10, TRAILER_SIZE = 6, MAX_TOKEN_SIZE = 65536 };

typedef struct {
    HMAC_CTX *signer;
    RC4_KEY cipher;
    guint32 sequence;
} Direction;

typedef struct {
    Sasl base;
    const char *user, *password, *realm, *uri;
    char *proof; /* what the server must answer, once it has been asked */
    guint8 session_key[MD5_SIZE];
    Direction sending, receiving;
    GByteArray *plain;
} Digest;

/* The MD5 of a digest, which may be NULL, followed by some text. */
static void hash(const guint8 *digest, const char *text, guint8 result[MD5_SIZE])
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    if (digest)
        g_checksum_update(md5, digest, MD5_SIZE);
    g_checksum_update(md5, (const guint8 *)text, -1);
    g_checksum_get_digest(md5, result, &(gsize){MD5_SIZE});
}

static char *to_hex(const guint8 digest[MD5_SIZE])
{
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < MD5_SIZE; i++)
        g_string_append_printf(hex, "%02x", digest[i]);
    return g_string_free(hex, FALSE);
}

static char *compute_proof(const Digest *self, const char *method, const char *nonce, const char *own_nonce)
{
    bool wraps = self->base.protection != PROTECTION_AUTHENTICATION;
    g_autofree char *request =
        g_strconcat(method, ":", self->uri, wraps ? ":00000000000000000000000000000000" : "", NULL);
    g_autofree char *request_hex = g_compute_checksum_for_string(G_CHECKSUM_MD5, request, -1);
    g_autofree char *key_hex = to_hex(self->session_key);
    g_autofree char *all = g_strjoin(":", key_hex, nonce, NONCE_COUNT, own_nonce,
                                     protection_sasl_name(self->base.protection), request_hex, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, all, -1);
}

/* The value of NAME="VALUE" in a challenge, or the fallback. */
static char *read_directive(const char *challenge, const char *name, const char *fallback)
{
    g_autofree char *pattern = g_strdup_printf("(?:^|,)%s=\"([^\"\\\\]*)\"", name);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, challenge, G_REGEX_RAW, 0);
    return g_strdup(parts[0] && parts[1] ? parts[1] : fallback);
}

static unsigned read_offer(const char *challenge)
{
    g_autofree char *levels = read_directive(challenge, "qop", "auth");
    g_auto(GStrv) names = g_strsplit_set(levels, ", ", -1);
    unsigned offered = 0;
    for (char **name = names; *name; name++)
        offered |= protection_named(*name);
    return offered;
}

static bool respond(Digest *self, const char *challenge, GByteArray *response, GError **error)
{
    g_autofree char *nonce = read_directive(challenge, "nonce", NULL);
    guint8 random[MD5_SIZE];
    if (!nonce || RAND_bytes(random, sizeof random) != 1)
        return fail(error, ERROR_FAILED, "Cannot answer the challenge of %s.", self->base.peer);
    if (!sasl_choose(&self->base, read_offer(challenge), error))
        return false;
    g_autofree char *own_nonce = to_hex(random);
    g_autofree char *secret = g_strjoin(":", self->user, self->realm, self->password, NULL);
    g_autofree char *nonces = g_strjoin(":", "", nonce, own_nonce, NULL);
    hash(NULL, secret, self->session_key);
    hash(self->session_key, nonces, self->session_key);
    g_autofree char *ours = compute_proof(self, "AUTHENTICATE", nonce, own_nonce);
    g_autofree char *theirs = compute_proof(self, "", nonce, own_nonce);
    self->proof = g_strconcat("rspauth=", theirs, NULL);
    /* Of the other ciphers, 3DES is far slower, and the rest have short keys. */
    g_autofree char *text = g_strdup_printf("charset=utf-8,username=\"%s\",realm=\"%s\",nonce=\"%s\",nc=" NONCE_COUNT
                                            ",cnonce=\"%s\",digest-uri=\"%s\",maxbuf=16777215,response=%s,qop=%s%s",
                                            self->user, self->realm, nonce, own_nonce, self->uri, ours,
                                            protection_sasl_name(self->base.protection),
                                            self->base.protection == PROTECTION_PRIVACY ? ",cipher=rc4" : "");
    g_byte_array_append(response, (const guint8 *)text, (guint)strlen(text));
    return true;
}

static bool derive_keys(const Digest *self, Direction *direction, const char *way)
{
    g_autofree char *signing = g_strdup_printf("Digest session key to %s signing key magic constant", way);
    g_autofree char *sealing = g_strdup_printf("Digest H(A1) to %s sealing key magic constant", way);
    guint8 key[MD5_SIZE];
    hash(self->session_key, sealing, key);
    RC4_set_key(&direction->cipher, sizeof key, key);
    hash(self->session_key, signing, key);
    direction->signer = HMAC_CTX_new();
    return direction->signer && HMAC_Init_ex(direction->signer, key, sizeof key, EVP_md5(), NULL);
}

static bool step(Sasl *sasl, Bytes challenge, GByteArray *response, GError **error)
{
    Digest *self = (Digest *)sasl;
    g_autofree char *text = bytes_to_string(challenge);
    if (!self->proof)
        return respond(self, text, response, error);
    if (!text_equal(text, self->proof))
        return fail(error, ERROR_FAILED, "The NameNode's secret is not known to %s.", sasl->peer);
    sasl->is_complete = derive_keys(self, &self->sending, "client-to-server") &&
                        derive_keys(self, &self->receiving, "server-to-client");
    return sasl->is_complete || fail(error, ERROR_FAILED, "OpenSSL has no MD5, which a secure HDFS needs.");
}

/* Gives what follows the next message: its MAC, then the number 1 and the message's own number. */
static bool sign(Direction *direction, Bytes plain, guint8 tail[MAC_SIZE + TRAILER_SIZE])
{
    guint32 sequence = GUINT32_TO_BE(direction->sequence);
    direction->sequence++;
    bool is_signed = HMAC_Init_ex(direction->signer, NULL, 0, NULL, NULL) &&
                     HMAC_Update(direction->signer, (guint8 *)&sequence, sizeof sequence) &&
                     HMAC_Update(direction->signer, plain.data, plain.len) && HMAC_Final(direction->signer, tail, NULL);
    memcpy(mempcpy(tail + MAC_SIZE, "\0\1", 2), &sequence, sizeof sequence);
    return is_signed;
}

/* Encrypts or decrypts a token, whose trailer stays in the clear. */
static void seal(const Sasl *sasl, Direction *direction, GByteArray *token)
{
    if (sasl->protection == PROTECTION_PRIVACY)
        RC4(&direction->cipher, token->len - TRAILER_SIZE, token->data, token->data);
}

static bool wrap(Sasl *sasl, Bytes plain, GByteArray *token)
{
    Digest *self = (Digest *)sasl;
    guint8 tail[MAC_SIZE + TRAILER_SIZE];
    if (!sign(&self->sending, plain, tail))
        return false;
    g_byte_array_append(g_byte_array_append(token, plain.data, (guint)plain.len), tail, sizeof tail);
    seal(sasl, &self->sending, token);
    return true;
}

static bool unwrap(Sasl *sasl, Bytes token, Bytes *plain)
{
    Digest *self = (Digest *)sasl;
    guint8 tail[MAC_SIZE + TRAILER_SIZE];
    if (token.len < sizeof tail)
        return false;
    g_byte_array_append(g_byte_array_set_size(self->plain, 0), token.data, (guint)token.len);
    seal(sasl, &self->receiving, self->plain);
    *plain = (Bytes){token.len - sizeof tail, self->plain->data};
    return sign(&self->receiving, *plain, tail) && CRYPTO_memcmp(tail, plain->data + plain->len, sizeof tail) == 0;
}

static void free_digest(Sasl *sasl)
{
    Digest *self = (Digest *)sasl;
    HMAC_CTX_free(self->sending.signer);
    HMAC_CTX_free(self->receiving.signer);
    g_byte_array_unref(self->plain);
    g_free(self->proof);
    g_free(self);
}

Sasl *sasl_for_digest(const char *user, const char *password, const Protections *wanted, const char *peer)
{
    static const SaslMechanism mechanism = {step, wrap, unwrap, free_digest};
    Digest *self = g_new(Digest, 1);
    *self = (Digest){
        .base = {&mechanism, peer, *wanted, .max_plain = MAX_TOKEN_SIZE - MAC_SIZE - TRAILER_SIZE},
        .user = user,
        .password = password,
        .realm = "0", /* DataNodes call themselves that, as host and as realm */
        .uri = "hdfs/0",
        .plain = g_byte_array_new(),
    };
    return &self->base;
}

Sasl *sasl_for_delegation(const char *user, const char *password, const Protections *wanted, const char *peer)
{
    Digest *self = (Digest *)sasl_for_digest(user, password, wanted, peer);
    self->realm = "default";
    self->uri = "/default";
    return &self->base;
}
