#include "hbase/sweep.h"

#include "base/text.h"

/* Well below the length of a server's call queue. */
enum { CALLS_PER_SERVER = 8 };

typedef struct {
    const Region *region;
    Rpc *rpc;
    guint32 id;
} Sent;

typedef struct {
    HBase *hbase;
    const Sweep *sweep;
    GHashTable *done; /* encoded names */
    GError *error;    /* the worst of this pass */
    bool timed_out;
} Run;

static void note_error(Run *run, GError *error)
{
    if (run->error && !error_traits(run->error)->passing) {
        g_error_free(error);
        return;
    }
    g_clear_error(&run->error);
    run->error = error;
}

static void send_to_server(Run *run, GQueue *regions, GArray *sent)
{
    GError *error = NULL;
    const Region *first = g_queue_peek_head(regions);
    Rpc *rpc = hbase_connection(run->hbase, &first->server, SERVICE_ADMIN, &error);
    if (rpc)
        rpc_set_timeout(rpc, run->sweep->timeout_seconds);
    for (int i = 0; !error && i < CALLS_PER_SERVER && !g_queue_is_empty(regions); i++) {
        Sent call = {g_queue_pop_head(regions), rpc};
        Pb__RegionSpecifier specifier = region_specifier(call.region);
        *run->sweep->specifier = &specifier;
        if (rpc_send(rpc, &run->sweep->call, &call.id, &error))
            g_array_append_val(sent, call);
        *run->sweep->specifier = NULL;
    }
    if (error) {
        note_error(run, error);
        g_queue_clear(regions);
    }
}

static void collect(Run *run, const Sent *call)
{
    GError *error = NULL;
    Retry waiting = retry_within(run->sweep->timeout_seconds);
    rpc_set_timeout(call->rpc, run->timed_out ? 0 : run->sweep->timeout_seconds);
    pb_auto void *reply = rpc_receive(call->rpc, call->id, run->sweep->call.reply, &error);
    if (reply) {
        g_hash_table_add(run->done, g_strdup(call->region->encoded));
        if (run->sweep->visit)
            run->sweep->visit(run->sweep->context, call->region, reply);
        return;
    }
    if (retry_expired(&waiting)) {
        run->timed_out = true;
        error_set(&error, ERROR_UNKNOWN, "%s of region %s on %s did not end within %d s.", run->sweep->call.method,
                  call->region->encoded, call->region->server.host, run->sweep->timeout_seconds);
    }
    note_error(run, error);
}

/* Maps each server to a queue of its regions that are still to do. */
static GHashTable *queue_by_server(Run *run, const GPtrArray *regions)
{
    GHashTable *queues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < regions->len; i++) {
        Region *region = regions->pdata[i];
        bool idle = !run->sweep->table && text_equal(region->state, "CLOSED");
        if (idle || g_hash_table_contains(run->done, region->encoded) ||
            (run->sweep->wanted && !run->sweep->wanted(run->sweep->context, region)))
            continue;
        if (!region->server.port) {
            error_set(&run->error, ERROR_MOVED, "Region %s is not open.", region->encoded);
            continue;
        }
        g_autofree char *server = g_strdup_printf("%s:%d", region->server.host, region->server.port);
        if (!g_hash_table_contains(queues, server))
            g_hash_table_insert(queues, g_strdup(server), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(queues, server), region);
    }
    return queues;
}

static bool make_pass(Run *run, GError **error)
{
    const char *table = run->sweep->table;
    if (table && !meta_require_serving(run->hbase, table, error))
        return false;
    const GString *row = table ? run->sweep->row : NULL;
    g_autoptr(GPtrArray) regions = row ? meta_list_nearest(run->hbase, table, bytes_of_buffer(row), error)
                                       : meta_list_regions(run->hbase, table, error);
    if (!regions)
        return false;
    if (table && !row && !meta_regions_are_whole(regions))
        return fail(error, ERROR_BUSY, "The regions of %s have a hole or an overlap in hbase:meta.", table);
    g_autoptr(GHashTable) queues = queue_by_server(run, regions);
    g_autoptr(GArray) sent = g_array_new(FALSE, FALSE, sizeof(Sent));
    do {
        g_array_set_size(sent, 0);
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, queues);
        for (GQueue *queue; g_hash_table_iter_next(&iterator, NULL, (void **)&queue);) {
            if (!g_queue_is_empty(queue))
                send_to_server(run, queue, sent);
        }
        for (guint i = 0; i < sent->len; i++)
            collect(run, &g_array_index(sent, Sent, i));
    } while (sent->len > 0 && (!run->error || error_traits(run->error)->passing));
    *error = g_steal_pointer(&run->error);
    return !*error;
}

bool sweep_regions(HBase *hbase, const Sweep *sweep, GError **error)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Run run = {hbase, sweep, done};
    Retry retry = retry_within(hbase->timeout_seconds);
    for (guint before = 0; !make_pass(&run, error); before = g_hash_table_size(done)) {
        if (g_hash_table_size(done) > before)
            retry = retry_within(hbase->timeout_seconds);
        if (!hbase->has_connected || !retry_again(&retry, error))
            return false;
    }
    return g_hash_table_size(done) > 0 || fail(error, ERROR_NOT_FOUND, "No open region matches.");
}
