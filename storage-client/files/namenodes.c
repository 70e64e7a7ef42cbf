#include "files/namenodes.h"

#include "base/exception.h"
#include "base/retry.h"

#include <string.h>

static const ExceptionRule exceptions[] = {
    {"AccessControlException", ERROR_DENIED, "HDFS: "},
    {"AlreadyBeingCreatedException", ERROR_BUSY},
    {"AuthorizationException", ERROR_DENIED, "HDFS: "},
    {"DSQuotaExceededException", ERROR_NO_SPACE},
    {"FileAlreadyExistsException", ERROR_EXISTS},
    {"FileNotFoundException", ERROR_NOT_FOUND},
    {"LeaseExpiredException", ERROR_LOST},
    {"NSQuotaExceededException", ERROR_NO_SPACE},
    {"NotReplicatedYetException", ERROR_BUSY},
    {"ObserverRetryOnActiveException", ERROR_MOVED, "The NameNode is not the active one: "},
    {"RecoveryInProgressException", ERROR_BUSY},
    {"RetriableException", ERROR_MOVED, "The NameNode is not ready: "},
    {"SafeModeException", ERROR_BUSY},
    {"SecretManager$InvalidToken", ERROR_DENIED, "HDFS refuses the delegation token: "},
    {"SecurityException", ERROR_DENIED, "HDFS: "},
    {"StandbyException", ERROR_MOVED, "The NameNode is not the active one: "},
    {},
};

void namenodes_set_exception(const Reach *reach, const char *class_name, const char *text, GError **error)
{
    error_set_exception(error, exceptions, class_name, text);
    if (class_name && g_str_has_suffix(class_name, "$InvalidToken"))
        error_append(error, "Fetch a new one.");
    else if (error_is(*error, ERROR_DENIED))
        error_append(error, login_uses_kerberos(reach->login, LOGIN_HADOOP)
                                ? "Ask its owner for access, or use another principal."
                                : "Set user in hbsh.conf, or HADOOP_USER_NAME.");
}

static bool is_silence(const GError *error)
{
    return error_is(error, ERROR_UNREACHABLE) || error_is(error, ERROR_LOST);
}

static bool try_each(NameNodes *namenodes, NameNodeAttempt *attempt, void *context, GError **error)
{
    guint count = namenodes->addresses->len;
    guint first = namenodes->active;
    g_autoptr(GError) all = NULL;
    error_set(&all, ERROR_UNREACHABLE, "None of the %u NameNodes can serve.", count);
    for (guint i = 0; i < count; i++) {
        guint index = (first + i) % count;
        bool done = attempt(context, index, error);
        if (error_is(*error, ERROR_INTERRUPTED))
            return false;
        if (!is_silence(*error))
            namenodes->has_answered = true;
        if (count == 1 || !(is_silence(*error) || error_is(*error, ERROR_MOVED))) {
            namenodes->active = index;
            return done;
        }
        const Address *address = namenodes_address(namenodes, index);
        if (is_silence(*error))
            error_append(&all, "%s", (*error)->message);
        else
            error_append(&all, "%s:%d: %s", address->host, address->port, (*error)->message);
        all->code = error_is(all, ERROR_UNREACHABLE) ? (*error)->code : all->code;
        g_clear_error(error);
    }
    g_propagate_error(error, g_steal_pointer(&all));
    return false;
}

bool namenodes_try(NameNodes *namenodes, int timeout_seconds, NameNodeAttempt *attempt, void *context, GError **error)
{
    Retry retry = retry_within(timeout_seconds);
    for (bool is_first = true; !try_each(namenodes, attempt, context, error); is_first = false) {
        /* Finding that the active one has fallen silent can take the whole timeout, and leave none for its successor.
         */
        if (is_first && namenodes->addresses->len > 1)
            retry = retry_within(timeout_seconds);
        bool is_wrong_address = error_is(*error, ERROR_UNREACHABLE) && !namenodes->has_answered;
        if (is_wrong_address && namenodes->addresses->len == 1 && strstr((*error)->message, "Cannot find"))
            error_append(error, "A name service must be defined in the cluster's hdfs-site.xml.");
        if (is_wrong_address || !retry_again(&retry, error))
            return false;
    }
    return true;
}
