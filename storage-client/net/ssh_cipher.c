/* An OpenSSL provider with one cipher, in a library context of its own. See provider-cipher(7). */
#include "net/ssh_cipher.h"

#include "base/text.h"

#include <openssl/core_dispatch.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#define CIPHER "AES-128-CTR"
#define PROVIDER "hbsh"

enum { BLOCK_SIZE = 16, AHEAD = 4096 };

typedef void (*Function)(void);

typedef struct {
    EVP_CIPHER_CTX *real;
    guint8 stream[AHEAD];
    size_t used; /* of the stream */
} Counter;

static void free_counter(void *context)
{
    EVP_CIPHER_CTX_free(((Counter *)context)->real);
    OPENSSL_clear_free(context, sizeof(Counter));
}

static void *new_counter(void *real_cipher)
{
    Counter *self = OPENSSL_zalloc(sizeof *self);
    if (self && (!(self->real = EVP_CIPHER_CTX_new()) || !EVP_EncryptInit(self->real, real_cipher, NULL, NULL)))
        g_clear_pointer(&self, free_counter);
    return self;
}

static int set_key(void *context, const guint8 *key, size_t, const guint8 *counter, size_t, const OSSL_PARAM *)
{
    Counter *self = context;
    self->used = AHEAD;
    return EVP_EncryptInit_ex2(self->real, NULL, key, counter, NULL);
}

static void mix(guint8 *out, const guint8 *in, const guint8 *stream, size_t size)
{
    typedef guint8 Block [[gnu::vector_size(BLOCK_SIZE), gnu::aligned(1), gnu::may_alias]];
    size_t at = 0;
    for (; at + BLOCK_SIZE <= size; at += BLOCK_SIZE)
        *(Block *)(out + at) = *(const Block *)(in + at) ^ *(const Block *)(stream + at);
    for (; at < size; at++)
        out[at] = in[at] ^ stream[at];
}

static int apply(void *context, guint8 *out, size_t *written, size_t room, const guint8 *in, size_t size)
{
    static const guint8 zeros[AHEAD];
    Counter *self = context;
    if (size > room)
        return 0;
    for (size_t done = 0, step; done < size; done += step) {
        if (self->used == AHEAD && !EVP_EncryptUpdate(self->real, self->stream, &(int){}, zeros, AHEAD))
            return 0;
        size_t start = self->used % AHEAD;
        step = MIN(size - done, AHEAD - start);
        mix(out + done, in + done, self->stream + start, step);
        self->used = start + step;
    }
    *written = size;
    return 1;
}

static int finish(void *, guint8 *, size_t *written, size_t)
{
    *written = 0;
    return 1;
}

static int describe(OSSL_PARAM *wanted)
{
    static const struct {
        const char *name;
        size_t value;
    } facts[] = {{"blocksize", 1}, {"keylen", BLOCK_SIZE}, {"ivlen", BLOCK_SIZE}, {"mode", EVP_CIPH_CTR_MODE}};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        OSSL_PARAM *param = OSSL_PARAM_locate(wanted, facts[i].name);
        if (param && !OSSL_PARAM_set_size_t(param, facts[i].value))
            return 0;
    }
    return 1;
}

static int describe_counter(void *, OSSL_PARAM *wanted)
{
    return describe(wanted);
}

static const OSSL_ALGORITHM *list_algorithms(void *, int operation, int *no_cache)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_CIPHER_NEWCTX, (Function)new_counter},
        {OSSL_FUNC_CIPHER_FREECTX, (Function)free_counter},
        {OSSL_FUNC_CIPHER_ENCRYPT_INIT, (Function)set_key},
        {OSSL_FUNC_CIPHER_DECRYPT_INIT, (Function)set_key},
        {OSSL_FUNC_CIPHER_CIPHER, (Function)apply},
        {OSSL_FUNC_CIPHER_UPDATE, (Function)apply},
        {OSSL_FUNC_CIPHER_FINAL, (Function)finish},
        {OSSL_FUNC_CIPHER_GET_PARAMS, (Function)describe},
        {OSSL_FUNC_CIPHER_GET_CTX_PARAMS, (Function)describe_counter},
        {},
    };
    static const OSSL_ALGORITHM ciphers[] = {{CIPHER, "provider=" PROVIDER, functions}, {}};
    *no_cache = 0;
    return operation == OSSL_OP_CIPHER ? ciphers : NULL;
}

static void tear_down(void *real_cipher)
{
    EVP_CIPHER_free(real_cipher);
}

static int start_provider(const OSSL_CORE_HANDLE *, const OSSL_DISPATCH *, const OSSL_DISPATCH **out, void **context)
{
    static const OSSL_DISPATCH functions[] = {
        {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (Function)list_algorithms},
        {OSSL_FUNC_PROVIDER_TEARDOWN, (Function)tear_down},
        {},
    };
    *out = functions;
    *context = EVP_CIPHER_fetch(NULL, CIPHER, NULL);
    return *context && text_equal(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(*context)), "default");
}

static void *make_library(void *)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
    if (library && OSSL_PROVIDER_add_builtin(library, PROVIDER, start_provider) &&
        OSSL_PROVIDER_load(library, PROVIDER) && OSSL_PROVIDER_load(library, "default") &&
        EVP_set_default_properties(library, "?provider=" PROVIDER))
        return library;
    OSSL_LIB_CTX_free(library);
    return NULL;
}

SshCipherScope ssh_cipher_enter(void)
{
    static GOnce once = G_ONCE_INIT;
    return (SshCipherScope){OSSL_LIB_CTX_set0_default(g_once(&once, make_library, NULL))};
}

void ssh_cipher_leave(SshCipherScope *scope)
{
    OSSL_LIB_CTX_set0_default(scope->outer);
}
