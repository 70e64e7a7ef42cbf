#include "base/wire.h"

#include <malloc.h>
#include <string.h>

void wire_free_message(void *message)
{
    if (message)
        protobuf_c_message_free_unpacked(message, NULL);
}

void wire_clear_message(void *pointer_to_message)
{
    void **message = pointer_to_message;
    g_clear_pointer(message, wire_free_message);
}

void *wire_new(const ProtobufCMessageDescriptor *type)
{
    void *message = g_malloc(type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

void *wire_copy(const void *message)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_put_message(packed, message);
    return protobuf_c_message_unpack(((const ProtobufCMessage *)message)->descriptor, NULL, packed->len, packed->data);
}

Bytes wire_own_bytes(Bytes bytes)
{
    return (Bytes){bytes.len, g_memdup2(bytes.data, bytes.len)};
}

void wire_put_u64(GByteArray *out, guint64 value)
{
    wire_put_u32(out, (guint32)(value >> 32));
    wire_put_u32(out, (guint32)value);
}

void wire_put_u32(GByteArray *out, guint32 value)
{
    guint32 big = GUINT32_TO_BE(value);
    g_byte_array_append(out, (guint8 *)&big, sizeof big);
}

void wire_put_bytes(GByteArray *out, Bytes bytes)
{
    g_byte_array_append(out, bytes.data, (guint)bytes.len);
}

void wire_put_message(GByteArray *out, const void *message)
{
    guint start = out->len;
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size == 0)
        return;
    g_byte_array_set_size(out, start + (guint)size);
    protobuf_c_message_pack(message, out->data + start);
}

void wire_put_delimited(GByteArray *out, const void *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    do {
        guint8 byte = (size & 0x7F) | (size > 0x7F ? 0x80 : 0);
        g_byte_array_append(out, &byte, 1);
        size >>= 7;
    } while (size);
    wire_put_message(out, message);
}

void wire_put_frame(GByteArray *out, Bytes bytes)
{
    wire_put_u32(out, (guint32)bytes.len);
    wire_put_bytes(out, bytes);
}

guint wire_begin_frame(GByteArray *out)
{
    wire_put_u32(out, 0);
    return out->len;
}

void wire_end_frame(GByteArray *out, guint start)
{
    guint32 big = GUINT32_TO_BE(out->len - start);
    memcpy(out->data + start - sizeof big, &big, sizeof big);
}

Bytes wire_get_bytes(WireReader *reader, size_t length)
{
    reader->failed |= length > reader->rest.len;
    if (reader->failed || length == 0)
        return (Bytes){};
    Bytes bytes = {length, reader->rest.data};
    reader->rest.data += length;
    reader->rest.len -= length;
    return bytes;
}

static guint64 get_big_endian(WireReader *reader, size_t size)
{
    Bytes bytes = wire_get_bytes(reader, size);
    guint64 value = 0;
    for (size_t i = 0; i < bytes.len; i++)
        value = value << 8 | bytes.data[i];
    return value;
}

guint8 wire_get_u8(WireReader *reader)
{
    return (guint8)get_big_endian(reader, 1);
}

guint16 wire_get_u16(WireReader *reader)
{
    return (guint16)get_big_endian(reader, 2);
}

guint32 wire_get_u32(WireReader *reader)
{
    return (guint32)get_big_endian(reader, 4);
}

guint64 wire_get_u64(WireReader *reader)
{
    return get_big_endian(reader, 8);
}

guint64 wire_get_varint(WireReader *reader)
{
    guint64 value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        guint64 byte = wire_get_u8(reader);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

bool wire_get_magic(WireReader *reader, const char *magic)
{
    return bytes_compare(wire_get_bytes(reader, strlen(magic)), bytes_of_string(magic)) == 0;
}

static gint64 cost_of(void *block)
{
    enum { OVERHEAD = 16 };
    return block ? (gint64)malloc_usable_size(block) + OVERHEAD : 0;
}

static void *take_memory(void *allowance, size_t size)
{
    gint64 *left = allowance;
    void *block = (gint64)size <= *left ? malloc(size) : NULL;
    *left -= cost_of(block);
    return block;
}

static void return_memory(void *allowance, void *block)
{
    *(gint64 *)allowance += cost_of(block);
    free(block);
}

void *wire_unpack(const ProtobufCMessageDescriptor *type, Bytes bytes)
{
    gint64 allowance = WIRE_BASE_ALLOWANCE + WIRE_ALLOWANCE_PER_BYTE * (gint64)bytes.len;
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){take_memory, return_memory, &allowance}, bytes.len,
                                     bytes.data);
}

void *wire_get_delimited(WireReader *reader, const ProtobufCMessageDescriptor *type)
{
    Bytes bytes = wire_get_bytes(reader, wire_get_varint(reader));
    return reader->failed ? NULL : wire_unpack(type, bytes);
}

void *wire_unpack_magic(const ProtobufCMessageDescriptor *type, Bytes bytes)
{
    WireReader reader = {.rest = bytes};
    return wire_get_magic(&reader, "PBUF") ? wire_unpack(type, reader.rest) : NULL;
}

const char *wire_enum_name(const ProtobufCEnumDescriptor *type, int value)
{
    const ProtobufCEnumValue *known = protobuf_c_enum_descriptor_get_value(type, value);
    return known ? known->name : "UNKNOWN";
}
