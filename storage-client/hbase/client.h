/* A client of one cluster: its connections, and calls to its master. One thread at a time may use it. */
#pragma once

#include "base/retry.h"
#include "files/store.h"
#include "hbase/rpc.h"

typedef struct {
    Reach *reach;
    int timeout_seconds;
    bool has_connected;
    Address master, meta;     /* a port of 0 means not yet found */
    guint quorum_member;      /* the one that answered last */
    GHashTable *connections;  /* of Rpc */
    GHashTable *region_cache; /* see meta.h */
} HBase;

/* Reads the site files, and connects to nothing. The arguments must outlive the client. */
HBase *hbase_new(const Config *config, const json_t *settings, GError **error);
void hbase_free(HBase *hbase);

/* The URL of hbase.rootdir, or NULL if the site files do not give one. */
char *hbase_root_url(const HBase *hbase);
/* Where the master builds snapshots, or NULL for the usual place. */
char *hbase_working_url(const HBase *hbase);

/* The client keeps the connection, until the next call for the same server and service. */
Rpc *hbase_connection(HBase *hbase, const Address *server, RpcService service, GError **error);
/* One attempt. The caller frees the reply. */
void *hbase_call(HBase *hbase, const Address *server, RpcService service, const RpcCall *call, GError **error);

/* What a call does to the cluster, and so what to do when its reply is lost. */
typedef enum {
    EFFECT_READS,
    EFFECT_REPEATABLE, /* a change that is harmless to repeat, by nature or by its nonce */
    EFFECT_ONCE,
} Effect;

/* Repeats attempts for the cluster's timeout, and knows whether a change may have got through. */
typedef struct {
    Retry retry;
    Effect effect;
    bool in_doubt;
} Attempts;

/* As retry_again. A cluster that has never answered is not waited for. A change left in doubt is ERROR_UNKNOWN. */
bool attempts_again(Attempts *attempts, bool has_connected, GError **error);

/* Finds the active master, and follows it through a restart or a takeover. The caller frees the reply. */
void *hbase_call_master(HBase *hbase, const RpcCall *call, Effect effect, GError **error);
/* The same, for its other services. */
void *hbase_call_master_for(HBase *hbase, RpcService service, const RpcCall *call, Effect effect, GError **error);

/* ENABLED, DISABLED, ENABLING, DISABLING or ABSENT. */
const char *hbase_table_state(HBase *hbase, const char *table, GError **error);
