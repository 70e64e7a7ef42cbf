/* For handlers: which servers a request means, and calls to them. Only a server that the master lists is ever called.
 *
 * The kinds of server are "live", "dead", "decommissioned" and "unknown" region servers, and "running" ones, which are
 * the live ones and the masters. */
#pragma once

#include "admin/handlers.h"

/* Whether a whole name is meant by HOST, HOST,PORT, HOST:PORT or HOST,PORT,START. */
bool servers_name_matches(const char *whole, const char *given);

/* Sorted whole names. */
json_t *servers_list(HBase *hbase, const char *kind, GError **error);

/* Those of the known names that the input means. Its "server" must match exactly one, and each of its "servers" at
 * least one. With neither, or with "*" among the latter, it means all. */
json_t *servers_filter(const json_t *known, const char *kind, const json_t *input, GError **error);
/* The same, from all of a kind. */
json_t *servers_choose(HBase *hbase, const char *kind, const json_t *input, GError **error);

/* Makes one attempt on each server that the input means, even after one fails. Gives {"servers": [REPLY...]}, with a
 * "name" in each reply. */
json_t *servers_call(HBase *hbase, const char *kind, const json_t *input, const JsonCall *call, GError **error);
/* For a whole name that servers_list gave. */
bool servers_find_address(const char *server, Address *address, GError **error);

/* The input's "timeout", or else the cluster's, in seconds. */
int servers_patience(const HBase *hbase, const json_t *input);
/* Makes a call that the master answers only when its work is done. It waits as servers_patience says, and is not
 * repeated once it may have arrived. */
json_t *servers_await_master(HBase *hbase, const json_t *input, const JsonCall *call, GError **error);
