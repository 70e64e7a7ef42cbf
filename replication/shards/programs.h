/* Running other programs: the user's own Hadoop commands, and tar. */
#pragma once

#include "replication/session.h"

/* The path of a private directory for their files, which goes at the end of its scope. */
typedef char Scratch;
Scratch *scratch_new(GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
bool scratch_save(const Scratch *scratch, const char *name, Bytes contents, GError **error);

/* Runs a program in that directory, and gives all that it printed. The environment may be NULL for this process's. */
char *programs_run(const Scratch *scratch, const char *const *argv, char **environment, gint64 seconds, GError **error);

typedef enum { HADOOP_STREAMING, HADOOP_YARN } HadoopCommand;

/* The words of the command, as the cluster's settings give it. Fails if there is no such program. */
GStrv programs_find_hadoop(const Cluster *cluster, HadoopCommand command, GError **error);
/* Runs it with more arguments, as whoever hbsh is on that cluster. */
char *programs_run_hadoop(const Session *session, const Cluster *cluster, HadoopCommand command, const Scratch *scratch,
                          const char *const *args, GError **error);
