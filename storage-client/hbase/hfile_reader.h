/* Reads an HFile's cells from first to last, and checks their checksums, their form and their order. */
#pragma once

#include "files/store.h"
#include "hbase/hfile_block.h"

typedef struct HFileReader HFileReader;

/* The cells must be of this family, whose bytes outlive the reader. Refuses a file that is encrypted, is in a codec
 * that hbsh lacks, or refers to MOB files. */
HFileReader *hfile_reader_open(FileStore *store, const char *path, Bytes family, GError **error);
void hfile_reader_close(HFileReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HFileReader, hfile_reader_close)

bool hfile_reader_has_tags(const HFileReader *reader);
/* The cell lasts until the next call. Returns false with no error at the end. */
bool hfile_reader_next(HFileReader *reader, HFileCell *cell, GError **error);
