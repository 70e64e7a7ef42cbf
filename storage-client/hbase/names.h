/* HBase's rules for names. A name that passes them is also safe as one part of a path. */
#pragma once

#include "base/wire.h"
#include "hbase/hbase.pb-c.h"

enum { MAX_NAME_LENGTH = 255, MAX_ROW_LENGTH = 32767, ENCODED_NAME_LENGTH = 32 };

#define META_TABLE "hbase:meta"

bool name_check_namespace(const char *name, GError **error);
bool name_check_table(const char *name, GError **error);
bool name_check_snapshot(const char *name, GError **error);
bool name_check_family(Bytes name, GError **error);
bool name_is_encoded_region(const char *name);

/* The name as HBase prints it, with no "default:". It points into the argument. */
const char *name_normal_table(const char *table);
/* The result points into the argument. */
Pb__TableName name_split_table(const char *table);
char *name_join_table(const Pb__TableName *table);

/* table,start key,id.encoded name. */
GString *name_of_region(const Pb__RegionInfo *region);
/* The MD5 that names a region's directory. */
void name_encode_region(const Pb__RegionInfo *region, char encoded[ENCODED_NAME_LENGTH + 1]);
/* host,port,start code */
char *name_of_server(const Pb__ServerName *server);
/* The reverse. The caller frees the message. */
Pb__ServerName *name_parse_server(const char *name, GError **error);
