/* The tarball's bin/hbsh. It is linked statically, so it starts on any host, and then becomes lib/hbsh/hbsh.
 *
 * glibc loads the host's own modules to look up users and hosts, and a module needs a glibc at least as new as the one
 * that it was built for. So the program runs on the newer of two: the host's, or the one in lib/hbsh/glibc.
 * The environment is left alone, since ssh, hadoop and hooks inherit it. */
#include <err.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Since 2.33, a loader holds the text of its own --version. */
static bool host_is_new_enough(void)
{
    static const char label[] = " release version ";
    static char loader[1 << 20];
    int file = open("/lib64/" LD_SO, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, loader, sizeof loader - 1);
    const char *found = size < 0 ? nullptr : memmem(loader, (size_t)size, label, strlen(label));
    return found && strverscmp(found + strlen(label), gnu_get_libc_version()) >= 0;
}

static char *in_tree(const char *tree, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/lib/hbsh/%s", tree, name) < 0)
        err(1, "Cannot start");
    return path;
}

static char **through_loader(const char *tree, int argc, char **argv)
{
    /* The loader expands $ORIGIN after it splits the path, so the tree's name may hold a colon. */
    char *first[] = {argv[0], "--library-path", "$ORIGIN/glibc", "--argv0", argv[0], in_tree(tree, "hbsh")};
    char **all = malloc(sizeof first + (size_t)argc * sizeof *argv);
    if (!all)
        err(1, "Cannot start");
    memcpy(mempcpy(all, first, sizeof first), argv + 1, (size_t)argc * sizeof *argv);
    return all;
}

int main(int argc, char **argv)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        err(1, "Cannot find its own files through /proc/self/exe");
    const char *tree = dirname(dirname(self));
    bool by_host = host_is_new_enough();
    /* The loader bears the program's name, for ps and top. */
    const char *path = in_tree(tree, by_host ? "hbsh" : "glibc/hbsh");
    execv(path, by_host ? argv : through_loader(tree, argc, argv));
    err(1, "Link to bin/hbsh, or copy lib/hbsh with it. Cannot run %s", path);
}
