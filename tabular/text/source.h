/* The bytes of a local file, of standard input for "-", or of a file at a location, with any gzip undone. */
#pragma once

#include "files/store.h"
#include "replication/session.h"

typedef struct Source Source;

/* Only a URL needs the session. */
Source *source_open(const Session *session, const char *path, GError **error);
void source_close(Source *source);

/* Appends some bytes, or none at the end. */
bool source_read(Source *source, GString *out, GError **error);

const char *source_name(const Source *source);
/* Counts the bytes as they are stored. A pipe's total is 0. */
void source_progress(const Source *source, guint64 *done, guint64 *total);

/* Whether a path that a user typed is a URL. file_store_open says whether its scheme is known. */
bool source_is_url(const char *path);
/* Opens the store whose root is that URL or absolute path, as the session's cluster would. */
FileStore *source_open_store(const Session *session, const char *url, GError **error);
