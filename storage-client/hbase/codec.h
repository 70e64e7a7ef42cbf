/* The compression of an HFile's blocks. */
#pragma once

#include "base/bytes.h"

/* As an HFile's trailer numbers them. */
typedef enum {
    CODEC_LZO,
    CODEC_GZ,
    CODEC_NONE,
    CODEC_SNAPPY,
    CODEC_LZ4,
    CODEC_BZIP2,
    CODEC_ZSTD,
    CODEC_LZMA,
    CODEC_BROTLI,
    CODEC_COUNT,
} Codec;

/* As in a schema. */
const char *codec_name(Codec codec);
bool codec_is_supported(Codec codec);
/* Returns NULL unless the bytes expand to exactly this size. */
GByteArray *codec_expand(Codec codec, Bytes packed, guint32 size);

typedef struct {
    Codec codec;      /* a supported one */
    bool frames_zstd; /* HBase's own ZSTD codec needs Hadoop's frames around the stream, and Hadoop's refuses them */
} Packing;

void codec_pack(Packing packing, Bytes plain, GByteArray *out);
