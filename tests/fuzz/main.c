/* One libFuzzer program for all the targets:
 *
 *     fuzzer --list
 *     fuzzer --target=NAME --sow=DIRECTORY
 *     fuzzer --target=NAME [LIBFUZZER-ARGUMENT]... */
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

// NOLINTBEGIN(misc-use-internal-linkage): libFuzzer calls them
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
// NOLINTEND(misc-use-internal-linkage)

static const Target *const groups[] = {handler_targets, hbase_targets, hdfs_targets,   hfile_targets,
                                       serve_targets,   shard_targets, stored_targets, text_targets};
static const Target *chosen;

static const char *find_option(char **argv, const char *prefix)
{
    while (*argv && !g_str_has_prefix(*argv, prefix))
        argv++;
    return *argv ? *argv + strlen(prefix) : NULL;
}

int LLVMFuzzerInitialize(const int *, char ***argv)
{
    const char *name = find_option(*argv, "--target=");
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        for (const Target *target = groups[i]; target->name; target++) {
            chosen = text_equal(target->name, name) ? target : chosen;
            if (!name)
                puts(target->name);
        }
    }
    if (!chosen)
        exit(find_option(*argv, "--list") ? EXIT_SUCCESS : EXIT_USAGE);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    world_seal();
    const char *directory = find_option(*argv, "--sow=");
    if (directory) {
        chosen->sow(&(Seeds){chosen, directory});
        exit(EXIT_SUCCESS);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    /* Whatever is refused must come with a reason. */
    if (!chosen->run((Bytes){size, (uint8_t *)data}, &error))
        g_assert(error && *error->message);
    world_hang_up();
    return 0;
}
