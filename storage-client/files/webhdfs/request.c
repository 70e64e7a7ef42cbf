/* Requests to a NameNode, and to the DataNode that it names. A redirect can hold a delegation token, so no error
 * shows one. */
#include "base/text.h"
#include "files/webhdfs/webhdfs.h"

enum { MAX_REPLY_SIZE = 256 << 20, MAX_REFUSAL_SIZE = 1 << 20, DATANODE_ATTEMPTS = 4 };
enum { REDIRECT = 307, UNAUTHORIZED = 401, BAD_GATEWAY = 502, UNAVAILABLE = 503, GATEWAY_TIMEOUT = 504 };

/* A request on its way. */
typedef struct {
    WebStore *store;
    WebRequest *request;
    bool may_redirect;
    const char *avoided; /* DataNodes, with commas between, or NULL */
    const Address *namenode;
    HttpCall *call;
} Asking;

static void add_parameter(GString *url, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(url, "&%s=", name);
    g_string_append_uri_escaped(url, value, NULL, FALSE);
}

static char *build_url(const Asking *asking, bool names_user)
{
    const char *user = asking->store->user ? asking->store->user : login_user(asking->store->base.reach->login);
    const WebRequest *request = asking->request;
    g_autofree char *start = g_uri_join(G_URI_FLAGS_ENCODED, asking->store->has_tls ? "https" : "http", NULL,
                                        asking->namenode->host, asking->namenode->port, "/webhdfs/v1", NULL, NULL);
    GString *url = g_string_new(start);
    g_string_append_uri_escaped(url, request->path, "/", FALSE);
    g_string_append_printf(url, "?op=%s", request->operation);
    for (size_t i = 0; i < G_N_ELEMENTS(request->parameters); i++)
        add_parameter(url, request->parameters[i].name, request->parameters[i].value);
    add_parameter(url, "excludedatanodes", asking->avoided);
    add_parameter(url, "user.name", names_user ? user : NULL);
    return g_string_free(url, FALSE);
}

/* Leaves the header NULL under simple authentication. */
static bool authorize(const Asking *asking, char **header, GError **error)
{
    Login *login = asking->store->base.reach->login;
    if (asking->store->user || !login_uses_kerberos(login, LOGIN_HADOOP))
        return true;
    g_autofree char *value = login_negotiate(login, asking->namenode->host, error);
    *header = value ? g_strconcat("Authorization: ", value, NULL) : NULL;
    return value != NULL;
}

static bool explain_status(const WebStore *store, const HttpCall *call, GError **error)
{
    int status = http_status(call);
    if (status == UNAUTHORIZED && !store->user)
        return fail(error, ERROR_DENIED,
                    "%s does not accept the Kerberos ticket. Is that the host's name in its keytab?",
                    http_server(call));
    if (status == UNAUTHORIZED)
        return fail(error, ERROR_DENIED, "%s asks for Kerberos. Leave the user out of the location.",
                    http_server(call));
    ErrorKind kind = status == UNAVAILABLE ? ERROR_MOVED : ERROR_FAILED;
    return fail(error, status == BAD_GATEWAY || status == GATEWAY_TIMEOUT ? ERROR_LOST : kind,
                "%s answered with HTTP status %d, and not as WebHDFS does.", http_server(call), status);
}

static json_t *parse_body(const HttpCall *call)
{
    Bytes body = http_body(call);
    return body.len ? json_loadb((const char *)body.data, body.len, 0, NULL) : json_object();
}

/* The status says little: a standby NameNode, a full quota and a denied permission are all 403. */
bool webhdfs_check_reply(const WebStore *store, HttpCall *call, GError **error)
{
    if (http_status(call) / 100 == 2)
        return true;
    if (!http_load(call, MAX_REFUSAL_SIZE, error))
        return false;
    json_auto_t *body = parse_body(call);
    const json_t *exception = json_object_get(body, "RemoteException");
    if (!json_text(exception, "exception"))
        return explain_status(store, call, error);
    namenodes_set_exception(store->base.reach, json_text(exception, "exception"), json_text(exception, "message"),
                            error);
    return false;
}

json_t *webhdfs_load(HttpCall *call, GError **error)
{
    if (!http_load(call, MAX_REPLY_SIZE, error))
        return NULL;
    json_auto_t *reply = parse_body(call);
    return json_is_object(reply)
               ? json_incref(reply)
               : fail_null(error, ERROR_FAILED, "%s does not answer as WebHDFS does.", http_server(call));
}

static HttpCall *send_to_namenode(const Asking *asking, GError **error)
{
    g_autofree char *authorization = NULL;
    if (!authorize(asking, &authorization, error))
        return NULL;
    g_autofree char *url = build_url(asking, !authorization);
    HttpRequest request = {asking->request->method, url, (const char *[]){authorization, NULL}};
    return http_open(asking->store->http, &request, error);
}

static bool asks_for_kerberos(const HttpCall *call)
{
    const char *challenge = call && http_status(call) == UNAUTHORIZED ? http_header(call, "www-authenticate") : NULL;
    return challenge && g_str_has_prefix(challenge, "Negotiate");
}

