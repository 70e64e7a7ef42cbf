#include "replication/clone.h"

#include "base/text.h"
#include "hbase/names.h"
#include "replication/journal.h"
#include "replication/snapshot.h"

#define CLONE_PREFIX "hbsh-clone-"

static const char *skip_namespace(const char *table)
{
    return (const char *)name_split_table(table).qualifier.data;
}

char *clone_new_name(const char *table)
{
    g_autofree char *id = journal_new_id();
    return g_strdup_printf("%.*s" CLONE_PREFIX "%s", (int)(skip_namespace(table) - table), table, id);
}

static bool is_being_made(const json_t *procedures, const char *clone)
{
    Bytes name = name_split_table(clone).qualifier;
    g_autofree char *encoded = g_base64_encode(name.data, name.len);
    json_each (procedure, procedures) {
        const char *state = json_text(procedure, "state");
        json_each (message, json_object_get(procedure, "stateMessage")) {
            const json_t *table = json_object_get(json_object_get(message, "tableSchema"), "tableName");
            if (text_equal(json_text(table, "qualifier"), encoded) && !text_equal(state, "SUCCESS") &&
                !text_equal(state, "ROLLEDBACK"))
                return true;
        }
    }
    return false;
}

/* The table counts as absent until the master has linked all its files. */
static bool await_made(Cluster *cluster, const char *clone, GError **error)
{
    for (Retry retry = retry_within(cluster_patience(cluster)); !retry_expired(&retry);) {
        json_auto_t *list = admin_call(cluster, ADMIN_LIST_PROCEDURES, NULL, error);
        if (!is_being_made(json_object_get(list, "procedures"), clone))
            return list || error_forgive(error, ERROR_DENIED);
        if (!retry_pause(&retry, error))
            return false;
    }
    return fail(error, ERROR_BUSY, "The master is still making table %s.", clone);
}

bool clone_remove(Cluster *cluster, const char *clone, GError **error)
{
    if (!g_str_has_prefix(skip_namespace(clone), CLONE_PREFIX))
        return fail(error, ERROR_CORRUPT, "Table %s is not a temporary clone.", clone);
    const char *state = admin_table_state(cluster, clone, error);
    if (!state || (text_equal(state, "ABSENT") && !await_made(cluster, clone, error)) ||
        !table_await_settled(cluster, clone, cluster_patience(cluster), error))
        return false;
    json_auto_t *input = json_pack("{ss}", "table", clone);
    return (admin_do(cluster, ADMIN_DISABLE_TABLE, json_incref(input), error) &&
            admin_do(cluster, ADMIN_DROP_TABLE, json_incref(input), error)) ||
           error_forgive(error, ERROR_NOT_FOUND);
}
