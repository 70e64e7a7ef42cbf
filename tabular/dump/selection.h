/* Which cells a dump takes, from the options "columns", "column_prefix" and "exclude". Threads may share one. */
#pragma once

#include "replication/session.h"
#include "tabular/text/names.h"

typedef struct {
    Names columns;  /* as they were asked for: each a FAMILY or a FAMILY:QUALIFIER */
    Names prefixes; /* each FAMILY:PREFIX, with an empty family for any */
    Names excluded; /* row keys */
} Selection;

/* The selection starts as zeros. */
bool selection_load(Selection *selection, const Session *session, const json_t *args, GError **error);
void selection_clear(Selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

/* Refuses a family that the schema lacks. */
bool selection_check(const Selection *selection, const json_t *schema, GError **error);
/* Narrows the input of ADMIN_SCAN as far as the servers can do it. */
void selection_narrow(const Selection *selection, json_t *input);
/* Whether a FAMILY:QUALIFIER has one of the prefixes, or there are none. */
bool selection_has_prefix(const Selection *selection, Bytes column);
/* Whether the columns are all named, and so are known before the scan. */
bool selection_is_explicit(const Selection *selection);

/* The parts of FAMILY:QUALIFIER. With no colon, the qualifier has NULL data. */
Bytes column_family(Bytes column);
Bytes column_qualifier(Bytes column);
