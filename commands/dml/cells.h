/* The stock shell's text for rows. */
#pragma once

#include "base/json.h"

void cells_render_get(GString *out, const json_t *args, const json_t *row);
void cells_render_scanned(GString *out, const json_t *args, const json_t *row);
