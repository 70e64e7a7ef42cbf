/* Requests to `hbsh serve`, through libmicrohttpd to the handlers, which find no cluster. */
#include "admin/exchange.h"
#include "tests/fuzz/fuzz.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define TOKEN "0123456789abcdef"
#define HEADERS " HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer " TOKEN "\r\n"

static void drop_line(const char *)
{
}

static void admit(void *admission, struct MHD_Connection *connection, void **,
                  enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        admission_arrive(admission, connection, -1);
    else
        admission_leave(admission, connection);
}

/* It has no thread and no port. */
static struct MHD_Daemon *start_server(GError **error)
{
    static Reception reception;
    ServiceOptions options = {NULL, world_cluster(), world_file(bytes_of_string(TOKEN)), .audit.say = drop_line};
    reception = (Reception){service_new(&options, error), admission_new(1)};
    g_assert_no_error(*error);
    return MHD_start_daemon(MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, exchange_advance, &reception,
                            MHD_OPTION_NOTIFY_COMPLETED, exchange_finish, &reception, MHD_OPTION_NOTIFY_CONNECTION,
                            admit, reception.admission, MHD_OPTION_END);
}

/* Gives all that the server says until it hangs up. */
static GString *converse(struct MHD_Daemon *server, Bytes requests)
{
    int ends[2];
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    g_assert(write(ends[1], requests.data, requests.len) >= 0 && shutdown(ends[1], SHUT_WR) == 0);
    struct sockaddr_in6 client = {AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    g_assert(MHD_add_connection(server, ends[0], (struct sockaddr *)&client, sizeof client) == MHD_YES);
    GString *replies = g_string_new(NULL);
    do {
        MHD_run(server);
        char piece[4096];
        for (ssize_t got; (got = read(ends[1], piece, sizeof piece)) > 0;)
            g_string_append_len(replies, piece, got);
    } while (MHD_get_daemon_info(server, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections > 0);
    close(ends[1]);
    return replies;
}

static bool run_http(Bytes input, GError **error)
{
    static struct MHD_Daemon *server;
    server = server ? server : start_server(error);
    g_autoptr(GString) replies = converse(server, input);
    /* Only the handlers dial, and only a request with the token may reach one. */
    bool has_dialled = strstr(replies->str, "The input has no part left");
    g_assert(!has_dialled || memmem(input.data, input.len, TOKEN, strlen(TOKEN)));
    return has_dialled || fail(error, ERROR_FAILED, "The reply was: %s", replies->str);
}

static GByteArray *request_of(const char *route, const char *quoted)
{
    g_autofree char *body = g_strdelimit(g_strdup(quoted), "'", '"');
    g_autofree char *request = g_strdup_printf("%s" HEADERS "Content-Length: %zu\r\n\r\n%s", route, strlen(body), body);
    return seed_of(request);
}

static void sow_http(Seeds *seeds)
{
    static const char *const requests[][2] = {
        {"GET /v1/tables?pattern=a.%2A&state=ENABLED", ""},
        {"DELETE /v1/snapshots/s?force", ""},
        {"PUT /v1/tables/n:t", "{'schema': {'families': [{'name': 'f', 'attributes': {'A': 'b'}}]}, 'splits': ['a']}"},
        {"POST /v1/tables/t/scan", "{'start': 'a', 'columns': ['f:q'], 'filter': 'PageFilter(1)', 'limit': 5}"},
        {"POST /v1/tables/t/put", "{'row': 'r', 'column': 'f:q', 'value': '\\\\x00', 'attributes': {'a': 'b'}}"},
        {"POST /v1/quotas", "{'user': 'u', 'throttle': {'type': 'READ_SIZE', 'timed_quota': {'time_unit': 'DAYS'}}}"},
        {"PUT /v1/peers/p", "{'cluster_key': 'z:1:/h', 'table_cfs': {'t': ['f']}, 'config': {'a': 'b'}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
        seed_good(seeds, request_of(requests[i][0], requests[i][1]));
    seed_good(seeds, seed_of("POST /v1/flushes" HEADERS "Transfer-Encoding: chunked\r\n\r\n"
                             "d\r\n{\"table\":\"t\"}\r\n0\r\n\r\n"));
    seed_bad(seeds, seed_of("GET /v1/tables HTTP/1.1\r\nHost: h\r\n\r\n"), "refused the token");
    seed_bad(seeds, request_of("PATCH /v1/tables/t", ""), "No operation has the route");
}

const Target serve_targets[] = {
    {"http", run_http, sow_http},
    {},
};
