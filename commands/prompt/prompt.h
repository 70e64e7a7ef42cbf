/* What shell/ needs to show `top` on a whole screen. */
#pragma once

#include "commands/prompt/loads.h"

enum { TOP_DEFAULT_DELAY = 3 };

/* The view that the arguments ask for. The caller frees `*tables`, to which it points. */
bool top_read_view(const json_t *args, LoadsView *view, GRegex **tables, GError **error);
/* Leaves out the first `skipped` rows of a frame, and all after the next `kept`. */
void top_cut_rows(json_t *frame, size_t skipped, size_t kept);