/* Only the body of a file is left to be read, so that any other reply which is cut short is asked for again. */
static bool ask_namenode(void *context, guint index, GError **error)
{
    Asking *asking = context;
    WebStore *store = asking->store;
    g_clear_pointer(&asking->call, http_call_free);
    asking->namenode = namenodes_address(&store->namenodes, index);
    Login *login = store->base.reach->login;
    bool was_simple = !login_uses_kerberos(login, LOGIN_HADOOP);
    asking->call = send_to_namenode(asking, error);
    if (was_simple && !store->user && asks_for_kerberos(asking->call)) {
        login_insist_on_kerberos(login, LOGIN_HADOOP);
        http_call_free(asking->call);
        asking->call = send_to_namenode(asking, error);
    }
    HttpCall *call = asking->call;
    bool redirects = call && asking->may_redirect && http_status(call) == REDIRECT;
    bool answered = call && (redirects || webhdfs_check_reply(store, call, error)) &&
                    ((asking->may_redirect && !redirects) || http_load(call, MAX_REPLY_SIZE, error));
    asking->request->in_doubt |= error_is(*error, ERROR_LOST);
    return answered;
}

static HttpCall *ask(Asking *asking, GError **error)
{
    WebStore *store = asking->store;
    if (!namenodes_try(&store->namenodes, store->base.timeout_seconds, ask_namenode, asking, error))
        g_clear_pointer(&asking->call, http_call_free);
    return g_steal_pointer(&asking->call);
}

json_t *webhdfs_call(WebStore *store, WebRequest *request, GError **error)
{
    g_autoptr(HttpCall) call = ask(&(Asking){store, request}, error);
    return call ? webhdfs_load(call, error) : NULL;
}

bool webhdfs_do(WebStore *store, WebRequest *request, GError **error)
{
    json_auto_t *reply = webhdfs_call(store, request, error);
    return reply != NULL;
}

static bool read_redirect(const WebStore *store, const HttpCall *redirect, Address *node, GError **error)
{
    const char *url = http_header(redirect, "location");
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;
    if (!url || !g_uri_split_network(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, &scheme, &host, &port, NULL))
        return fail(error, ERROR_FAILED, "%s gave a redirect with no usable address.", http_server(redirect));
    if (store->has_tls && !text_equal(scheme, "https"))
        return fail(error, ERROR_FAILED, "%s redirects to %s without TLS, so hbsh does not follow.",
                    http_server(redirect), host);
    *node = address_of(host, port);
    return true;
}

/* HttpFS redirects to itself, and wants the ticket again. A DataNode gets none. */
static HttpCall *follow(const Asking *asking, const char *url, const Address *node, const WebBody *body, GError **error)
{
    g_autofree char *authorization = NULL;
    bool is_same = g_ascii_strcasecmp(node->host, asking->namenode->host) == 0 && node->port == asking->namenode->port;
    if (is_same && !authorize(asking, &authorization, error))
        return NULL;
    const char *headers[] = {"Content-Type: application/octet-stream", authorization, NULL};
    HttpRequest request = {asking->request->method, url, body ? headers : headers + 1};
    if (body && body->goes_on) {
        g_autoptr(HttpCall) call = http_upload(asking->store->http, &request, error);
        return call && http_write(call, body->bytes, error) ? g_steal_pointer(&call) : NULL;
    }
    request.body = body ? body->bytes : (Bytes){};
    g_autoptr(HttpCall) call = http_open(asking->store->http, &request, error);
    return call && webhdfs_check_reply(asking->store, call, error) ? g_steal_pointer(&call) : NULL;
}

/* A NameNode names a dead DataNode for ten minutes. It picks among equals by chance, and knows one that it is asked
 * to avoid only by its address. */
HttpCall *webhdfs_transfer(WebStore *store, WebRequest *request, const WebBody *body, GError **error)
{
    g_autoptr(GString) avoided = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;
    for (int attempt = 0; attempt < DATANODE_ATTEMPTS; attempt++) {
        Asking asking = {store, request, true, avoided->len ? avoided->str + 1 : NULL};
        g_autoptr(HttpCall) first = ask(&asking, error);
        if (!first && cause && error_forgive(error, ERROR_FAILED))
            break; /* no other is left */
        if (first && body && http_status(first) != REDIRECT)
            return fail_null(error, ERROR_FAILED, "%s did not say where to send %s.", http_server(first),
                             request->path);
        if (!first || http_status(first) != REDIRECT)
            return g_steal_pointer(&first);
        Address node;
        if (!read_redirect(store, first, &node, error))
            return NULL;
        HttpCall *call = follow(&asking, http_header(first, "location"), &node, body, error);
        if (!error_is(*error, ERROR_UNREACHABLE) && (body || !error_is(*error, ERROR_LOST)))
            return call;
        if (g_hostname_is_ip_address(node.host))
            g_string_append_printf(avoided, ",%s", node.host);
        g_clear_error(&cause);
        cause = g_steal_pointer(error);
    }
    return fail_null(error, (ErrorKind)cause->code,
                     "WebHDFS sends %s to a DataNode that does not answer. %s If that address works only inside the "
                     "cluster, set hosts or ssh in hbsh.conf, or go through HttpFS.",
                     request->path, cause->message);
}
