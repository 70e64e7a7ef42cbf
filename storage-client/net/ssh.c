#include "net/ssh.h"

#include "base/text.h"
#include "net/known_hosts.h"
#include "net/tunnel.h"

enum { MAX_KEY_FILE_SIZE = 1 << 20 };

/* libssh2 is faster with these than with its GCM ciphers. */
static const char CIPHERS[] = "aes128-ctr,aes256-ctr,chacha20-poly1305@openssh.com,aes128-gcm@openssh.com,"
                              "aes256-gcm@openssh.com,aes192-ctr";
static const char HOST_KEYS[] = "ssh-ed25519,ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521,"
                                "rsa-sha2-512,rsa-sha2-256,ssh-rsa";

/* libssh2 1.10 corrupts a list from which it has to drop a name, so it is given only those that it knows. */
static void prefer(LIBSSH2_SESSION *session, int method, const char *names)
{
    const char **supported = NULL;
    int count = libssh2_session_supported_algs(session, method, &supported);
    g_auto(GStrv) wanted = g_strsplit(names, ",", -1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (char **name = wanted; *name; name++) {
        for (int i = 0; i < count; i++) {
            if (text_equal(supported[i], *name))
                g_string_append_printf(list, "%s%s", list->len ? "," : "", g_steal_pointer(&supported[i]));
        }
    }
    if (count > 0)
        libssh2_free(session, (void *)supported);
    if (list->len > 0)
        libssh2_session_method_pref(session, method, list->str);
}

static void explain_rsa(const char *way_out, GError **error)
{
    if (!libssh2_version(0x010b00))
        error_append(
            error, "libssh2 %s knows RSA only with SHA-1, which OpenSSH refuses from 8.8 on: %s, or use libssh2 1.11.",
            libssh2_version(0), way_out);
}

static bool shake_hands(const Config *config, const SshTarget *target, Ssh *ssh, GError **error)
{
    g_autoptr(KnownHosts) known = known_hosts_load(config, target);
    g_autofree char *types = g_strconcat(known_hosts_types(known), HOST_KEYS, NULL);
    prefer(ssh->session, LIBSSH2_METHOD_HOSTKEY, types);
    prefer(ssh->session, LIBSSH2_METHOD_CRYPT_CS, CIPHERS);
    prefer(ssh->session, LIBSSH2_METHOD_CRYPT_SC, CIPHERS);
    int status = ssh_call(ssh, libssh2_session_handshake(ssh->session, socket_descriptor(ssh->socket)));
    if (status == LIBSSH2_ERROR_KEX_FAILURE && !ssh->problem) {
        error_set(error, ERROR_FAILED, "hbsh has no host key type, cipher or MAC in common with %s.",
                  socket_peer(ssh->socket));
        explain_rsa("give the host an ed25519 key", error);
        return false;
    }
    if (status != 0)
        return ssh_fail(ssh, error);
    Bytes key = {};
    int type;
    key.data = (guint8 *)libssh2_session_hostkey(ssh->session, &key.len, &type);
    if (known_hosts_check(known, key, error))
        return true;
    if (type != LIBSSH2_HOSTKEY_TYPE_RSA && text_equal(known_hosts_types(known), "rsa-sha2-512,rsa-sha2-256,ssh-rsa,"))
        explain_rsa("only an RSA key is on file, so add the host's ed25519 key", error);
    return false;
}

typedef struct {
    const SshTarget *target;
    Ssh *ssh;
    LIBSSH2_AGENT *agent;
    GPtrArray *agent_keys; /* those not yet offered */
    bool has_offered_rsa;
} Attempt;

static bool is_rsa(Bytes key)
{
    static const char type[] = "\0\0\0\7ssh-rsa";
    return key.len > 0 && memmem(key.data, key.len, type, sizeof type - 1);
}

static bool offer_agent_key(Attempt *attempt, guint index)
{
    struct libssh2_agent_publickey *key = g_ptr_array_steal_index(attempt->agent_keys, index);
    attempt->has_offered_rsa |= is_rsa((Bytes){key->blob_len, key->blob});
    return ssh_call(attempt->ssh, libssh2_agent_userauth(attempt->agent, attempt->target->user, key)) == 0;
}

/* Bytes in which the public key stands. OpenSSH's own format has it in the clear, even under a passphrase. */
static GByteArray *read_public_key(const char *path, bool *is_old_rsa)
{
    g_autoptr(GError) ignored = NULL;
    g_autofree char *text = text_read_file(path, "key file", MAX_KEY_FILE_SIZE, &ignored);
    *is_old_rsa |= text && strstr(text, "BEGIN RSA PRIVATE KEY");
    const char *header = "BEGIN OPENSSH PRIVATE KEY";
    const char *start = text ? strstr(text, header) : NULL;
    start = start ? start + strlen(header) : NULL;
    if (text && !start && !strstr(text, "-----BEGIN"))
        start = strchr(text, ' ');
    gsize length = 0;
    guchar *bytes = start ? g_base64_decode(start, &length) : NULL;
    return bytes ? g_byte_array_new_take(bytes, length) : NULL;
}

/* The agent goes first, since it may hold a key whose file has a passphrase. */
static bool offer_file(Attempt *attempt, const char *path)
{
    g_autofree char *public_path = g_strconcat(path, ".pub", NULL);
    g_autoptr(GByteArray) public = read_public_key(path, &attempt->has_offered_rsa);
    public = public ? public : read_public_key(public_path, &attempt->has_offered_rsa);
    for (guint i = 0; public && i < attempt->agent_keys->len; i++) {
        const struct libssh2_agent_publickey *key = attempt->agent_keys->pdata[i];
        if (memmem(public->data, public->len, key->blob, key->blob_len))
            return offer_agent_key(attempt, i);
    }
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    attempt->has_offered_rsa |= public && is_rsa(bytes_of_array(public));
    Ssh *ssh = attempt->ssh;
    const char *user = attempt->target->user;
    return ssh_call(ssh, libssh2_userauth_publickey_fromfile_ex(ssh->session, user, (unsigned)strlen(user), NULL, path,
                                                                "")) == 0;
}

static void list_agent_keys(Attempt *attempt)
{
    libssh2_agent_set_identity_path(attempt->agent, attempt->target->agent);
    if (libssh2_agent_connect(attempt->agent) != 0 || libssh2_agent_list_identities(attempt->agent) != 0)
        return;
    for (struct libssh2_agent_publickey *key = NULL; libssh2_agent_get_identity(attempt->agent, &key, key) == 0;)
        g_ptr_array_add(attempt->agent_keys, key);
}

static bool refuse_login(const Attempt *attempt, GError **error)
{
    const SshTarget *target = attempt->target;
    g_autoptr(GString) places = g_string_new("the agent");
    for (guint i = 0; i < target->identity_files->len; i++) {
        if (g_file_test(target->identity_files->pdata[i], G_FILE_TEST_EXISTS))
            g_string_append_printf(places, " or %s", (char *)target->identity_files->pdata[i]);
    }
    error_set(error, ERROR_DENIED, "No key in %s%s lets %s log in to %s. A key with a passphrase needs ssh-add.",
              places->str, strchr(places->str, '/') ? "" : " or ~/.ssh", target->user,
              socket_peer(attempt->ssh->socket));
    if (attempt->has_offered_rsa)
        explain_rsa("use an ed25519 key", error);
    return false;
}

static bool log_in(const SshTarget *target, Ssh *ssh, GError **error)
{
    g_autoptr(GPtrArray) agent_keys = g_ptr_array_new();
    Attempt attempt = {target, ssh, target->agent ? libssh2_agent_init(ssh->session) : NULL, agent_keys};
    if (attempt.agent)
        list_agent_keys(&attempt);
    bool accepted = false;
    for (guint i = 0; !accepted && !ssh->problem && i < target->identity_files->len; i++)
        accepted = offer_file(&attempt, target->identity_files->pdata[i]);
    while (!accepted && !ssh->problem && !target->identities_only && agent_keys->len > 0)
        accepted = offer_agent_key(&attempt, 0);
    g_clear_pointer(&attempt.agent, libssh2_agent_free);
    return accepted || (ssh->problem ? ssh_fail(ssh, error) : refuse_login(&attempt, error));
}

static Socket *dial(const Config *config, const char *role, const SshTarget *target, GError **error)
{
    if (target->jump)
        return tunnel_dial(tunnel_find(config, target->jump), role, &target->address, target->timeout_seconds, error);
    return socket_dial(role, &target->address, target->timeout_seconds, error);
}

Ssh *ssh_connect(const Config *config, const char *role, const char *route, GError **error)
{
    const SshTarget *target = ssh_target_find(config, route, error);
    Socket *socket = target ? dial(config, role, target, error) : NULL;
    g_autoptr(Ssh) ssh = socket ? ssh_new(socket, target->timeout_seconds) : NULL;
    return ssh && shake_hands(config, target, ssh, error) && log_in(target, ssh, error) ? g_steal_pointer(&ssh) : NULL;
}
