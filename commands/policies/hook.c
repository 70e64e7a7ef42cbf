#include "base/interrupt.h"
#include "base/program.h"
#include "commands/policies/policy.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HOOK_SECONDS = 300 };

/* A file in memory, so that a hook that reads none of it blocks nothing. */
static int open_document(const json_t *document, GError **error)
{
    int file = memfd_create("hbsh-result", MFD_CLOEXEC);
    if (file >= 0 && json_dumpfd(document, file, JSON_COMPACT) == 0 && write(file, "\n", 1) == 1 &&
        lseek(file, 0, SEEK_SET) == 0)
        return file;
    error_set_errno(error, "Cannot hand it the result");
    if (file >= 0)
        close(file);
    return -1;
}

static bool await(GPid child, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    int status;
    if (!program_await(child, HOOK_SECONDS, &status, error))
        return fail(error, ERROR_FAILED, "It had not ended after %d s.", HOOK_SECONDS);
    g_autoptr(GError) problem = NULL;
    return g_spawn_check_wait_status(status, &problem) || fail(error, ERROR_FAILED, "%s.", problem->message);
}

/* What it prints joins hbsh's notices, and stays out of the results. */
bool hook_run(const char *command_line, const json_t *document, GError **error)
{
    int input = open_document(document, error);
    if (input < 0)
        return false;
    g_autoptr(GError) problem = NULL;
    g_auto(GStrv) argv = NULL;
    GPid child;
    bool started = g_shell_parse_argv(command_line, NULL, &argv, &problem) &&
                   g_spawn_async_with_fds(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                          &child, input, STDERR_FILENO, -1, &problem);
    close(input);
    return started ? await(child, error) : fail(error, ERROR_FAILED, "%s.", problem->message);
}
