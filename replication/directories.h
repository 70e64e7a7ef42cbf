/* A snapshot's directory as one thing. A flat store cannot rename it, so there it counts only while it has its
 * description, which is the last file to come and the first to go. */
#pragma once

#include "hbase/layout.h"

bool directory_stands(FileStore *files, const char *directory, bool *stands, GError **error);
/* Fails with ERROR_EXISTS if another stands there. On a flat store, a failure may leave it standing in both places. */
bool directory_move(FileStore *files, const char *from, const char *to, GError **error);
bool directory_remove(FileStore *files, const char *directory, GError **error);
