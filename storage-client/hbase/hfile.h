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

typedef struct {
    FileStore *store;
    const char *name;
    guint64 size;
    FileReader *(*open)(FileStore *store, const char *name, guint64 offset, GError **error); /* as file_open */
} HFileSource;

typedef struct {
    Codec codec;
    bool is_opaque; /* as above, and then the messages may be NULL */
    Pb__FileTrailer *trailer;
    Pb__FileInfo *info;
} HFileTail;

/* The same as it is stored. The caller clears the tail, even after a failure. */
bool hfile_read_tail(const HFileSource *source, HFileTail *tail, GError **error);
void hfile_tail_clear(HFileTail *tail);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HFileTail, hfile_tail_clear)
/* The value of an entry of the file's info, which is empty if there is none. */
Bytes hfile_tail_find(const HFileTail *tail, const char *key);

/* The contents of a block of up to 16 MiB, which must be of this kind (see hfile_block.h) and not empty. */
GByteArray *hfile_read_block(const HFileSource *source, guint64 offset, Codec codec, const char *kind, GError **error);

/* A file with no cells. A store that holds it takes every logged edit up to this sequence id as already flushed. */
GByteArray *hfile_make_fence(gint64 sequence);
