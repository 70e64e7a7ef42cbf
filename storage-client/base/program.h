/* Where the running program lies, and the programs that it starts. */
#pragma once

#include <glib.h>

/* The root of the unpacked tarball that this process runs from, whose bin/ and lib/hbsh/ need nothing of the host.
 * NULL for a program that uses the system's libraries. The caller frees it. */
char *program_tree(void);

/* The file to execute for another hbsh like this one. The caller frees it. */
char *program_path(void);

/* Waits for a child to end, and gives its wait status. After an interrupt, or with no error once the time is up, it
 * kills the child, with its process group if it leads one, and returns false. */
bool program_await(GPid child, gint64 seconds, int *status, GError **error);
