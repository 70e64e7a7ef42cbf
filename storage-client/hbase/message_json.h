/* HBase's messages as JSON, by their descriptors. A field keeps its name in the .proto file. Bytes take their printed
 * form, and an enum its value's name. A TableName is "namespace:table", a ServerName is "host,port,start code", and a
 * RegionSpecifier is the region's whole or encoded name. */
#pragma once

#include "base/json.h"
#include "hbase/names.h"

/* Leaves out the optional fields that are not set. NULL gives NULL. */
json_t *message_to_json(const void *message);
/* Protobuf's own mapping, in which the stock shell shows procedures: keys in camel case, bytes in base64, 64-bit
 * numbers as strings, no empty lists, and no short forms for names. */
json_t *message_to_standard_json(const void *message);
/* Refuses a key that is no field's, and a value of the wrong type. A null is as if absent. The caller frees the result.
 */
void *message_from_json(const ProtobufCMessageDescriptor *type, const json_t *value, GError **error);
