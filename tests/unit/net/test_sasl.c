#include "net/sasl.h"
#include "tests/unit/support.h"

#include <sys/socket.h>

static Protections wanting(const char *list, GError **error)
{
    g_autoptr(Site) site = site_load(NULL, error);
    site_set(site, "protection", list);
    Protections wanted = {};
    protections_read(site, "protection", &wanted, error);
    return wanted;
}

Test(sasl, takes_the_first_wanted_level_on_offer_and_no_other)
{
    g_autoptr(GError) error = NULL;
    Sasl sasl = {.peer = "the peer", .wanted = wanting("Integrity, auth-conf,integrity,\n privacy", &error)};
    cr_assert(sasl_choose(&sasl, 7, &error) && sasl.protection == PROTECTION_INTEGRITY);
    cr_assert(sasl_choose(&sasl, 5, &error) && sasl.protection == PROTECTION_PRIVACY);
    cr_assert_not(sasl_choose(&sasl, PROTECTION_AUTHENTICATION, &error));
    assert_error(&error, ERROR_USAGE, "asks for privacy or integrity, but the peer offers authentication");
    sasl.wanted = wanting("", &error);
    cr_assert(sasl_choose(&sasl, 3, &error) && sasl.protection == PROTECTION_INTEGRITY);
    wanting(",", &error);
    assert_error(&error, ERROR_USAGE, "names no level");
}

static void connect_pair(Socket *ends[2])
{
    int descriptors[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, descriptors), 0);
    for (int i = 0; i < 2; i++)
        ends[i] = socket_adopt(descriptors[i], "the peer", &(Address){"here"}, 60);
}

typedef struct {
    Socket *socket;
    Bytes bytes;
} Sender;

static void *send_in_parts(void *data)
{
    const Sender *sender = data;
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GError) error = NULL;
    for (WireReader reader = {.rest = sender->bytes}; reader.rest.len > 0 && !error;) {
        Bytes parts[3];
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            size_t size = (size_t)g_rand_int_range(chance, 0, 1 << g_rand_int_range(chance, 0, 20));
            parts[i] = wire_get_bytes(&reader, MIN(size, reader.rest.len));
        }
        socket_send_parts(sender->socket, parts, G_N_ELEMENTS(parts), &error);
    }
    return NULL;
}

static void assert_carries_any_pieces(Socket *ends[2])
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    g_autoptr(GByteArray) sent = g_byte_array_new();
    while (sent->len < 3 << 20)
        wire_put_u32(sent, g_rand_int(chance));
    GThread *thread = g_thread_new(NULL, send_in_parts, &(Sender){ends[0], bytes_of_array(sent)});
    g_autofree guint8 *received = g_malloc(sent->len);
    g_autoptr(GError) error = NULL;
    for (size_t done = 0, size; done < sent->len; done += size) {
        size = (size_t)g_rand_int_range(chance, 0, 1 << g_rand_int_range(chance, 0, 18));
        size = MIN(size, sent->len - done);
        cr_assert(socket_receive(ends[1], received + done, size, &error), "%s", error->message);
    }
    g_thread_join(thread);
    cr_assert_arr_eq(received, sent->data, sent->len);
    socket_close(ends[0]);
    socket_close(ends[1]);
}

Test(sasl, aes_carries_bytes_however_they_are_cut)
{
    g_autoptr(GError) error = NULL;
    Socket *ends[2];
    connect_pair(ends);
    CipherKey one = {bytes_of_string("sixteen bytes..."), bytes_of_string("0123456789abcde\xFF")};
    CipherKey other = {bytes_of_string("thirty-two bytes, for AES-256..."), one.counter};
    cr_assert_not(sasl_protect_with_aes(ends[0], &one, &(CipherKey){one.key, bytes_of_string("short")}, &error));
    assert_error(&error, ERROR_FAILED, "AES keys");
    cr_assert(sasl_protect_with_aes(ends[0], &other, &one, &error));
    cr_assert(sasl_protect_with_aes(ends[1], &one, &other, &error));
    assert_carries_any_pieces(ends);
}

/* A stand-in for a mechanism, whose token is the bytes and then a mark. */
static bool add_mark(Sasl *sasl, Bytes plain, GByteArray *token)
{
    g_byte_array_append(g_byte_array_append(token, plain.data, (guint)plain.len), (const guint8 *)"!", 1);
    return plain.len <= sasl->max_plain;
}

static bool check_mark(Sasl *, Bytes token, Bytes *plain)
{
    static guint8 kept[1000];
    *plain = (Bytes){token.len - 1, memcpy(kept, token.data, token.len - 1)};
    return token.data[token.len - 1] == '!';
}

static void free_marker(Sasl *sasl)
{
    g_free(sasl);
}

static void protect_with_marks(Socket *socket)
{
    static const SaslMechanism marks = {NULL, add_mark, check_mark, free_marker};
    Sasl sasl = {&marks, .is_complete = true, .protection = PROTECTION_INTEGRITY, .max_plain = 1000};
    sasl_protect(g_memdup2(&sasl, sizeof sasl), socket, NULL, 1000);
}

Test(sasl, wrapping_carries_bytes_however_they_are_cut)
{
    Socket *ends[2];
    connect_pair(ends);
    protect_with_marks(ends[0]);
    protect_with_marks(ends[1]);
    assert_carries_any_pieces(ends);
}

Test(sasl, a_changed_token_is_not_passed_on)
{
    g_autoptr(GError) error = NULL;
    Socket *ends[2];
    connect_pair(ends);
    protect_with_marks(ends[1]);
    cr_assert(socket_send_frame(ends[0], bytes_of_string("changed?"), &error));
    cr_assert_not(socket_receive(ends[1], &(char){}, 1, &error));
    assert_error(&error, ERROR_LOST, "was changed on its way");
    socket_close(ends[0]);
    socket_close(ends[1]);
}
