/* The gateway may pass a failure off as the end of a scan's rows. This finds out whether they have really run out. */
#pragma once

#include "admin/gateway/handlers.h"
#include "admin/gateway/span.h"

typedef enum {
    ENDING_REACHED,
    ENDING_AHEAD,   /* a row is left that was known to be there */
    ENDING_UNKNOWN, /* read on: rows may be left, or have come since. It is also given with an error. */
} Ending;

/* Takes the input of ADMIN_SCAN, and the span that is left. It makes that end at the table's last row of now, so that a
 * writer cannot keep the scan going for ever. */
Ending ending_find(Remote *remote, const json_t *input, Span *span, bool was_listed, GError **error);
