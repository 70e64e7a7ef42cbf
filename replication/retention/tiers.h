/* Which of one table's snapshots the rules keep. */
#pragma once

#include "base/json.h"

/* The options "keep", "keep_daily", "keep_weekly" and "keep_monthly". */
bool tiers_are_given(const json_t *options);

/* Takes descriptions, newest first, and sets "kept" in each that stays, to the first rule that keeps it. A tier keeps
 * the newest of each of the latest days, weeks or months that have any, so a gap in the snapshots deletes nothing. */
void tiers_mark(json_t *snapshots, const json_t *options, GTimeZone *zone);
