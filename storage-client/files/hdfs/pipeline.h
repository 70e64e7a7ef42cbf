/* Writes one block through a chain of DataNodes. A node that fails is marked, so that the next block avoids it. */
#pragma once

#include "files/hdfs/hdfs.h"

typedef struct Pipeline Pipeline;

enum { PIPELINE_MAX_PACKET = 4 << 20 };

/* The block must outlive the pipeline. Its num_bytes grows with each packet. */
Pipeline *pipeline_open(HdfsStore *store, Hdfs__LocatedBlock *block, GError **error);
void pipeline_close(Pipeline *pipeline);

/* All packets but a block's last hold a multiple of FILE_SUM_SPAN bytes. */
bool pipeline_send(Pipeline *pipeline, Bytes data, Bytes sums, GError **error);
/* Returns once every node has checked and stored every packet. */
bool pipeline_finish(Pipeline *pipeline, GError **error);
