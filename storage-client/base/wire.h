/* Big-endian integers and protobuf messages, in and out of buffers. All wire data is read through WireReader. */
#pragma once

#include "base/bytes.h"

/* Frees an unpacked message at the end of its scope: `pb_auto Pb__Thing *thing = ...`. */
#define pb_auto __attribute__((cleanup(wire_clear_message)))
void wire_clear_message(void *pointer_to_message);
void wire_free_message(void *message);
/* These give a message that owns its fields, as an unpacked one does. */
void *wire_new(const ProtobufCMessageDescriptor *type);
void *wire_copy(const void *message);

/* Adds an item, which the message then owns, to a repeated field. */
#define wire_append(message, field, item)                                                                              \
    ((message)->field = g_realloc_n((message)->field, (message)->n_##field + 1, sizeof(void *)),                       \
     (message)->field[(message)->n_##field++] = (item))
/* A copy for a message to own. */
Bytes wire_own_bytes(Bytes bytes);

void wire_put_u64(GByteArray *out, guint64 value);
void wire_put_u32(GByteArray *out, guint32 value);
void wire_put_bytes(GByteArray *out, Bytes bytes);
void wire_put_message(GByteArray *out, const void *message);
/* A varint length, then the message. */
void wire_put_delimited(GByteArray *out, const void *message);

/* A frame is a 4-byte length, then that many bytes. Pass what begin returned to end. */
void wire_put_frame(GByteArray *out, Bytes bytes);
guint wire_begin_frame(GByteArray *out);
void wire_end_frame(GByteArray *out, guint start);

/* Reading past the end sets `failed` and gives zeros, so that one check serves a run of reads. */
typedef struct {
    Bytes rest;
    bool failed;
} WireReader;

Bytes wire_get_bytes(WireReader *reader, size_t length);
guint8 wire_get_u8(WireReader *reader);
guint16 wire_get_u16(WireReader *reader);
guint32 wire_get_u32(WireReader *reader);
guint64 wire_get_u64(WireReader *reader);
guint64 wire_get_varint(WireReader *reader);
/* Reads as many bytes as the text has, and says whether they are that text. */
bool wire_get_magic(WireReader *reader, const char *magic);

/* Two bytes on the wire can take hundreds in memory, so a message has an allowance. */
enum { WIRE_BASE_ALLOWANCE = 128 << 20, WIRE_ALLOWANCE_PER_BYTE = 8 };

/* These return NULL for a message that is malformed or outgrows it. The caller frees the result. */
void *wire_get_delimited(WireReader *reader, const ProtobufCMessageDescriptor *type);
void *wire_unpack(const ProtobufCMessageDescriptor *type, Bytes bytes);
/* For what HBase stores: "PBUF", then the message. */
void *wire_unpack_magic(const ProtobufCMessageDescriptor *type, Bytes bytes);

/* The name of an enum's value, or "UNKNOWN". */
const char *wire_enum_name(const ProtobufCEnumDescriptor *type, int value);
