#include "base/bytes.h"
#include "net/ssh_cipher.h"
#include "tests/unit/support.h"

#include <openssl/evp.h>
#include <openssl/provider.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

/* As libssh2 does it. */
static EVP_CIPHER_CTX *start(const guint8 *secrets, bool encrypts, const char *provider)
{
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    cr_assert(EVP_CipherInit(cipher, EVP_aes_128_ctr(), secrets, secrets + 16, encrypts));
    cr_assert_str_eq(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(EVP_CIPHER_CTX_get0_cipher(cipher))), provider);
    return cipher;
}

static EVP_CIPHER_CTX *start_in_scope(const guint8 *secrets, bool encrypts)
{
    g_auto(SshCipherScope) scope = ssh_cipher_enter();
    return start(secrets, encrypts, "hbsh");
}

Test(ssh_cipher, pieces_of_any_size_come_out_as_from_openssl_alone)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        guint8 secrets[32];
        for (size_t j = 0; j < sizeof secrets; j++)
            secrets[j] = i % 3 == 0 && j > 16 && j < 31 ? 0xFF : (guint8)g_rand_int(chance); /* the counter carries */
        g_autoptr(EVP_CIPHER_CTX) ours = start_in_scope(secrets, i % 2);
        g_autoptr(EVP_CIPHER_CTX) theirs = start(secrets, i % 2, "default");
        g_autoptr(GString) text = random_bytes(chance, 30000);
        guint8 *bytes = (guint8 *)text->str;
        g_autofree guint8 *wanted = g_malloc(text->len + 1);
        cr_assert_eq(EVP_Cipher(theirs, wanted, bytes, (unsigned)text->len), (int)text->len);
        for (size_t done = 0, step; done < text->len; done += step) {
            step = i % 5 ? (size_t)g_rand_int_range(chance, 1, 1 << i % 14 | 2) : 16;
            step = MIN(step, text->len - done);
            cr_assert_eq(EVP_Cipher(ours, bytes + done, bytes + done, (unsigned)step), (int)step);
        }
        cr_assert_eq(bytes_compare(bytes_of_buffer(text), (Bytes){text->len, wanted}), 0);
    }
}
