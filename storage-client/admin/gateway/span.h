/* The keys that a scan has yet to read: from `low` up to but not including `high`, whichever way it goes. */
#pragma once

#include "base/json.h"

typedef struct {
    GString *low, *high; /* an empty `high` is no bound */
    bool is_meta;        /* hbase:meta has an order of its own */
} Span;

/* Takes the input of ADMIN_SCAN. */
Span span_of_scan(const json_t *input);
void span_clear(Span *span);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Span, span_clear)
/* The fields of a scan that reads the span. */
json_t *span_to_scan(const Span *span, bool reversed);

bool span_is_empty(const Span *span);
bool span_is_one_key(const Span *span);
/* Negative for a key below the span, positive for one above, and 0 for one within. */
int span_place(const Span *span, Bytes key);

/* Takes away the key, and all that a scan in this direction meets before it. */
void span_pass(Span *span, Bytes key, bool reversed);
/* Takes away all that such a scan meets after the key. Returns whether there was any. */
bool span_end_at(Span *span, Bytes key, bool reversed);

/* Bounds that are text, and that take in the span and as little more as is simple. A scan includes its start and
 * leaves out its stop, and an empty bound is none. */
GString *span_text_start(const Span *span, bool reversed);
GString *span_text_stop(const Span *span, bool reversed);
