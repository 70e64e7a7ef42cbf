#include "base/program.h"

#include "base/retry.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

char *program_tree(void)
{
    /* The two that packaging/launcher.c chooses between: the program itself, and a loader that runs it. */
    static const char *const places[] = {"/lib/hbsh/hbsh", "/lib/hbsh/glibc/hbsh"};
    g_autofree char *self = g_file_read_link(SELF, NULL);
    /* The kernel's mark on a file that an upgrade has replaced. */
    if (self && g_str_has_suffix(self, " (deleted)"))
        *strrchr(self, ' ') = '\0';
    for (size_t i = 0; self && i < G_N_ELEMENTS(places); i++) {
        if (g_str_has_suffix(self, places[i]))
            return g_strndup(self, MAX(strlen(self) - strlen(places[i]), 1));
    }
    return NULL;
}

char *program_path(void)
{
    g_autofree char *tree = program_tree();
    return tree ? g_build_filename(tree, "bin/hbsh", NULL) : g_strdup(SELF);
}

bool program_await(GPid child, gint64 seconds, int *status, GError **error)
{
    for (Retry retry = retry_within(seconds); waitpid(child, status, WNOHANG) != child;) {
        if (retry_expired(&retry) || !retry_pause(&retry, error)) {
            kill(getpgid(child) == child ? -child : child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
    }
    return true;
}
