#include "shell/serve.h"

#include "admin/http_server.h"
#include "base/interrupt.h"

enum { DEFAULT_PORT = 16080 };

static json_t *serve(Session *session, const json_t *args, GError **error)
{
    HttpServerOptions options = {
        .config = session->config,
        .cluster = cluster_settings(session_cluster(session)),
        .token_file = json_text(args, "token_file"),
        .certificate_file = json_text(args, "tls_cert"),
        .key_file = json_text(args, "tls_key"),
    };
    if (!options.token_file)
        return fail_null(
            error, ERROR_USAGE,
            "serve needs --token-file, even on loopback. Make one with: (umask 077; openssl rand -hex 32 >FILE)");
    if (json_text(options.cluster, "rest"))
        return fail_null(error, ERROR_USAGE,
                         "serve talks to HBase itself, so its cluster needs site files and no rest setting.");
    if (session->plan)
        return fail_null(error, ERROR_USAGE, "serve has no dry run: it carries out what its clients ask.");
    if (!address_parse(json_text(args, "listen") ? json_text(args, "listen") : "127.0.0.1", DEFAULT_PORT,
                       &options.listen, error))
        return NULL;
    g_autoptr(HttpServer) server = http_server_start(&options, error);
    if (!server)
        return NULL;
    g_autofree char *url = g_uri_join(0, options.key_file ? "https" : "http", NULL, options.listen.host,
                                      http_server_port(server), "", NULL, NULL);
    session_notice(session, "Serving cluster %s at %s", json_text(options.cluster, "name"), url);
    while (interrupt_sleep(G_TIME_SPAN_HOUR, error))
        continue;
    g_clear_error(error);
    return json_object();
}

const Command serve_command = {
    .name = "serve",
    .options = OPTIONS(PARAMS({"listen", PARAM_STRING}, {"token_file", PARAM_STRING}, {"tls_cert", PARAM_STRING},
                              {"tls_key", PARAM_STRING})),
    .run = serve,
};
