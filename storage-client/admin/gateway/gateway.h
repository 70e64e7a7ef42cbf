/* Carries those admin operations that it can to HBase's own REST gateway. */
#pragma once

#include "admin/operations.h"
#include "admin/remote.h"

/* These take prepared input. */

/* Refuses an operation that the gateway lacks, and a field that it would ignore. */
bool gateway_check(const Remote *remote, AdminOperation operation, const json_t *input, GError **error);
/* For what that has passed. A result lacks the members that the gateway does not tell. */
json_t *gateway_call(Remote *remote, AdminOperation operation, const json_t *input, GError **error);

/* Says that something needs `hbsh serve` or direct access. Returns NULL. */
void *gateway_lacks(const Remote *remote, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
