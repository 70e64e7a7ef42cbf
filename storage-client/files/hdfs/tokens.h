/* Hadoop's files of delegation tokens, which let a process act for a user without Kerberos. */
#pragma once

#include "files/hdfs/hdfs.h"

#define TOKEN_FILE_VARIABLE "HADOOP_TOKEN_FILE_LOCATION"

/* The tokens that hbsh fetches for its own workers have this kind, and the store's URL as their service. YARN carries
 * a kind that it does not know without trying to renew it, which it could not do in another realm. */
#define OWN_TOKEN_KIND "HBSH_DELEGATION_TOKEN"

/* Gives the Hdfs__Token items of a file in either of Hadoop's formats, or NULL if it is damaged. */
GPtrArray *tokens_parse(Bytes file);
/* Writes the format that every release of Hadoop reads. */
GByteArray *tokens_format(const GPtrArray *tokens);

/* The token for this store in the file that the environment names. Gives NULL with no error if there is none, or if the
 * cluster's settings name a principal. */
Hdfs__Token *tokens_find(const HdfsStore *store, GError **error);
