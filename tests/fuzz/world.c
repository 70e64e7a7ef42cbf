#include "files/hdfs_site.h"
#include "net/sasl.h"
#include "tests/fuzz/fuzz.h"
#include "tests/wrap.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <openssl/rand.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static Bytes peers;
static GArray *far_ends;
static gint64 now = G_TIME_SPAN_HOUR;

/* Nothing here should reach a library that dials. If something does, no address in an input can be called. */
void world_seal(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){G_N_ELEMENTS(rules), rules}) != 0)
        g_error("Cannot give up the network: %s", g_strerror(errno));
    far_ends = g_array_new(FALSE, FALSE, sizeof(int));
}

void world_set_peers(Bytes parts)
{
    peers = parts;
}

void world_hang_up(void)
{
    for (guint i = 0; i < far_ends->len; i++)
        close(g_array_index(far_ends, int, i));
    g_array_set_size(far_ends, 0);
    peers = (Bytes){};
}

const json_t *world_cluster(void)
{
    static json_t *settings;
    if (!settings)
        settings = json_quoted("{'name': 'fuzz', 'user': 'u', 'timeout': 1, 'procedure_timeout': 1}");
    return settings;
}

const char *world_file(Bytes contents)
{
    static int fd;
    static char *path;
    if (!path)
        path = g_strdup_printf("/proc/self/fd/%d", fd = memfd_create("input", MFD_CLOEXEC));
    g_assert(ftruncate(fd, 0) == 0 && pwrite(fd, contents.data, contents.len, 0) == (ssize_t)contents.len);
    return path;
}

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker asks for these names

WRAPS(socket_dial);
Socket *__wrap_socket_dial(const char *role, const Address *address, int timeout_seconds, GError **error)
{
    enum { MAX_PEERS = 16 };
    if (!peers.data || far_ends->len == MAX_PEERS)
        return fail_null(error, ERROR_UNREACHABLE, "The input has no part left for %s.", role);
    Bytes sent = take_part(&peers);
    int ends[2];
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    g_assert(write(ends[1], sent.data, sent.len) >= 0);
    g_array_append_val(far_ends, ends[1]);
    return socket_adopt(ends[0], role, address, timeout_seconds);
}

WRAPS(hdfs_site_find_web);
GArray *__wrap_hdfs_site_find_web(const Site *, const Address *, NameNodePort *, GError **error)
{
    return fail_null(error, ERROR_FAILED, "There is no WebHDFS here.");
}

/* The clock stands still, and leaps whenever the program would wait. */

WRAPS(g_get_monotonic_time);
gint64 __wrap_g_get_monotonic_time(void)
{
    return now;
}

WRAPS(g_usleep);
void __wrap_g_usleep(gulong)
{
    now += G_TIME_SPAN_SECOND;
}

WRAPS(poll);
int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    int ready = __real_poll(fds, count, 0);
    now += ready == 0 && timeout_ms != 0 ? G_TIME_SPAN_SECOND : 0;
    return ready;
}

/* So that a seed can hold the answer to a DIGEST-MD5 login. */
WRAPS(RAND_bytes);
int __wrap_RAND_bytes(unsigned char *buffer, int size)
{
    memset(buffer, 0, (size_t)size);
    return 1;
}

/* Kerberos's tokens are the library's to decode, and their frames are ours. This mechanism ends at the challenge
 * "done", and its wrapping changes nothing. */

typedef struct {
    Sasl base;
    GByteArray *plain;
} Transparent;

static bool step(Sasl *sasl, Bytes challenge, GByteArray *response, GError **)
{
    sasl->is_complete = bytes_compare(challenge, bytes_of_string("done")) == 0;
    append_text(response, "token");
    return true;
}

static bool wrap(Sasl *, Bytes plain, GByteArray *token)
{
    append(token, plain);
    return true;
}

static bool unwrap(Sasl *sasl, Bytes token, Bytes *plain)
{
    *plain = bytes_of_array(append(g_byte_array_set_size(((Transparent *)sasl)->plain, 0), token));
    return true;
}

static void free_transparent(Sasl *sasl)
{
    g_byte_array_unref(((Transparent *)sasl)->plain);
    g_free(sasl);
}

WRAPS(sasl_for_kerberos);
Sasl *__wrap_sasl_for_kerberos(Login *, const char *, const char *, const Protections *wanted, const char *peer)
{
    static const SaslMechanism mechanism = {step, wrap, unwrap, free_transparent};
    Transparent self = {{&mechanism, peer, *wanted, .protection = wanted->levels[0], .max_plain = 100},
                        g_byte_array_new()};
    return g_memdup2(&self, sizeof self);
}

WRAPS(login_principal);
char *__wrap_login_principal(Login *, GError **)
{
    return g_strdup("u@REALM");
}

WRAPS(login_name_server);
char *__wrap_login_name_server(Login *, const char *, const char *, GError **)
{
    return g_strdup("hdfs/host");
}

// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)
