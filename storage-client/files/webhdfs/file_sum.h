/* HDFS's own checksum of a file, as WebHDFS gives it: the MD5 of each block's MD5 of a CRC32C for each span. */
#pragma once

#include "base/bytes.h"

typedef struct FileSum FileSum;

/* The block size is a multiple of FILE_SUM_SPAN. */
FileSum *file_sum_new(guint64 block_size);
void file_sum_free(FileSum *sum);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileSum, file_sum_free)

void file_sum_add(FileSum *sum, Bytes bytes);
/* The last MD5, in lower-case hex. Nothing can be added afterwards. */
char *file_sum_end(FileSum *sum);
