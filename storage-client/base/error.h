/* Errors travel upward as a GError of one kind. An `error` argument is never NULL. */
#pragma once

#include <glib.h>

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE,       /* bad arguments or configuration */
    ERROR_NOT_FOUND,   /* a table, snapshot, namespace or file */
    ERROR_EXISTS,      /* likewise */
    ERROR_DISABLED,    /* the table is not enabled */
    ERROR_DENIED,      /* not authenticated, or not allowed */
    ERROR_CORRUPT,     /* stored bytes are not what they should be */
    ERROR_NO_SPACE,    /* a disk or quota is full */
    ERROR_UNSUPPORTED, /* by this release of HBase, or by this route */
    ERROR_UNREACHABLE, /* nothing was sent */
    ERROR_LOST,        /* the peer hung up or fell silent, and may have acted */
    ERROR_BUSY,        /* refused for now */
    ERROR_MOVED,       /* ask another server */
    ERROR_WAITING,     /* for a window, and not for a server */
    ERROR_UNKNOWN,     /* a change may or may not have happened */
    ERROR_INTERRUPTED,
} ErrorKind;

enum { EXIT_USAGE = 2, EXIT_UNKNOWN = 3, EXIT_RETRY_LATER = 75 };

typedef struct {
    const char *name; /* as in JSON */
    int exit_status;
    unsigned http_status;
    bool passing; /* trying again may help */
} ErrorTraits;

const ErrorTraits *error_traits(const GError *error);
/* The kind with this name, or ERROR_FAILED. */
ErrorKind error_kind_named(const char *name);

/* Replaces any error that is already set, whose message may be among the arguments. */
void error_set(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Sets "FORMAT: strerror(errno)". */
void error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds a sentence, usually the next step. */
void error_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_null(...) (error_set(__VA_ARGS__), NULL)
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)

bool error_is(const GError *error, ErrorKind kind);
/* Clears an error of this kind, and says whether it did. */
bool error_forgive(GError **error, ErrorKind kind);
