#include "admin/service.h"

#include "admin/token.h"
#include "base/interrupt.h"
#include "base/text.h"

/* By default, a ZooKeeper server takes 60 connections from one host. */
enum { MAX_CLIENTS = 48 };

struct Service {
    ServiceOptions options;
    char *token, *read_token;
    GAsyncQueue *idle; /* of Slot: each request borrows one */
};

typedef struct {
    HBase *hbase; /* NULL until it is first needed */
} Slot;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)

static void slot_free(void *data)
{
    Slot *slot = data;
    g_clear_pointer(&slot->hbase, hbase_free);
    g_free(slot);
}

static bool read_tokens(Service *service, GError **error)
{
    const ServiceOptions *options = &service->options;
    if ((options->token_file && !(service->token = token_read(options->token_file, error))) ||
        (options->read_token_file && !(service->read_token = token_read(options->read_token_file, error))))
        return false;
    return !text_equal(service->token, service->read_token) ||
           fail(error, ERROR_USAGE, "The read-only token must differ from the admin token.");
}

Service *service_new(const ServiceOptions *options, GError **error)
{
    g_autoptr(Service) service = g_new(Service, 1);
    *service = (Service){*options, .idle = g_async_queue_new_full(slot_free)};
    Slot first = {read_tokens(service, error) && audit_check(&options->audit, error)
                      ? hbase_new(options->config, options->cluster, error)
                      : NULL};
    if (!first.hbase)
        return NULL;
    g_async_queue_push(service->idle, g_memdup2(&first, sizeof first));
    for (int i = 1; i < MAX_CLIENTS; i++)
        g_async_queue_push(service->idle, g_new0(Slot, 1));
    return g_steal_pointer(&service);
}

void service_free(Service *service)
{
    g_async_queue_unref(service->idle);
    g_free(service->token);
    g_free(service->read_token);
    g_free(service);
}

/* Both are always compared, so that the time tells nothing. */
Role service_role(const Service *service, const char *token)
{
    bool is_admin = service->token && token_matches(service->token, token);
    bool is_reader = service->read_token && token_matches(service->read_token, token);
    if (is_admin)
        return ROLE_ADMIN;
    return is_reader ? ROLE_READER : ROLE_STRANGER;
}

/* To check a schema, the master loads the classes that it names. */
bool service_needs_admin(const Operation *operation)
{
    return operation->effect != EFFECT_READS || operation == &admin_operations[ADMIN_CHECK_SCHEMA];
}

static Slot *borrow(Service *service, GError **error)
{
    for (Retry retry = retry_within(config_timeout(service->options.cluster)); !retry_expired(&retry);) {
        Slot *slot = g_async_queue_timeout_pop(service->idle, INTERRUPT_POLL_MS * G_TIME_SPAN_MILLISECOND);
        if (slot || !interrupt_check(error))
            return slot;
    }
    return fail_null(error, ERROR_BUSY, "hbsh serve is busy with %d other operations. Try again later.", MAX_CLIENTS);
}

static json_t *run(Service *service, Role role, const Operation *operation, const json_t *input, GError **error)
{
    if (role != ROLE_ADMIN && service_needs_admin(operation))
        return fail_null(error, ERROR_DENIED, "This token is read-only, and %s needs the admin token of hbsh serve.",
                         operation->name);
    json_auto_t *prepared = operation_prepare(operation, input, error);
    Slot *slot = prepared ? borrow(service, error) : NULL;
    if (!slot)
        return NULL;
    if (!slot->hbase)
        slot->hbase = hbase_new(service->options.config, service->options.cluster, error);
    json_t *result = slot->hbase ? operation->handler(slot->hbase, prepared, error) : NULL;
    g_async_queue_push_front(service->idle, slot);
    return result;
}

json_t *service_run(Service *service, const Caller *caller, const Operation *operation, const json_t *input,
                    GError **error)
{
    if (!service_needs_admin(operation))
        return run(service, caller->role, operation, input, error);
    json_t *entry = json_pack("{ss ss ss so}", "client", caller->address, "token",
                              caller->role == ROLE_ADMIN ? "admin" : "read-only", "operation", operation->name, "input",
                              audit_summary(operation, input));
    AuditLine line;
    json_t *result = audit_begin(&service->options.audit, entry, &line, error)
                         ? run(service, caller->role, operation, input, error)
                         : NULL;
    audit_end(&line, result, *error);
    return result;
}
