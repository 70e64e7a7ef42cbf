/* The cells of a data block: plain, or in the encodings PREFIX, DIFF, FAST_DIFF and ROW_INDEX_V1. */
#pragma once

#include "hbase/hfile_block.h"

typedef struct Decoder Decoder;

/* What follows each cell's value, as the file's info says. */
typedef struct {
    bool has_tags, packs_tags, has_sequence;
} CellLayout;

Decoder *decoder_new(CellLayout layout);
void decoder_free(Decoder *decoder);

/* Begins a block, whose contents must outlive its cells. Returns false for an encoding that hbsh lacks. */
bool decoder_start(Decoder *decoder, Bytes contents, bool is_encoded);
bool decoder_is_at_end(const Decoder *decoder);
/* The cell lasts until the next call. Returns false for a malformed one, though its key is not checked. */
bool decoder_next(Decoder *decoder, HFileCell *cell);
