/* Makes an HFile, of version 3, with no data block encoding. */
#pragma once

#include "hbase/hfile_block.h"

typedef struct HFileWriter HFileWriter;

typedef struct {
    Packing packing;
    size_t block_size, index_block_size;
    bool has_bloom; /* of rows */
    bool has_tags;  /* otherwise the cells must have none */
} HFileStyle;

/* The file's bytes are appended to `out`, which the caller may empty between calls. */
HFileWriter *hfile_writer_new(const HFileStyle *style, GByteArray *out);
void hfile_writer_free(HFileWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HFileWriter, hfile_writer_free)

/* Takes well-formed cells of one family, in order. */
void hfile_writer_add(HFileWriter *writer, const HFileCell *cell);
/* There must have been a cell. */
Bytes hfile_writer_last_row(const HFileWriter *writer);
/* Adds a number of `width` bytes to the file's info. */
void hfile_writer_note(HFileWriter *writer, const char *key, guint64 value, size_t width);
void hfile_writer_finish(HFileWriter *writer);
