/* What the fuzz targets share. */
#pragma once

#include "base/wire.h"
#include "files/store.h"

typedef struct Seeds Seeds;

typedef struct {
    const char *name;
    /* Says whether the input was decoded to its end. A broken promise, such as a round trip, aborts. */
    bool (*run)(Bytes input, GError **error);
    void (*sow)(Seeds *seeds);
} Target;

/* Each ends in {}. */
extern const Target handler_targets[], hbase_targets[], hdfs_targets[], hfile_targets[], serve_targets[],
    shard_targets[], stored_targets[], text_targets[];

/* seeds.c */

struct Seeds {
    const Target *target;
    const char *directory;
    int count;
};

/* These run the seed, which shows that the target gets through its decoder, and save it. They take over the array. */
void seed_good(Seeds *seeds, GByteArray *seed);
void seed_bad(Seeds *seeds, GByteArray *seed, const char *part_of_error);

/* For making seeds. Each of the others appends, and gives `out`. */
GByteArray *seed_of(const char *text);
GByteArray *append(GByteArray *out, Bytes bytes);
GByteArray *append_text(GByteArray *out, const char *text);
GByteArray *append_frame(GByteArray *out, Bytes bytes);
/* A message is given as in hbase/message_json.h, with single quotes. */
GByteArray *append_message(GByteArray *out, const ProtobufCMessageDescriptor *type, const char *json);
GByteArray *append_delimited(GByteArray *out, const ProtobufCMessageDescriptor *type, const char *json);
json_t *json_quoted(const char *text);

/* An input may have several parts, with this between them. */
#define NEXT_PART "\n~~\n"
/* Takes the first part off `rest`, whose data is NULL after the last. */
Bytes take_part(Bytes *rest);

/* world.c: the program's servers, clock and KDC are stand-ins, and the kernel refuses it every new socket. */

void world_seal(void);
/* Whatever is dialled next has sent the first part and then falls silent, and so on. After the last, none answers. */
void world_set_peers(Bytes parts);
void world_hang_up(void);
/* A cluster's settings, with no site files. */
const json_t *world_cluster(void);
/* A local path that has these contents until the next call. */
const char *world_file(Bytes contents);

/* memory_store.c */

/* Every path is one file, with these contents until some are written. Every directory lists it under this name. */
FileStore *memory_store_new(const char *name, Bytes contents);

/* hbase_targets.c */

/* A block of the five cells that hbase:meta has for the only region of table t. */
GByteArray *row_of_meta(void);
