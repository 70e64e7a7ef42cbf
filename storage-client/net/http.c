/* libcurl moves bytes only while a caller waits here, so a slow reader holds the server back and nothing piles up. */
#include "net/http.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "net/http_line.h"

/* At 300 KiB of headers, libcurl gives up by itself, as if the connection had failed. */
enum { MAX_HEADERS_SIZE = 256 << 10, BUFFER_SIZE = 256 << 10 };

struct Http {
    const Reach *reach;
    char *ca_file;
    const char *ca_setting;
    GAsyncQueue *idle; /* of HttpLine */
    _Atomic bool has_connected;
};

struct HttpCall {
    Http *http;
    HttpLine *line;
    char *server;
    gint64 silence_seconds;
    char problem[CURL_ERROR_SIZE];

    struct curl_slist *request_headers;
    Bytes unsent;
    bool body_has_ended;

    int status; /* 0 until the last of the reply's headers */
    GHashTable *headers;
    size_t headers_size;
    GString *body;    /* what has come, and http_read has not given out */
    GByteArray *sink; /* during http_read, takes the first `wanted` bytes */
    size_t wanted, limit;
    bool has_ended;
    CURLcode outcome;
};

Http *http_new(const Reach *reach)
{
    Http *http = g_new(Http, 1);
    *http = (Http){reach, g_strdup(json_text(reach->settings, "ca_file")), "ca_file",
                   g_async_queue_new_full(http_line_free)};
    return http;
}

void http_free(Http *http)
{
    g_async_queue_unref(http->idle);
    g_free(http->ca_file);
    g_free(http);
}

void http_trust(Http *http, const char *ca_file, const char *setting)
{
    g_free(http->ca_file);
    http->ca_file = g_strdup(ca_file);
    http->ca_setting = setting;
}

bool http_has_connected(const Http *http)
{
    return http->has_connected;
}

void http_call_free(HttpCall *call)
{
    http_line_reset(call->line);
    g_async_queue_push_front(call->http->idle, call->line);
    curl_slist_free_all(call->request_headers);
    g_hash_table_unref(call->headers);
    g_string_free(call->body, TRUE);
    g_free(call->server);
    g_free(call);
}

static size_t take_header(char *data, size_t, size_t size, void *context)
{
    HttpCall *call = context;
    g_autofree char *text = g_strstrip(g_strndup(data, size));
    char *colon = strchr(text, ':');
    long status = 0;
    curl_easy_getinfo(call->line->curl, CURLINFO_RESPONSE_CODE, &status);
    if (colon) {
        g_hash_table_insert(call->headers, g_ascii_strdown(text, colon - text), g_strdup(g_strchug(colon + 1)));
    } else if (!*text && status >= 200) {
        call->status = (int)status;
        call->http->has_connected = true;
    }
    call->headers_size += size;
    return call->headers_size <= MAX_HEADERS_SIZE ? size : 0;
}

static size_t take_body(char *data, size_t, size_t size, void *context)
{
    HttpCall *call = context;
    if (call->wanted == 0 && call->body->len > MAX(call->limit, BUFFER_SIZE))
        return CURL_WRITEFUNC_PAUSE;
    size_t direct = MIN(size, call->wanted);
    if (direct)
        g_byte_array_append(call->sink, (guint8 *)data, (guint)direct);
    call->wanted -= direct;
    g_string_append_len(call->body, data + direct, (gssize)(size - direct));
    return size;
}

static size_t give_body(char *buffer, size_t, size_t room, void *context)
{
    HttpCall *call = context;
    size_t size = MIN(room, call->unsent.len);
    if (size == 0)
        return call->body_has_ended ? 0 : CURL_READFUNC_PAUSE;
    memcpy(buffer, call->unsent.data, size);
    call->unsent = (Bytes){call->unsent.len - size, call->unsent.data + size};
    return size;
}

