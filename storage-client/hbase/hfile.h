/* What an HFile says about itself, and the smallest one that a store will open. */
#pragma once

#include "hbase/codec.h"
#include "hbase/layout.h"

typedef struct {
    guint64 size;
    Codec codec;
    bool is_opaque;      /* encrypted, erasure-coded, or in a codec or version that hbsh lacks: the rest is not known */
    gint64 sequence;     /* no cell has a higher sequence id */
    char *encoding;      /* or NULL */
    GPtrArray *replaces; /* the names, in the store that wrote it, of the files that it was compacted from */
} HFileInfo;

/* Reads the end of the file, wherever it lies. One that is no HFile is ERROR_CORRUPT. */
HFileInfo *hfile_read_info(FileStore *store, const char *key, GError **error);
void hfile_info_free(HFileInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HFileInfo, hfile_info_free)

/* A file with no cells. A store that holds it takes every logged edit up to this sequence id as already flushed. */
GByteArray *hfile_make_fence(gint64 sequence);
