/* The handshakes that open connections to a secure HDFS. */
#pragma once

#include "files/hdfs/hdfs.h"

enum { IPC_MAX_REPLY_SIZE = 128 << 20 };

/* namenode_login.c */

/* Whether the store's URL names a user, which asks for simple authentication. */
bool hdfs_names_user(const HdfsStore *store);
bool hdfs_uses_kerberos(const HdfsStore *store);
/* Sends the preamble, logs in with the delegation token, or for NULL with Kerberos, and gives the socket its
 * protection. */
bool namenode_log_in(const Reach *reach, Socket *socket, const char *host, const Hdfs__Token *token, GError **error);

/* datanode_login.c */

/* Dials the node, and logs in if the cluster needs that. A token or key that it refuses gives ERROR_MOVED. */
Socket *datanode_dial(HdfsStore *store, const Hdfs__DatanodeInfo *node, const Hdfs__Token *token, GError **error);
/* Sets that error, and returns NULL. */
void *datanode_refuse_token(const Socket *socket, GError **error);
