/* The client's side of SASL, and the protection that it then gives a connection. How the tokens of the handshake travel
 * is up to each protocol. */
#pragma once

#include "net/login.h"
#include "net/socket.h"

/* These are the bits of RFC 4752. */
typedef enum {
    PROTECTION_UNSET,
    PROTECTION_AUTHENTICATION = 1,
    PROTECTION_INTEGRITY = 2,
    PROTECTION_PRIVACY = 4
} Protection;

typedef struct {
    const char *key;      /* the setting that they come from */
    Protection levels[3]; /* in the order of preference, then zeros */
} Protections;

/* Reads a setting such as hadoop.rpc.protection. Without it, every level will do, and the strongest is preferred. */
bool protections_read(const Site *site, const char *key, Protections *wanted, GError **error);
/* The level with this name, in Hadoop's or SASL's spelling, or 0. */
Protection protection_named(const char *name);
const char *protection_sasl_name(Protection level);

typedef struct Sasl Sasl;

typedef struct {
    /* Replaces the response with the one to this challenge. */
    bool (*step)(Sasl *sasl, Bytes challenge, GByteArray *response, GError **error);
    /* Fills an empty array with the token for at most max_plain bytes. */
    bool (*wrap)(Sasl *sasl, Bytes plain, GByteArray *token);
    /* The result lasts until the next call. */
    bool (*unwrap)(Sasl *sasl, Bytes token, Bytes *plain);
    void (*free)(Sasl *sasl);
} SaslMechanism;

struct Sasl {
    const SaslMechanism *mechanism;
    const char *peer;
    Protections wanted;
    bool is_complete;
    Protection protection;
    size_t max_plain;
};

/* Kerberos. The first step takes an empty challenge. The arguments must outlive the handshake. */
Sasl *sasl_for_kerberos(Login *login, const char *server, const char *realm, const Protections *wanted,
                        const char *peer);
/* DIGEST-MD5, as DataNodes speak it. The first step takes the server's challenge. */
Sasl *sasl_for_digest(const char *user, const char *password, const Protections *wanted, const char *peer);
/* The same, as NameNodes speak it to the holder of a delegation token. */
Sasl *sasl_for_delegation(const char *user, const char *password, const Protections *wanted, const char *peer);
void sasl_free(Sasl *sasl);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sasl, sasl_free)

bool sasl_step(Sasl *sasl, Bytes challenge, GByteArray *response, GError **error);
/* For mechanisms: settles on the first wanted level among the bits offered. */
bool sasl_choose(Sasl *sasl, unsigned offered, GError **error);
/* Sets the error for a server that has refused a Kerberos ticket for that principal. */
void sasl_explain_refusal(const Socket *socket, const char *server, const char *reason, GError **error);

/* How wrapped tokens travel, where that is not behind a 4-byte length. */
typedef struct {
    void (*put)(GByteArray *out, Bytes token);
    GByteArray *(*receive)(Socket *socket, size_t limit, GError **error);
} SaslFraming;

/* Takes a complete handshake, and from now on gives all that crosses the socket its protection. Java's servers wrap a
 * whole reply at once, so the limit is that of a reply. The framing may be NULL. */
void sasl_protect(Sasl *sasl, Socket *socket, const SaslFraming *framing, size_t limit);

typedef struct {
    Bytes key, counter;
} CipherKey;

/* Encrypts all that crosses the socket with AES in counter mode, which DataNodes offer in place of wrapping. */
bool sasl_protect_with_aes(Socket *socket, const CipherKey *sending, const CipherKey *receiving, GError **error);
