/* What came with which release of HBase. A server refuses a call that it does not know, but passes over a field. */
#pragma once

#include "hbase/client.h"

/* Whether a version, such as 2.4.17-hadoop3, is older than a release, such as 2.5. */
bool release_is_before(const char *version, const char *release);

/* Adds the release that has this method to an ERROR_UNSUPPORTED. */
void release_explain(const char *method, GError **error);

/* Refuses, as ERROR_UNSUPPORTED, a request of which this master would pass over a part. It asks the master for its
 * version only if the request has such a part. */
bool release_check_request(HBase *hbase, const RpcCall *call, GError **error);
