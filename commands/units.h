/* Times, sizes and numbers, as people type them and as HBase prints them. */
#pragma once

#include "base/error.h"

enum { UNITS_FOREVER = G_MAXINT32 };

/* These take a plain number, a sum such as '1 DAY 2 HOURS' or '1h30m', or both as in '86400 SECONDS (1 DAY)'. */
bool units_parse_duration(const char *text, gint64 *seconds);
bool units_parse_size(const char *text, gint64 *bytes);

/* As the stock shell describes a TTL. */
void units_append_duration(GString *out, gint64 seconds);
/* 2027-01-02 16:52:01 +0000, in the local zone. */
void units_append_time(GString *out, gint64 milliseconds);
/* A cell's timestamp as Java's LocalDateTime prints it. */
void units_append_timestamp(GString *out, gint64 milliseconds);

/* A finite number in the fewest digits that read back the same, with at least one after the point: as printf's %f, or
 * unless `plain` as its %e. */
char *units_text_of_real(double number, bool plain);
