/* Where the running program lies. */
#pragma once

/* The root of the unpacked tarball that this process runs from, whose bin/ and lib/hbsh/ need nothing of the host.
 * NULL for a program that uses the system's libraries. The caller frees it. */
char *program_tree(void);

/* The file to execute for another hbsh like this one. The caller frees it. */
char *program_path(void);
