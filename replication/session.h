/* What commands and jobs share during one run of hbsh: the configuration, the open clusters, and the user. */
#pragma once

#include "admin/cluster.h"

typedef struct {
    const char *label;
    guint64 bytes_done, bytes_total;
    guint64 bytes_skipped; /* the part of bytes_done that did not have to move */
    size_t files_done, files_total;
    const char *items; /* if set, what those count in place of files, and there are no bytes */
} Progress;

/* How the layers below shell/ reach the user. Only the main thread calls these. */
typedef struct Console Console;
struct Console {
    void (*notice)(Console *console, const char *text);
    /* NULL ends the display. */
    void (*progress)(Console *console, const Progress *progress);
    /* A stock command's question, which is printed as a line of its output. The answer is "y" with --yes or in a dry
     * run, and otherwise the next line of input, or NULL if there is none. */
    char *(*ask)(Console *console, const char *question);
    /* A question that no script may answer. Returns NULL if there is no terminal. */
    char *(*ask_in_person)(Console *console, const char *question);
    /* Hands on one item of a streamed result. Fails once nobody is reading. */
    bool (*emit)(Console *console, const json_t *item, GError **error);
    /* Hands on the text of a file, which then has the output to itself. With --json it fails, even for no text. */
    bool (*write)(Console *console, Bytes text, GError **error);
};

typedef struct {
    Config *config;
    Console *console;
    Cluster *cluster; /* the current one */
    bool assume_yes;
    json_t *plan;          /* in a dry run, what would have been done; otherwise NULL */
    GHashTable *clusters;  /* by name */
    GHashTable *locations; /* likewise; see location.h */
} Session;

typedef struct {
    const char *config_file, *cluster; /* NULL for the defaults */
    bool assume_yes, dry_run;
    json_t *site; /* optional: settings that override the cluster's site files */
} SessionOptions;

Session *session_new(const SessionOptions *options, Console *console, GError **error);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

Cluster *session_cluster(const Session *session);
/* Takes a name, directory or URL. The session owns the cluster. */
Cluster *session_find_cluster(Session *session, const char *name, GError **error);
/* Makes that cluster the current one. */
bool session_use(Session *session, const char *name, GError **error);

void session_notice(const Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds a sentence to a dry run's plan. */
void session_plan(const Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Asks before something is destroyed; on a protected cluster, for its name. The cluster may be NULL. */
bool session_confirm(const Session *session, const Cluster *cluster, const char *consequence, GError **error);
/* The same, but asks only on a protected cluster, as the stock commands never ask. */
bool session_confirm_if_protected(const Session *session, const Cluster *cluster, const char *consequence,
                                  GError **error);
