/* libssh2 hands OpenSSL 16 bytes at a time, which makes AES in counter mode ten times as costly as it need be. In this
 * scope, that cipher has OpenSSL work out its key stream ahead, in large pieces. What goes on the wire is the same. */
#pragma once

#include <glib.h>
#include <openssl/types.h>

typedef struct {
    OSSL_LIB_CTX *outer;
} SshCipherScope;

/* Holds for the ciphers that this thread starts until the scope ends. It does nothing where the system has chosen
 * another provider of AES than OpenSSL's usual one, as in FIPS mode. */
SshCipherScope ssh_cipher_enter(void);
void ssh_cipher_leave(SshCipherScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SshCipherScope, ssh_cipher_leave)
