#include "shell/serve.h"

#include "admin/http_server.h"
#include "admin/openapi.h"
#include "base/interrupt.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

enum { DEFAULT_PORT = 16080, DEFAULT_CONNECTIONS = 256, GRACE_SECONDS = 30, LAST_REPLY_SECONDS = 5 };

static void say(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static bool read_options(const Session *session, const json_t *args, HttpServerOptions *options, GError **error)
{
    const json_t *cluster = cluster_settings(session_cluster(session));
    *options = (HttpServerOptions){
        .service = {session->config, cluster, json_text(args, "token_file"), json_text(args, "read_token_file"),
                    .audit = {json_text(args, "audit_file"), say}},
        .certificate_file = json_text(args, "tls_cert"),
        .key_file = json_text(args, "tls_key"),
        .max_connections = (unsigned)json_int_or(args, "max_connections", DEFAULT_CONNECTIONS),
    };
    if (!options->service.token_file && !options->service.read_token_file)
        return fail(error, ERROR_USAGE,
                    "serve needs --token-file or --read-token-file, even on loopback. Make one with: "
                    "(umask 077; openssl rand -hex 32 >FILE)");
    if (json_text(cluster, "rest"))
        return fail(error, ERROR_USAGE,
                    "serve talks to HBase itself, so its cluster needs site files and no rest setting.");
    if (session->plan)
        return fail(error, ERROR_USAGE, "serve has no dry run: it carries out what its clients ask.");
    return address_parse(json_text(args, "listen") ? json_text(args, "listen") : "127.0.0.1", DEFAULT_PORT,
                         &options->listen, error);
}

/* Each operation under way has connections to many servers, and the usual 1,024 descriptors would not do. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* The usual handler would interrupt the requests under way. Threads that start later inherit the block. */
static sigset_t block_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static bool await_signal(const sigset_t *signals, long milliseconds)
{
    return sigtimedwait(signals, NULL, &(struct timespec){0, milliseconds * 1000000}) > 0;
}

static bool drain(HttpServer *server, const sigset_t *signals, int seconds)
{
    for (Retry retry = retry_within(seconds); !http_server_drain(server);) {
        if (await_signal(signals, 10) || retry_expired(&retry))
            return false;
    }
    return true;
}

static json_t *serve(Session *session, const json_t *args, GError **error)
{
    if (json_flag(args, "openapi"))
        return openapi_document();
    HttpServerOptions options;
    if (!read_options(session, args, &options, error))
        return NULL;
    allow_many_files();
    sigset_t signals = block_stop_signals();
    g_autoptr(HttpServer) server = interrupt_check(error) ? http_server_start(&options, error) : NULL;
    if (!server)
        return NULL;
    g_autofree char *url = g_uri_join(0, options.key_file ? "https" : "http", NULL, options.listen.host,
                                      http_server_port(server), "", NULL, NULL);
    session_notice(session, "Serving cluster %s at %s", cluster_name(session_cluster(session)), url);
    while (!await_signal(&signals, 500))
        http_server_tend(server);

    if (!http_server_drain(server))
        session_notice(session, "Stopping once the requests under way are answered, or in %d s.", GRACE_SECONDS);
    if (!drain(server, &signals, GRACE_SECONDS)) {
        session_notice(session, "Interrupting the requests under way.");
        interrupt_raise();
        drain(server, &signals, LAST_REPLY_SECONDS);
    }
    return json_object();
}

static void render(GString *out, const json_t *args, const json_t *result)
{
    g_autofree char *document = json_flag(args, "openapi") ? json_dumps(result, JSON_INDENT(2)) : NULL;
    g_string_append_printf(out, "%s\n", document ? document : "Stopped.");
}

static int exit_status(const json_t *)
{
    return 0;
}

const Command serve_command = {
    .name = "serve",
    .options = OPTIONS(PARAMS({"listen", PARAM_STRING}, {"token_file", PARAM_STRING}, {"read_token_file", PARAM_STRING},
                              {"tls_cert", PARAM_STRING}, {"tls_key", PARAM_STRING}, {"audit_file", PARAM_STRING},
                              {"max_connections", PARAM_INT, .min = 1, .max = 10000}, {"openapi", PARAM_BOOL})),
    .run = serve,
    .render = render,
    .exit_status = exit_status,
};
