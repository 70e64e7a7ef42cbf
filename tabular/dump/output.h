/* Where a dump's text goes: to the console, or to a file that takes its name only once it is whole. A name that ends in
 * .gz is compressed. */
#pragma once

#include "replication/session.h"

typedef struct Output Output;

/* The absolute path or the URL of the file that TO stands for. A directory stands for the file of this name in it. */
char *output_locate(const Session *session, const char *to, const char *name, GError **error);

/* Takes what output_locate gave, or NULL for the console. */
Output *output_open(const Session *session, const char *path, GError **error);
bool output_write(Output *output, Bytes text, GError **error);
bool output_finish(Output *output, GError **error);
/* Removes a file that is not finished. */
void output_close(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_close)

/* What has been stored so far. */
guint64 output_size(const Output *output);
