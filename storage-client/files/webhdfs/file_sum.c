#include "files/webhdfs/file_sum.h"

#include "base/crc32c.h"
#include "files/store.h"

enum { MD5_SIZE = 16, JAVA_BUFFER_SIZE = 32 };

struct FileSum {
    guint64 block_size, size;
    guint32 span;       /* of the bytes since the last whole span */
    GChecksum *block;   /* likewise */
    GByteArray *blocks; /* their MD5s */
};

FileSum *file_sum_new(guint64 block_size)
{
    FileSum *sum = g_new(FileSum, 1);
    *sum = (FileSum){block_size, .block = g_checksum_new(G_CHECKSUM_MD5), .blocks = g_byte_array_new()};
    return sum;
}

void file_sum_free(FileSum *sum)
{
    g_checksum_free(sum->block);
    g_byte_array_unref(sum->blocks);
    g_free(sum);
}

static void end_span(FileSum *sum)
{
    guint32 crc = GUINT32_TO_BE(sum->span);
    g_checksum_update(sum->block, (const guint8 *)&crc, sizeof crc);
    sum->span = 0;
}

static void end_block(FileSum *sum)
{
    guint8 digest[MD5_SIZE];
    g_checksum_get_digest(sum->block, digest, &(gsize){sizeof digest});
    g_byte_array_append(sum->blocks, digest, sizeof digest);
    g_checksum_reset(sum->block);
}

void file_sum_add(FileSum *sum, Bytes bytes)
{
    for (size_t at = 0, step; at < bytes.len; at += step) {
        step = MIN(bytes.len - at, FILE_SUM_SPAN - sum->size % FILE_SUM_SPAN);
        sum->span = crc32c_extend(sum->span, (Bytes){step, bytes.data + at});
        sum->size += step;
        if (sum->size % FILE_SUM_SPAN == 0)
            end_span(sum);
        if (sum->size % sum->block_size == 0)
            end_block(sum);
    }
}

char *file_sum_end(FileSum *sum)
{
    if (sum->size % FILE_SUM_SPAN)
        end_span(sum);
    if (sum->size % sum->block_size)
        end_block(sum);
    /* Hadoop digests the whole of a buffer that grows by doubling, with the zeros at its end. */
    while (sum->blocks->len < JAVA_BUFFER_SIZE || (sum->blocks->len & (sum->blocks->len - 1)))
        g_byte_array_append(sum->blocks, (const guint8[MD5_SIZE]){}, MD5_SIZE);
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, sum->blocks->data, sum->blocks->len);
}