static bool set_headers(HttpCall *call, const HttpRequest *request, GError **error)
{
    for (const char *const *header = request->headers; header && *header; header++) {
        if (strpbrk(*header, "\r\n"))
            return fail(error, ERROR_USAGE, "The header %.*s for %s holds a line break.", (int)strcspn(*header, ":"),
                        *header, call->server);
        call->request_headers = curl_slist_append(call->request_headers, *header);
    }
    /* These keep libcurl from adding its own. */
    call->request_headers = curl_slist_append(call->request_headers, "Expect:");
    call->request_headers = curl_slist_append(call->request_headers, "Content-Type:");
    curl_easy_setopt(call->line->curl, CURLOPT_HTTPHEADER, call->request_headers);
    return true;
}

static void set_options(HttpCall *call, const HttpRequest *request)
{
    CURL *curl = call->line->curl;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "hbsh/" HBSH_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, call->problem);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)BUFFER_SIZE);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)BUFFER_SIZE);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, call);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, call);
}

static HttpCall *prepare(Http *http, const HttpRequest *request, GError **error)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;
    if (!g_uri_split_network(request->url, G_URI_FLAGS_ENCODED, &scheme, &host, &port, NULL) ||
        !(text_equal(scheme, "http") || text_equal(scheme, "https")))
        return fail_null(error, ERROR_USAGE, "'%.*s' is not an http:// or https:// URL.",
                         (int)strcspn(request->url, "?"), request->url);
    HttpLine *idle = g_async_queue_try_pop(http->idle);
    g_autoptr(HttpCall) call = g_new(HttpCall, 1);
    *call = (HttpCall){
        .http = http,
        .line = idle ? idle : http_line_new(),
        .server = g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, port, "", NULL, NULL),
        .silence_seconds = request->silence_seconds ? request->silence_seconds : config_timeout(http->reach->settings),
        .headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .body = g_string_new(NULL),
    };
    int usual_port = text_equal(scheme, "http") ? 80 : 443;
    Address named = address_of(host, port < 0 ? usual_port : port);
    set_options(call, request);
    return set_headers(call, request, error) && http_line_aim(call->line, http->reach, &named, http->ca_file, error)
               ? g_steal_pointer(&call)
               : NULL;
}

static bool explain(const HttpCall *call, const char *problem, GError **error)
{
    const GError *cause = call->line->tunnelled.problem;
    if (cause && call->outcome == CURLE_COULDNT_CONNECT)
        return fail(error, (ErrorKind)cause->code, "%s", cause->message);
    long sent = 0;
    curl_easy_getinfo(call->line->curl, CURLINFO_REQUEST_SIZE, &sent);
    if (call->outcome == CURLE_PEER_FAILED_VERIFICATION || call->outcome == CURLE_SSL_CACERT_BADFILE)
        return fail(error, ERROR_DENIED, "Cannot trust %s: %s. Set %s to its CA's certificate.", call->server, problem,
                    call->http->ca_setting);
    if (call->outcome == CURLE_WRITE_ERROR)
        return fail(error, ERROR_FAILED, "The headers from %s are above the limit of %d bytes.", call->server,
                    MAX_HEADERS_SIZE);
    if (sent > 0)
        return fail(error, ERROR_LOST, "No answer from %s: %s.", call->server, problem);
    return fail(error, ERROR_UNREACHABLE, "Cannot connect to %s: %s.", call->server, problem);
}

static curl_off_t bytes_moved(const HttpCall *call)
{
    curl_off_t up = 0, down = 0;
    curl_easy_getinfo(call->line->curl, CURLINFO_SIZE_UPLOAD_T, &up);
    curl_easy_getinfo(call->line->curl, CURLINFO_SIZE_DOWNLOAD_T, &down);
    return up + down;
}

static void advance(HttpCall *call)
{
    int count;
    curl_multi_perform(call->line->multi, &count);
    const CURLMsg *message = curl_multi_info_read(call->line->multi, &count);
    if (message) {
        call->has_ended = true;
        /* A server that refuses a body may hang up in the middle of it. */
        bool is_cut = message->data.result == CURLE_SEND_ERROR || message->data.result == CURLE_RECV_ERROR;
        call->outcome = is_cut && call->status >= 400 ? CURLE_OK : message->data.result;
    }
}

