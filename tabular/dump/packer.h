/* Turns a region's cells into fields, which is the part of a dump that threads can do side by side. What it gives is a
 * run of entries: for each row one with no column, whose text is the key, and then one for each cell. */
#pragma once

#include "base/wire.h"
#include "tabular/dump/selection.h"
#include "tabular/text/format.h"

typedef struct {
    Bytes column; /* FAMILY:QUALIFIER */
    Bytes text;   /* as format_append_field writes it */
} Entry;

typedef struct {
    const Selection *selection;
    TextFormat format;
    GString *row, *column; /* of the last cell */
    bool is_excluded, has_key;
} Packer;

Packer packer_new(const Selection *selection, TextFormat format);
void packer_clear(Packer *packer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Packer, packer_clear)

/* Takes a cell block, in which a row may go on from the last. Returns false if it is malformed. */
bool packer_add(Packer *packer, Bytes cells, GString *entries);

/* Returns false at the end. */
bool entry_read(WireReader *entries, Entry *entry);
