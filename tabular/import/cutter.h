/* Stages one family's cells as HFiles, with a new file wherever a region begins. Each thread needs its own. */
#pragma once

#include "tabular/import/load.h"

typedef struct Cutter Cutter;

/* In a dry run it writes nothing. */
Cutter *cutter_new(Load *load, const Family *family, bool has_tags);
void cutter_free(Cutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cutter, cutter_free)

/* Takes the cells in order. */
bool cutter_add(Cutter *cutter, const HFileCell *cell, GError **error);
/* Only now do its files join the load's. */
bool cutter_finish(Cutter *cutter, GError **error);

/* Stages the cells of an HFile, and counts them. */
bool cutter_cut_file(Load *load, const Family *family, FileStore *store, const char *path, guint64 *cells,
                     GError **error);