/* Lets libcurl work until the condition holds or the call has ended. */
static bool await(HttpCall *call, bool (*is_enough)(const HttpCall *call), GError **error)
{
    gint64 deadline = 0;
    curl_off_t moved = -1;
    if (!is_enough(call))
        curl_easy_pause(call->line->curl, CURLPAUSE_CONT);
    while (!call->has_ended && !is_enough(call)) {
        if (!interrupt_check(error))
            return false;
        if (deadline)
            curl_multi_poll(call->line->multi, NULL, 0, INTERRUPT_POLL_MS, NULL);
        advance(call);
        if (bytes_moved(call) != moved) {
            moved = bytes_moved(call);
            deadline = g_get_monotonic_time() + call->silence_seconds * G_TIME_SPAN_SECOND;
        } else if (!call->has_ended && !is_enough(call) && g_get_monotonic_time() >= deadline) {
            g_autofree char *problem =
                g_strdup_printf("it was silent for %" G_GINT64_FORMAT " s", call->silence_seconds);
            return explain(call, problem, error);
        }
    }
    return is_enough(call) || call->outcome == CURLE_OK ||
           explain(call, *call->problem ? call->problem : curl_easy_strerror(call->outcome), error);
}

static bool has_status(const HttpCall *call)
{
    return call->status != 0;
}

static bool has_all_wanted(const HttpCall *call)
{
    return call->wanted == 0;
}

static bool has_sent(const HttpCall *call)
{
    return call->unsent.len == 0 || has_status(call);
}

static bool is_over_limit(const HttpCall *call)
{
    return call->body->len > call->limit;
}

HttpCall *http_open(Http *http, const HttpRequest *request, GError **error)
{
    g_autoptr(HttpCall) call = prepare(http, request, error);
    if (!call)
        return NULL;
    CURL *curl = call->line->curl;
    if (text_equal(request->method, "HEAD"))
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    if (request->body.len || text_equal(request->method, "PUT") || text_equal(request->method, "POST")) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.len ? (const char *)request->body.data : "");
    }
    curl_multi_add_handle(call->line->multi, curl);
    return await(call, has_status, error) ? g_steal_pointer(&call) : NULL;
}

bool http_read(HttpCall *call, size_t size, GByteArray *out, GError **error)
{
    size_t held = MIN(size, call->body->len);
    g_byte_array_append(out, (guint8 *)call->body->str, (guint)held);
    g_string_erase(call->body, 0, (gssize)held);
    call->sink = out;
    call->wanted = size - held;
    bool read = await(call, has_all_wanted, error);
    call->wanted = 0;
    return read;
}

bool http_load(HttpCall *call, size_t limit, GError **error)
{
    call->limit = limit;
    return await(call, is_over_limit, error) &&
           (!is_over_limit(call) ||
            fail(error, ERROR_FAILED, "A reply from %s is above the limit of %zu bytes.", call->server, limit));
}

HttpCall *http_fetch(Http *http, const HttpRequest *request, size_t limit, GError **error)
{
    g_autoptr(HttpCall) call = http_open(http, request, error);
    return call && http_load(call, limit, error) ? g_steal_pointer(&call) : NULL;
}

HttpCall *http_upload(Http *http, const HttpRequest *request, GError **error)
{
    HttpCall *call = prepare(http, request, error);
    if (!call)
        return NULL;
    curl_easy_setopt(call->line->curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(call->line->curl, CURLOPT_READFUNCTION, give_body);
    curl_easy_setopt(call->line->curl, CURLOPT_READDATA, call);
    curl_multi_add_handle(call->line->multi, call->line->curl);
    return call;
}

bool http_write(HttpCall *call, Bytes bytes, GError **error)
{
    call->unsent = bytes;
    bool sent = await(call, has_sent, error);
    call->unsent = (Bytes){};
    return sent;
}

bool http_finish(HttpCall *call, size_t limit, GError **error)
{
    call->body_has_ended = true;
    return http_load(call, limit, error);
}

int http_status(const HttpCall *call)
{
    return call->status;
}

const char *http_header(const HttpCall *call, const char *name)
{
    return g_hash_table_lookup(call->headers, name);
}

Bytes http_body(const HttpCall *call)
{
    return bytes_of_buffer(call->body);
}

const char *http_server(const HttpCall *call)
{
    return call->server;
}
