/* What becomes of an import's bad rows. Threads may share it. */
#pragma once

#include "tabular/text/records.h"

typedef struct Rejects Rejects;

/* The arguments are "from" and perhaps "rejects". The records must outlive the result. */
Rejects *rejects_open(const Session *session, const json_t *args, const Records *records, GError **error);
void rejects_free(Rejects *rejects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rejects, rejects_free)

/* Writes the row's text, or without such a file fails with its line and its problem. */
bool rejects_add(Rejects *rejects, guint64 line, Bytes text, const char *problem, GError **error);
guint64 rejects_count(const Rejects *rejects);
/* Gives the file its name, unless this is a dry run, and tells the user of the first few problems. */
bool rejects_finish(Rejects *rejects, GError **error);
