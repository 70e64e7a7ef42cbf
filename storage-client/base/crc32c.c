#include "base/crc32c.h"

#include <isa-l/crc.h>

/* Polynomials are bit-reversed: the top bit is x^0. */
static const guint32 POLYNOMIAL = 0x82F63B78;

guint32 crc32c_extend(guint32 crc, Bytes bytes)
{
    for (size_t done = 0, step; done < bytes.len; done += step) {
        step = MIN(bytes.len - done, G_MAXINT);
        crc = ~crc32_iscsi(bytes.data + done, (int)step, ~crc);
    }
    return crc;
}

static guint32 multiply(guint32 a, guint32 b)
{
    guint32 product = 0;
    for (; a; a <<= 1) {
        if (a & 0x80000000)
            product ^= b;
        b = b >> 1 ^ (b & 1 ? POLYNOMIAL : 0);
    }
    return product;
}

/* Appending n bytes multiplies the first checksum by x^(8n), found here by repeated squaring. */
guint32 crc32c_join(guint32 first, guint32 second, guint64 second_length)
{
    for (guint32 power = 0x80000000 >> 8; second_length; second_length >>= 1) {
        if (second_length & 1)
            first = multiply(first, power);
        power = multiply(power, power);
    }
    return first ^ second;
}
