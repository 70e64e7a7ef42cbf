/* CRC32C, which is HDFS's checksum and so hbsh's. */
#pragma once

#include "base/bytes.h"

/* Extends the checksum of some bytes, 0 for none, over the bytes that follow them. */
guint32 crc32c_extend(guint32 crc, Bytes bytes);

/* The checksum of two runs of bytes in a row, from their own checksums. */
guint32 crc32c_join(guint32 first, guint32 second, guint64 second_length);
