#include "net/known_hosts.h"

#include "base/text.h"

enum { MAX_FILE_SIZE = 64 << 20 };

struct KnownHosts {
    LIBSSH2_SESSION *session;
    const SshTarget *target;
    char *host;         /* as OpenSSH files it */
    char *path;         /* of the user's file */
    GPtrArray *keys;    /* in base64 */
    GPtrArray *revoked; /* likewise */
    GString *types;     /* of the keys, as a libssh2 preference */
};

/* libssh2 matches hashed names for us, but gives up on a whole file at a line that it cannot read. */
static bool line_names_host(const KnownHosts *known, const char *line)
{
    LIBSSH2_KNOWNHOSTS *one = libssh2_knownhost_init(known->session);
    bool named = libssh2_knownhost_readline(one, line, strlen(line), LIBSSH2_KNOWNHOST_FILE_OPENSSH) == 0 &&
                 libssh2_knownhost_check(one, known->host, "?", 1,
                                         LIBSSH2_KNOWNHOST_TYPE_PLAIN | LIBSSH2_KNOWNHOST_KEYENC_BASE64,
                                         NULL) == LIBSSH2_KNOWNHOST_CHECK_MISMATCH;
    libssh2_knownhost_free(one);
    return named;
}

static void read_line(KnownHosts *known, const char *line)
{
    g_auto(GStrv) parts = g_strsplit_set(line, " \t", -1);
    const char *fields[4] = {0};
    size_t count = 0;
    for (char **part = parts; *part && count < G_N_ELEMENTS(fields); part++) {
        if (**part)
            fields[count++] = *part;
    }
    if (count == 4 && text_equal(fields[0], "@revoked"))
        g_ptr_array_add(known->revoked, g_strdup(fields[3]));
    if (count < 3 || strchr("#@", line[0]) || !line_names_host(known, line))
        return;
    g_ptr_array_add(known->keys, g_strdup(fields[2]));
    g_string_append_printf(known->types, "%s%s%s", known->types->len ? "," : "",
                           text_equal(fields[1], "ssh-rsa") ? "rsa-sha2-512,rsa-sha2-256," : "", fields[1]);
}

/* A file that cannot be read vouches for no host. */
static void read_file(KnownHosts *known, const char *path)
{
    g_autoptr(GError) ignored = NULL;
    g_autofree char *text = text_read_file(path, "known_hosts file", MAX_FILE_SIZE, &ignored);
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        read_line(known, g_strstrip(*line));
}

KnownHosts *known_hosts_load(LIBSSH2_SESSION *session, const SshTarget *target)
{
    const Address *address = &target->address;
    g_autofree char *host = g_ascii_strdown(address->host, -1);
    KnownHosts *known = g_new(KnownHosts, 1);
    *known = (KnownHosts){
        .session = session,
        .target = target,
        .host = address->port == 22 ? g_strdup(host) : g_strdup_printf("[%s]:%d", host, address->port),
        .path = text_expand_home(target->known_hosts ? target->known_hosts : "~/.ssh/known_hosts"),
        .keys = g_ptr_array_new_with_free_func(g_free),
        .revoked = g_ptr_array_new_with_free_func(g_free),
        .types = g_string_new(NULL),
    };
    read_file(known, known->path);
    if (!target->known_hosts)
        read_file(known, "/etc/ssh/ssh_known_hosts");
    return known;
}

const char *known_hosts_types(const KnownHosts *known)
{
    return known->types->str;
}

void known_hosts_free(KnownHosts *known)
{
    g_free(known->host);
    g_free(known->path);
    g_ptr_array_unref(known->keys);
    g_ptr_array_unref(known->revoked);
    g_string_free(known->types, TRUE);
    g_free(known);
}

bool known_hosts_check(const KnownHosts *known, GError **error)
{
    size_t length = 0;
    const char *raw = libssh2_session_hostkey(known->session, &length, NULL);
    g_autofree char *key = g_base64_encode((const guchar *)raw, length);
    if (g_ptr_array_find_with_equal_func(known->revoked, key, g_str_equal, NULL))
        return fail(error, ERROR_DENIED, "The host key of %s is revoked in %s.", known->host, known->path);
    if (g_ptr_array_find_with_equal_func(known->keys, key, g_str_equal, NULL))
        return true;
    if (known->keys->len > 0)
        return fail(error, ERROR_DENIED,
                    "The host key of %s differs from the one in %s. Find out why before you replace that entry.",
                    known->host, known->path);
    return fail(error, ERROR_DENIED, "The host key of %s is not in %s. Check and add it with: ssh -p %d %s@%s",
                known->host, known->path, known->target->address.port, known->target->user,
                known->target->address.host);
}
