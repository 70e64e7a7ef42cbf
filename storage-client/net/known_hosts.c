#include "net/known_hosts.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 64 << 20, SHA1_SIZE = 20, SHA256_SIZE = 32 };

static const char ASKER[] = "host key questions";

typedef struct {
    KnownHostsAsk *ask;
    void *context;
    GThread *thread;
} Asker;

struct KnownHosts {
    const Config *config;
    const SshTarget *target;
    GHashTable *keys;    /* the host's, in base64 */
    GHashTable *revoked; /* maps each such key to the file that says so */
    const char *path;    /* of the first file that has the host */
    GString *types;
};

void known_hosts_ask_with(const Config *config, KnownHostsAsk *ask, void *context)
{
    config_keep(config, ASKER, g_memdup2(&(Asker){ask, context, g_thread_self()}, sizeof(Asker)), g_free);
}

static char *hash_name(const char *name, Bytes salt)
{
    guint8 digest[SHA1_SIZE];
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA1, salt.data, salt.len);
    g_hmac_update(hmac, (const guchar *)name, -1);
    g_hmac_get_digest(hmac, digest, &(gsize){sizeof digest});
    g_autofree char *salt_text = g_base64_encode(salt.data, salt.len);
    g_autofree char *digest_text = g_base64_encode(digest, sizeof digest);
    return g_strdup_printf("|1|%s|%s", salt_text, digest_text);
}

static bool hash_matches(const char *hashed, const char *name)
{
    g_autofree char *text = g_strndup(hashed + 3, strcspn(hashed + 3, "|"));
    gsize length = 0;
    g_autofree guchar *salt = g_base64_decode(text, &length);
    g_autofree char *expected = length == SHA1_SIZE ? hash_name(name, (Bytes){length, salt}) : NULL;
    return text_equal(hashed, expected);
}

static bool names_host(const char *field, const char *name)
{
    if (g_str_has_prefix(field, "|1|"))
        return hash_matches(field, name);
    g_autofree char *lower = g_ascii_strdown(field, -1);
    g_auto(GStrv) patterns = g_strsplit(lower, ",", -1);
    bool named = false;
    for (char **pattern = patterns; *pattern; pattern++) {
        bool negated = **pattern == '!';
        if (!g_pattern_match_simple(*pattern + negated, name))
            continue;
        if (negated)
            return false;
        named = true;
    }
    return named;
}

static void read_line(KnownHosts *known, const char *path, char *line)
{
    const char *fields[4];
    char *rest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = strtok_r(i == 0 ? line : NULL, " \t\r", &rest);
    if (fields[3] && text_equal(fields[0], "@revoked"))
        g_hash_table_insert(known->revoked, g_strdup(fields[3]), (void *)path);
    if (!fields[2] || strchr("#@", fields[0][0]) || !names_host(fields[0], known->target->key_name))
        return;
    g_hash_table_add(known->keys, g_strdup(fields[2]));
    known->path = known->path ? known->path : path;
    g_string_append_printf(known->types, "%s%s,", text_equal(fields[1], "ssh-rsa") ? "rsa-sha2-512,rsa-sha2-256," : "",
                           fields[1]);
}

/* A file that cannot be read vouches for no host. */
static void read_file(KnownHosts *known, const char *path)
{
    g_autoptr(GError) ignored = NULL;
    g_autofree char *text = text_read_file(path, "known_hosts file", MAX_FILE_SIZE, &ignored);
    for (char *rest = text; rest;)
        read_line(known, path, strsep(&rest, "\n"));
}

KnownHosts *known_hosts_load(const Config *config, const SshTarget *target)
{
    KnownHosts *known = g_new(KnownHosts, 1);
    *known = (KnownHosts){
        .config = config,
        .target = target,
        .keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .revoked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .types = g_string_new(NULL),
    };
    for (guint i = 0; i < target->known_hosts->len; i++)
        read_file(known, target->known_hosts->pdata[i]);
    return known;
}

const char *known_hosts_types(const KnownHosts *known)
{
    return known->types->str;
}

void known_hosts_free(KnownHosts *known)
{
    g_hash_table_unref(known->keys);
    g_hash_table_unref(known->revoked);
    g_string_free(known->types, TRUE);
    g_free(known);
}

static char *fingerprint_of(Bytes key)
{
    guint8 digest[SHA256_SIZE];
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, key.data, (gssize)key.len);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    g_autofree char *text = g_base64_encode(digest, sizeof digest);
    return g_strdup_printf("SHA256:%.*s", (int)strcspn(text, "="), text);
}

static bool add_key(const SshTarget *target, const char *type, const char *key, GError **error)
{
    const char *path = target->own_known_hosts;
    guint8 salt[SHA1_SIZE];
    if (getentropy(salt, sizeof salt) != 0)
        return fail_errno(error, "Cannot get random bytes");
    g_autofree char *name =
        target->hashes_names ? hash_name(target->key_name, (Bytes){sizeof salt, salt}) : g_strdup(target->key_name);
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(error, "Cannot add the host key to %s", path);
    char last = '\n';
    bool is_unended = pread(fd, &last, 1, lseek(fd, 0, SEEK_END) - 1) == 1 && last != '\n';
    g_autofree char *line = g_strdup_printf("%s%s %s %s\n", is_unended ? "\n" : "", name, type, key);
    bool added = write(fd, line, strlen(line)) == (ssize_t)strlen(line) ||
                 fail_errno(error, "Cannot add the host key to %s", path);
    close(fd);
    return added;
}

static bool ask_about(const KnownHosts *known, Bytes key, const char *encoded, GError **error)
{
    const SshTarget *target = known->target;
    WireReader reader = {.rest = key};
    g_autofree char *type = bytes_escape(wire_get_bytes(&reader, wire_get_u32(&reader)));
    g_autofree char *fingerprint = fingerprint_of(key);
    const Asker *asker = config_kept(known->config, ASKER);
    g_autofree char *answer = NULL;
    if (asker && asker->thread == g_thread_self() && target->own_known_hosts) {
        g_autofree char *question = g_strdup_printf("The SSH host %s is not known. Its %s key has the fingerprint\n%s\n"
                                                    "Type yes to trust it and add it to %s: ",
                                                    target->key_name, type, fingerprint, target->own_known_hosts);
        answer = asker->ask(asker->context, question);
    }
    if (answer && g_ascii_strcasecmp(g_strstrip(answer), "yes") == 0)
        return add_key(target, type, encoded, error);
    error_set(error, ERROR_DENIED, "The host key of %s, %s, is not in %s.", target->key_name, fingerprint,
              target->known_hosts->len ? (char *)target->known_hosts->pdata[0] : "any known_hosts file");
    if (!answer)
        error_append(error, target->own_known_hosts ? "To check and add it, run hbsh at a terminal."
                                                    : "The SSH configuration lets hbsh add none.");
    return false;
}

bool known_hosts_check(const KnownHosts *known, Bytes key, GError **error)
{
    const char *name = known->target->key_name;
    g_autofree char *encoded = g_base64_encode(key.data, key.len);
    const char *revoker = g_hash_table_lookup(known->revoked, encoded);
    if (revoker)
        return fail(error, ERROR_DENIED, "The host key of %s is revoked in %s.", name, revoker);
    if (g_hash_table_contains(known->keys, encoded))
        return true;
    if (known->path)
        return fail(error, ERROR_DENIED,
                    "The host key of %s differs from the one in %s. Find out why before you replace that entry.", name,
                    known->path);
    return ask_about(known, key, encoded, error);
}
