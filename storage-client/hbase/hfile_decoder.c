#include "hbase/hfile_decoder.h"

#include "hbase/cells.h"

typedef enum { PLAIN = 0, PREFIX = 2, DIFF = 3, FAST_DIFF = 4, ROW_INDEX = 7 } Encoding;

enum { DIFF_SAME_KEY_LENGTH = 1, DIFF_SAME_VALUE_LENGTH = 2, DIFF_SAME_TYPE = 4, DIFF_RELATIVE = 8, DIFF_MINUS = 128 };
enum { FAST_SAME_KEY_LENGTH = 8, FAST_SAME_VALUE_LENGTH = 16, FAST_SAME_TYPE = 32, FAST_SAME_VALUE = 64 };
enum { DICTIONARY_SIZE = 127, NEW_TAG = 0xFF, TIME_SIZE = 8 };

struct Decoder {
    CellLayout layout;
    Encoding encoding;
    WireReader in;
    /* The cell before, of which an encoded one leaves out what it shares. */
    GByteArray *key;
    size_t key_length, value_length;
    Bytes value;
    Bytes family; /* with its length in front */
    guint8 time_and_type[KEY_TIME_AND_TYPE];
    /* Packed tags refer to the most recently used ones of their block. */
    struct {
        Bytes tag;
        guint64 used;
    } dictionary[DICTIONARY_SIZE];
    guint64 clock;
    GByteArray *tags;
};

Decoder *decoder_new(CellLayout layout)
{
    Decoder *decoder = g_new(Decoder, 1);
    *decoder = (Decoder){layout, .key = g_byte_array_new(), .tags = g_byte_array_new()};
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    g_byte_array_unref(decoder->key);
    g_byte_array_unref(decoder->tags);
    g_free(decoder);
}

static Bytes get_family(WireReader *in)
{
    return wire_get_bytes(in, 1 + (in->rest.len ? (size_t)in->rest.data[0] : 0));
}

static bool is_delta(const Decoder *decoder)
{
    return decoder->encoding == PREFIX || decoder->encoding == DIFF || decoder->encoding == FAST_DIFF;
}

bool decoder_start(Decoder *decoder, Bytes contents, bool is_encoded)
{
    *decoder = (Decoder){decoder->layout, .in = {contents}, .key = g_byte_array_set_size(decoder->key, 0),
                         .tags = decoder->tags};
    WireReader *in = &decoder->in;
    decoder->encoding = is_encoded ? (Encoding)wire_get_u16(in) : PLAIN;
    if (is_delta(decoder))
        wire_get_u32(in);
    if (decoder->encoding == DIFF)
        decoder->family = get_family(in);
    /* The cells are followed by the offsets of the rows, and last by their own size. */
    if (decoder->encoding == ROW_INDEX && in->rest.len >= 4)
        in->rest = wire_get_bytes(in, wire_get_u32(&(WireReader){.rest = {4, contents.data + contents.len - 4}}));
    return !is_encoded || is_delta(decoder) || decoder->encoding == ROW_INDEX;
}

bool decoder_is_at_end(const Decoder *decoder)
{
    return decoder->in.rest.len == 0 && !decoder->in.failed;
}

/* Reads on until the key has this length. One that is longer already fails the reader. */
static void fill_key(Decoder *decoder, size_t length)
{
    wire_put_bytes(decoder->key, wire_get_bytes(&decoder->in, length - decoder->key->len));
}

static void keep_common_start(Decoder *decoder)
{
    guint64 common = wire_get_varint(&decoder->in);
    decoder->in.failed |= common > decoder->key->len;
    g_byte_array_set_size(decoder->key, decoder->in.failed ? 0 : (guint)common);
}

static void read_prefixed(Decoder *decoder)
{
    guint64 rest = wire_get_varint(&decoder->in);
    decoder->value_length = wire_get_varint(&decoder->in);
    keep_common_start(decoder);
    wire_put_bytes(decoder->key, wire_get_bytes(&decoder->in, rest));
}

/* Reads the lengths, and the key up to its timestamp. A block has its family only once. */
static void read_column(Decoder *decoder, bool same_key_length, bool same_value_length)
{
    GByteArray *key = decoder->key;
    decoder->key_length = same_key_length ? decoder->key_length : wire_get_varint(&decoder->in);
    decoder->value_length = same_value_length ? decoder->value_length : wire_get_varint(&decoder->in);
    keep_common_start(decoder);
    fill_key(decoder, MAX(key->len, KEY_ROW_LENGTH));
    size_t row_end = decoder->in.failed ? 0 : KEY_ROW_LENGTH + cells_row_of_key(bytes_of_array(key)).len;
    if (key->len < row_end) {
        fill_key(decoder, row_end);
        decoder->family = decoder->family.len ? decoder->family : get_family(&decoder->in);
        wire_put_bytes(key, decoder->family);
    }
    fill_key(decoder, decoder->key_length - KEY_TIME_AND_TYPE);
}

