#include "net/ssh.h"

#include "base/text.h"
#include "net/known_hosts.h"

#include <sys/socket.h>

/* libssh2 is faster with these than with its GCM ciphers. */
static const char CIPHERS[] = "aes128-ctr,aes256-ctr,chacha20-poly1305@openssh.com,aes128-gcm@openssh.com,"
                              "aes256-gcm@openssh.com,aes192-ctr";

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
                g_string_append_printf(list, "%s%s", list->len ? "," : "", *name);
        }
    }
    if (count > 0)
        libssh2_free(session, (void *)supported);
    if (list->len > 0)
        libssh2_session_method_pref(session, method, list->str);
}

bool ssh_fail(Ssh *ssh, GError **error)
{
    char *message;
    libssh2_session_last_error(ssh->session, &message, NULL, 0);
    shutdown(socket_descriptor(ssh->socket), SHUT_RDWR);
    return fail(error, ERROR_LOST, "Lost the connection to %s: %s.", socket_peer(ssh->socket), message);
}

static bool try_agent(Ssh *ssh, const char *user)
{
    LIBSSH2_AGENT *agent = libssh2_agent_init(ssh->session);
    if (!agent)
        return false;
    bool accepted = false;
    if (libssh2_agent_connect(agent) == 0 && libssh2_agent_list_identities(agent) == 0) {
        struct libssh2_agent_publickey *key = NULL;
        while (!accepted && libssh2_agent_get_identity(agent, &key, key) == 0)
            accepted = libssh2_agent_userauth(agent, user, key) == 0;
    }
    libssh2_agent_free(agent);
    return accepted;
}

static bool try_key_file(Ssh *ssh, const char *user, const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) &&
           libssh2_userauth_publickey_fromfile(ssh->session, user, NULL, path, "") == 0;
}

static bool try_default_keys(Ssh *ssh, const char *user)
{
    static const char *const names[] = {"id_ed25519", "id_ecdsa", "id_rsa"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(g_get_home_dir(), ".ssh", names[i], NULL);
        if (try_key_file(ssh, user, path))
            return true;
    }
    return false;
}

static bool authenticate(Ssh *ssh, const SshTarget *target, GError **error)
{
    const char *file = target->identity_file;
    if (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_USAGE, "The identity file %s does not exist.", file);
    if ((file && try_key_file(ssh, target->user, file)) || try_agent(ssh, target->user) ||
        (!file && try_default_keys(ssh, target->user)))
        return true;
    int cause = libssh2_session_last_errno(ssh->session);
    if (cause == LIBSSH2_ERROR_TIMEOUT || cause == LIBSSH2_ERROR_SOCKET_RECV || cause == LIBSSH2_ERROR_SOCKET_SEND)
        return ssh_fail(ssh, error);
    error_set(error, ERROR_DENIED,
              "No key in the agent or %s lets %s log in to %s. A key with a passphrase needs ssh-add.",
              file ? file : "~/.ssh", target->user, socket_peer(ssh->socket));
    if (!libssh2_version(0x010b00))
        error_append(error, "This libssh2 cannot use RSA keys with OpenSSH 8.8 or later: use an ed25519 key.");
    return false;
}

static void *start_library(G_GNUC_UNUSED void *unused)
{
    libssh2_init(0);
    return NULL;
}

Ssh *ssh_connect(const SshTarget *target, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_library, NULL);

    Socket *socket = socket_dial("the SSH server", &target->address, target->timeout_seconds, error);
    if (!socket)
        return NULL;
    g_autoptr(Ssh) ssh = g_new(Ssh, 1);
    *ssh = (Ssh){socket, libssh2_session_init()};
    libssh2_session_set_timeout(ssh->session, target->timeout_seconds * 1000L);
    prefer(ssh->session, LIBSSH2_METHOD_CRYPT_CS, CIPHERS);
    prefer(ssh->session, LIBSSH2_METHOD_CRYPT_SC, CIPHERS);

    g_autoptr(KnownHosts) known = known_hosts_load(ssh->session, target);
    prefer(ssh->session, LIBSSH2_METHOD_HOSTKEY, known_hosts_types(known));
    if (libssh2_session_handshake(ssh->session, socket_descriptor(socket)) != 0) {
        ssh_fail(ssh, error);
        return NULL;
    }
    return known_hosts_check(known, error) && authenticate(ssh, target, error) ? g_steal_pointer(&ssh) : NULL;
}

void ssh_close(Ssh *ssh)
{
    libssh2_session_disconnect(ssh->session, "done");
    /* Freeing a session would otherwise wait for the server to confirm each channel's end. */
    shutdown(socket_descriptor(ssh->socket), SHUT_RDWR);
    libssh2_session_free(ssh->session);
    socket_close(ssh->socket);
    g_free(ssh);
}
