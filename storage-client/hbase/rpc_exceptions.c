/* The errors that HBase's exceptions stand for. */
#include "base/exception.h"
#include "hbase/rpc.h"

#include <string.h>

static const ExceptionRule exceptions[] = {
    {"AccessDeniedException", ERROR_DENIED, NULL, ". Ask an administrator to grant that, or act as another user."},
    {"CallDroppedException", ERROR_BUSY},
    {"CallQueueTooBigException", ERROR_BUSY},
    {"ConstraintException", ERROR_FAILED},
    {"CorruptedSnapshotException", ERROR_CORRUPT},
    {"DoNotRetryIOException", ERROR_FAILED},
    {"MasterNotRunningException", ERROR_MOVED},
    {"MasterStoppedException", ERROR_MOVED},
    {"NamespaceExistException", ERROR_EXISTS, "Namespace already exists: ", "!"},
    {"NamespaceNotFoundException", ERROR_NOT_FOUND, "Unknown namespace ", "!"},
    {"NoSuchColumnFamilyException", ERROR_NOT_FOUND},
    {"NotServingRegionException", ERROR_MOVED},
    {"OutOfOrderScannerNextException", ERROR_MOVED},
    {"PatternSyntaxException", ERROR_USAGE, "The pattern is not a regular expression: "},
    {"PleaseHoldException", ERROR_BUSY, "The master is not ready: "},
    {"RegionMovedException", ERROR_MOVED},
    {"RegionOpeningException", ERROR_MOVED},
    {"RegionServerAbortedException", ERROR_MOVED},
    {"RegionServerStoppedException", ERROR_MOVED},
    {"RegionTooBusyException", ERROR_BUSY},
    {"RpcThrottlingException", ERROR_BUSY},
    {"ScannerResetException", ERROR_MOVED},
    {"ServerNotRunningYetException", ERROR_MOVED},
    {"SnapshotDoesNotExistException", ERROR_NOT_FOUND},
    {"SnapshotExistsException", ERROR_EXISTS},
    {"TableExistsException", ERROR_EXISTS, "Table already exists: ", "!"},
    {"TableNotDisabledException", ERROR_FAILED, "Table ", " should be disabled!"},
    {"TableNotEnabledException", ERROR_DISABLED, "Table ", " is disabled!"},
    {"TableNotFoundException", ERROR_NOT_FOUND, "Unknown table ", "!"},
    {"UnknownScannerException", ERROR_MOVED},
    {"UnknownServiceException", ERROR_UNSUPPORTED},
    {"WrongRegionException", ERROR_MOVED},
    {},
};

void rpc_set_exception(GError **error, const char *class_name, const char *text)
{
    /* HBase 2.4 wraps this in exceptions that say nothing. */
    const char *bad_pattern = text ? strstr(text, "java.util.regex.PatternSyntaxException: ") : NULL;
    error_set_exception(error, exceptions, bad_pattern ? "PatternSyntaxException" : class_name,
                        bad_pattern ? bad_pattern : text);
    if (strstr((*error)->message, "unable to read call parameter") &&
        strstr((*error)->message, "; java.lang.UnsupportedOperationException: "))
        (*error)->code = ERROR_UNSUPPORTED;
}
