#include "replication/shards/programs.h"

#include "base/program.h"
#include "files/store.h"
#include "net/reach.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define OUTPUT "output"

enum { MAX_OUTPUT_SIZE = 64 << 20, MAX_QUOTED = 400 };

static FileStore *open_local(const char *directory, GError **error)
{
    return file_store_open(directory, &(FileStoreOptions){}, error);
}

Scratch *scratch_new(GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *path = g_dir_make_tmp("hbsh-XXXXXX", &problem);
    return path ? g_canonicalize_filename(path, NULL) : fail_null(error, ERROR_FAILED, "%s.", problem->message);
}

void scratch_free(Scratch *scratch)
{
    g_autoptr(GError) ignored = NULL;
    g_autoptr(FileStore) files = open_local("/", &ignored);
    file_remove(files, scratch, &ignored);
    g_free(scratch);
}

bool scratch_save(const Scratch *scratch, const char *name, Bytes contents, GError **error)
{
    g_autoptr(FileStore) files = open_local(scratch, error);
    return files && file_save(files, name, contents, error);
}

/* It is stopped by this process alone, not by the terminal, and does not outlive it. */
static void detach(void *)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static bool spawn(const Scratch *scratch, const char *const *argv, char **environment, GPid *child, GError **error)
{
    g_autofree char *path = g_build_filename(scratch, OUTPUT, NULL);
    int output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (output < 0)
        return fail_errno(error, "Cannot open %s", path);
    g_autoptr(GError) problem = NULL;
    bool started =
        g_spawn_async_with_fds(scratch, (char **)argv, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                               detach, NULL, child, -1, output, output, &problem);
    close(output);
    return started || fail(error, ERROR_FAILED, "%s.", problem->message);
}

/* Among logs and stack traces, the first line that names an error says most. Failing that, the last does. */
static char *find_reason(const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    const char *reason = "It printed nothing.";
    for (char **line = lines; *line; line++) {
        reason = *g_strstrip(*line) ? *line : reason;
        if (strstr(*line, "ERROR") || g_str_has_prefix(*line, "Exception in thread"))
            break;
    }
    return g_utf8_make_valid(reason, (gssize)MIN(strlen(reason), MAX_QUOTED));
}

char *programs_run(const Scratch *scratch, const char *const *argv, char **environment, gint64 seconds, GError **error)
{
    GPid child;
    int status;
    bool has_ended = spawn(scratch, argv, environment, &child, error) && program_await(child, seconds, &status, error);
    g_autoptr(FileStore) files = *error ? NULL : open_local(scratch, error);
    g_autoptr(GByteArray) printed = files ? file_load(files, OUTPUT, MAX_OUTPUT_SIZE, error) : NULL;
    if (!printed)
        return NULL;
    g_autofree char *output = bytes_to_string(bytes_of_array(printed));
    if (has_ended && status == 0)
        return g_steal_pointer(&output);
    g_autofree char *reason = find_reason(output);
    return has_ended ? fail_null(error, ERROR_FAILED, "%s failed: %s", argv[0], reason)
                     : fail_null(error, ERROR_LOST, "%s had not ended after %ld s: %s", argv[0], seconds, reason);
}

GStrv programs_find_hadoop(const Cluster *cluster, HadoopCommand command, GError **error)
{
    const char *key = command == HADOOP_STREAMING ? "streaming" : "yarn";
    const char *usual = command == HADOOP_STREAMING ? "mapred streaming" : "yarn";
    const char *chosen = json_text(cluster_settings(cluster), key);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(chosen ? chosen : usual, NULL, &words, NULL))
        return fail_null(error, ERROR_USAGE, "The %s setting of cluster %s is not a command line.", key,
                         cluster_name(cluster));
    char *path = g_find_program_in_path(words[0]);
    if (!path)
        return fail_null(error, ERROR_USAGE,
                         "There is no program %s. Put Hadoop's bin directory in PATH, or set %s for cluster %s in "
                         "hbsh.conf.",
                         words[0], key, cluster_name(cluster));
    g_free(words[0]);
    words[0] = path;
    return g_steal_pointer(&words);
}

/* Java cannot read a ticket that hbsh got from a keytab, nor most kinds of cache. */
static GStrv environment_for(const Session *session, const Cluster *cluster, const Scratch *scratch, GError **error)
{
    g_autoptr(Reach) reach = reach_new(session->config, cluster_settings(cluster), error);
    if (!reach || !login_uses_kerberos(reach->login, LOGIN_HADOOP))
        return reach ? g_get_environ() : NULL;
    g_autofree char *path = g_build_filename(scratch, "ticket", NULL);
    g_autofree char *cache = g_strconcat("FILE:", path, NULL);
    return login_lend_ticket(reach->login, path, error) ? g_environ_setenv(g_get_environ(), "KRB5CCNAME", cache, TRUE)
                                                        : NULL;
}

char *programs_run_hadoop(const Session *session, const Cluster *cluster, HadoopCommand command, const Scratch *scratch,
                          const char *const *args, GError **error)
{
    g_auto(GStrv) words = programs_find_hadoop(cluster, command, error);
    g_auto(GStrv) environment = words ? environment_for(session, cluster, scratch, error) : NULL;
    if (!environment)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_addv(builder, (const char **)args);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    gint64 seconds =
        command == HADOOP_STREAMING ? cluster_patience(cluster) : 3L * config_timeout(cluster_settings(cluster));
    return programs_run(scratch, (const char *const *)argv, environment, seconds, error);
}
