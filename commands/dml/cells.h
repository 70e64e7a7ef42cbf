/* The stock shell's text for rows. */
#pragma once

#include "base/json.h"

/* Whether the column is one of those in hbase:meta that have a text of their own. */
bool cells_are_decoded(const char *table, const char *column);

void cells_render_got(GString *out, const json_t *args, const json_t *cell);
void cells_render_scanned(GString *out, const json_t *args, const json_t *row);
/* "N row(s)", and what else the result of a get, scan or count has to say. */
void cells_render_footer(GString *out, const json_t *args, const json_t *result);
