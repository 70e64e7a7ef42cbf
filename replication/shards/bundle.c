#include "replication/shards/bundle.h"

#include "base/program.h"

#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#define LOADER "loader"

enum { PACKING_SECONDS = 300 };

typedef struct {
    const char *directory;
    GError **error;
} Linking;

static bool add_link(const Linking *linking, const char *target, const char *name)
{
    g_autofree char *path = g_build_filename(linking->directory, name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(target, NULL);
    return symlink(absolute, path) == 0 || fail_errno(linking->error, "Cannot make the link %s", path);
}

/* The program itself has no name here, and the kernel's own library no path. */
static int link_library(struct dl_phdr_info *library, size_t, void *linking)
{
    const char *slash = strrchr(library->dlpi_name, '/');
    bool is_loader = library->dlpi_addr == getauxval(AT_BASE);
    return slash && !add_link(linking, library->dlpi_name, is_loader ? LOADER : slash + 1);
}

/* Links to all that this process has loaded, down to the C library and its loader, which must match each other. */
static char *gather_loaded(const Scratch *scratch, GError **error)
{
    g_autofree char *directory = g_build_filename(scratch, "loaded", NULL);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", getpid());
    Linking linking = {directory, error};
    if (g_mkdir_with_parents(directory, 0700) != 0)
        error_set_errno(error, "Cannot make the directory %s", directory);
    else if (add_link(&linking, program, "hbsh"))
        dl_iterate_phdr(link_library, &linking);
    return *error ? NULL : g_steal_pointer(&directory);
}

const char *bundle_pack(const Scratch *scratch, GError **error)
{
    g_autofree char *tree = program_tree();
    g_autofree char *loaded = tree ? NULL : gather_loaded(scratch, error);
    const char *of_tree[] = {"tar", "-chf", BUNDLE_ARCHIVE, "-C", tree, "bin/hbsh", "lib/hbsh", NULL};
    const char *of_loaded[] = {"tar", "-chf", BUNDLE_ARCHIVE, "-C", loaded, ".", NULL};
    g_autofree char *output =
        *error ? NULL : programs_run(scratch, tree ? of_tree : of_loaded, NULL, PACKING_SECONDS, error);
    if (!output)
        return NULL;
    return tree ? BUNDLE_DIRECTORY "/bin/hbsh"
                : BUNDLE_DIRECTORY "/" LOADER " --library-path " BUNDLE_DIRECTORY " " BUNDLE_DIRECTORY "/hbsh";
}