static void end_key(Decoder *decoder, bool same_type)
{
    if (!same_type)
        decoder->time_and_type[TIME_SIZE] = wire_get_u8(&decoder->in);
    wire_put_bytes(decoder->key, (Bytes){KEY_TIME_AND_TYPE, decoder->time_and_type});
}

static void read_diff(Decoder *decoder)
{
    guint flags = wire_get_u8(&decoder->in);
    read_column(decoder, flags & DIFF_SAME_KEY_LENGTH, flags & DIFF_SAME_VALUE_LENGTH);
    guint64 time = 0;
    for (guint i = 0; i <= (flags >> 4 & 7); i++)
        time |= (guint64)wire_get_u8(&decoder->in) << 8 * i;
    time = flags & DIFF_MINUS ? 0 - time : time;
    if (flags & DIFF_RELATIVE)
        time = wire_get_u64(&(WireReader){.rest = {TIME_SIZE, decoder->time_and_type}}) - time;
    memcpy(decoder->time_and_type, &(guint64){GUINT64_TO_BE(time)}, TIME_SIZE);
    end_key(decoder, flags & DIFF_SAME_TYPE);
}

/* Says whether the value is that of the cell before. */
static bool read_fast_diff(Decoder *decoder)
{
    guint flags = wire_get_u8(&decoder->in);
    read_column(decoder, flags & FAST_SAME_KEY_LENGTH, flags & FAST_SAME_VALUE_LENGTH);
    guint common = flags & 7;
    cells_copy(decoder->time_and_type + common, wire_get_bytes(&decoder->in, TIME_SIZE - common));
    end_key(decoder, flags & FAST_SAME_TYPE);
    return flags & FAST_SAME_VALUE;
}

static size_t least_recently_used(const Decoder *decoder)
{
    size_t oldest = 0;
    for (size_t i = 1; i < DICTIONARY_SIZE; i++)
        oldest = decoder->dictionary[i].used < decoder->dictionary[oldest].used ? i : oldest;
    return oldest;
}

static Bytes read_packed_tags(Decoder *decoder, size_t length)
{
    WireReader *in = &decoder->in;
    GByteArray *tags = g_byte_array_set_size(decoder->tags, 0);
    while (tags->len < length && !in->failed) {
        guint mark = wire_get_u8(in);
        size_t slot = mark == NEW_TAG ? least_recently_used(decoder) : mark << 8 | wire_get_u8(in);
        in->failed |= slot >= DICTIONARY_SIZE;
        if (in->failed)
            break;
        if (mark == NEW_TAG)
            decoder->dictionary[slot].tag = wire_get_bytes(in, wire_get_varint(in));
        decoder->dictionary[slot].used = ++decoder->clock;
        Bytes tag = decoder->dictionary[slot].tag;
        wire_put_bytes(tags, (Bytes){2, (guint8[]){(guint8)(tag.len >> 8), (guint8)tag.len}});
        wire_put_bytes(tags, tag);
    }
    in->failed |= tags->len != length;
    return bytes_of_array(tags);
}

static Bytes read_tags(Decoder *decoder)
{
    WireReader *in = &decoder->in;
    size_t length = is_delta(decoder) ? wire_get_varint(in) : wire_get_u16(in);
    in->failed |= length > G_MAXUINT16;
    return is_delta(decoder) && decoder->layout.packs_tags ? read_packed_tags(decoder, length)
                                                           : wire_get_bytes(in, length);
}

bool decoder_next(Decoder *decoder, HFileCell *cell)
{
    WireReader *in = &decoder->in;
    bool same_value = false;
    if (decoder->encoding == PREFIX) {
        read_prefixed(decoder);
    } else if (decoder->encoding == DIFF) {
        read_diff(decoder);
    } else if (decoder->encoding == FAST_DIFF) {
        same_value = read_fast_diff(decoder);
    } else {
        decoder->key_length = wire_get_u32(in);
        decoder->value_length = wire_get_u32(in);
    }
    cell->key = is_delta(decoder) ? bytes_of_array(decoder->key) : wire_get_bytes(in, decoder->key_length);
    cell->value = decoder->value = same_value ? decoder->value : wire_get_bytes(in, decoder->value_length);
    cell->tags = decoder->layout.has_tags ? read_tags(decoder) : (Bytes){};
    if (decoder->layout.has_sequence)
        block_get_vlong(in);
    return !in->failed;
}
