#include "base/error.h"

#include <errno.h>

static const ErrorTraits traits[] = {
    [ERROR_FAILED] = {"failed", 1, 500, false},
    [ERROR_USAGE] = {"usage", EXIT_USAGE, 400, false},
    [ERROR_NOT_FOUND] = {"not_found", 1, 404, false},
    [ERROR_EXISTS] = {"exists", 1, 409, false},
    [ERROR_DISABLED] = {"disabled", 1, 409, false},
    [ERROR_DENIED] = {"denied", 1, 403, false},
    [ERROR_CORRUPT] = {"corrupt", 1, 500, false},
    [ERROR_NO_SPACE] = {"no_space", 1, 507, false},
    [ERROR_UNSUPPORTED] = {"unsupported", 1, 501, false},
    [ERROR_UNREACHABLE] = {"unreachable", EXIT_RETRY_LATER, 503, true},
    [ERROR_LOST] = {"lost", EXIT_RETRY_LATER, 504, true},
    [ERROR_BUSY] = {"busy", EXIT_RETRY_LATER, 503, true},
    [ERROR_MOVED] = {"moved", EXIT_RETRY_LATER, 503, true},
    [ERROR_WAITING] = {"waiting", EXIT_RETRY_LATER, 503, false},
    [ERROR_UNKNOWN] = {"unknown_outcome", EXIT_UNKNOWN, 504, false},
    [ERROR_INTERRUPTED] = {"interrupted", 1, 503, false},
};

const ErrorTraits *error_traits(const GError *error)
{
    return &traits[error->code];
}

ErrorKind error_kind_named(const char *name)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(traits); kind++) {
        if (g_strcmp0(traits[kind].name, name) == 0)
            return (ErrorKind)kind;
    }
    return ERROR_FAILED;
}

static ErrorKind kind_of_errno(int number)
{
    switch (number) {
    case ENOENT:
        return ERROR_NOT_FOUND;
    case EEXIST:
    case ENOTEMPTY:
        return ERROR_EXISTS;
    case EACCES:
    case EPERM:
    case EROFS:
        return ERROR_DENIED;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return ERROR_NO_SPACE;
    default:
        return ERROR_FAILED;
    }
}

void error_set(GError **error, ErrorKind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    GError *fresh = g_error_new_valist(g_quark_from_static_string("hbsh"), (int)kind, format, args);
    va_end(args);
    g_clear_error(error);
    *error = fresh;
}

void error_set_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    error_set(error, kind_of_errno(number), "%s: %s.", what, g_strerror(number));
}

void error_append(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *sentence = g_strdup_vprintf(format, args);
    va_end(args);
    const char *message = (*error)->message;
    bool ended = g_str_has_suffix(message, ".") || g_str_has_suffix(message, "!") || g_str_has_suffix(message, "?");
    error_set(error, (ErrorKind)(*error)->code, "%s%s %s", message, ended ? "" : ".", sentence);
}

bool error_is(const GError *error, ErrorKind kind)
{
    return error && error->code == (int)kind;
}

bool error_forgive(GError **error, ErrorKind kind)
{
    if (!error_is(*error, kind))
        return false;
    g_clear_error(error);
    return true;
}
