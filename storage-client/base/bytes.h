/* Row keys and values are bytes. As text, and so in JSON, they take HBase's printed form: \xNN for a backslash
 * and for anything but printable ASCII. */
#pragma once

#include "base/error.h"

#include <protobuf-c/protobuf-c.h>

/* A view of bytes that someone else owns. */
typedef ProtobufCBinaryData Bytes;

Bytes bytes_of_string(const char *text);
Bytes bytes_of_array(const GByteArray *array);
Bytes bytes_of_buffer(const GString *buffer);
int bytes_compare(Bytes a, Bytes b);
/* A copy with a NUL added. */
char *bytes_to_string(Bytes bytes);

void bytes_append_escaped(GString *out, Bytes bytes);
char *bytes_escape(Bytes bytes);
/* Decodes \xNN in either letter case. Any other backslash stands for itself; a malformed \x is an error. */
GString *bytes_unescape(Bytes text, GError **error);
