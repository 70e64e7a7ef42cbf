/* Lets processes on other machines reach an HDFS store as this one does, with none of its files or lasting secrets. */
#pragma once

#include "files/store.h"

/* Refuses a store that others could not reach, and says why. */
bool delegation_check(const FileStore *store, GError **error);
/* For a store that has passed: where it is, as whom it is used, and what its new files get. This holds no secret. */
json_t *delegation_describe(const FileStore *store);
/* The other side. The description must outlive the store. */
FileStore *delegation_open(const Config *config, const json_t *description, GError **error);

/* Delegation tokens for those of some stores that need Kerberos. */
typedef struct Delegation Delegation;

/* The list ends in NULL, and its stores must outlive the result. */
Delegation *delegation_new(FileStore *const *stores, GError **error);
/* The tokens as a file for $HADOOP_TOKEN_FILE_LOCATION, or NULL if none is needed. */
GByteArray *delegation_format(const Delegation *delegation);
/* Call this every so often. It renews the tokens when that is due. */
bool delegation_keep_alive(Delegation *delegation, GError **error);
/* Cancels the tokens. */
void delegation_free(Delegation *delegation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Delegation, delegation_free)
