/* The gateway's two ways to read rows. Either may end early and not say so.
 *
 * A listing is one GET. It goes either way, and fails if it fails before its first row. But all that it is asked must
 * be text, and it fetches ten rows at a time. A scanner takes any bytes and is quick, but goes only forward, and a
 * read-only gateway has none. */
#pragma once

#include "admin/gateway/handlers.h"
#include "admin/gateway/span.h"

/* Which cells a scan wants, as each of the two asks for them. */
typedef struct {
    Remote *remote;
    char *table;
    char *listing;   /* the part of the URL's query; NULL if it cannot be said */
    json_t *scanner; /* likewise, of the body */
} Query;

/* Takes the input of ADMIN_SCAN. The query starts as zeros. */
bool query_prepare(Query *query, Remote *remote, const json_t *input, GError **error);
void query_clear(Query *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

/* From a bound that is not text, a listing would begin far too early. */
bool query_can_list(const Query *query, const Span *span, bool reversed);
/* Makes a scanner pass the rows from this key on, whatever its filter says. */
void query_pass_from(Query *query, Bytes key);

/* These give the gateway's array of up to `count` whole rows. */

/* It reads between the span's bounds in text, and so may give rows outside the span. */
json_t *query_list(const Query *query, const Span *span, bool reversed, gint64 count, GError **error);
/* NULL with no error means that this gateway's scanners cannot be used. */
json_t *query_scan(const Query *query, const Span *span, gint64 count, GError **error);
