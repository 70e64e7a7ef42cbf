/* The attributes of families and tables. HBase stores each under its name in upper case. */
#include "commands/ddl/ddl.h"
#include "commands/keys/keys.h"
#include "hbase/schema.h"

#define CODECS "NONE|GZ|SNAPPY|LZ4|ZSTD|LZO|BZIP2|LZMA|BROTLI"

const Param family_attributes[] = {
    {"blockcache", PARAM_BOOL},
    {"blocksize", PARAM_SIZE, .min = 1, .max = G_MAXINT32},
    {"bloomfilter", PARAM_STRING, .choices = "NONE|ROW|ROWCOL|ROWPREFIX_FIXED_LENGTH"},
    {"cache_blooms_on_write", PARAM_BOOL},
    {"cache_data_on_write", PARAM_BOOL},
    {"cache_index_on_write", PARAM_BOOL},
    {"compress_tags", PARAM_BOOL},
    {"compression", PARAM_STRING, .choices = CODECS},
    {"compression_compact", PARAM_STRING, .choices = CODECS},
    {"compression_compact_major", PARAM_STRING, .choices = CODECS},
    {"compression_compact_minor", PARAM_STRING, .choices = CODECS},
    {"data_block_encoding", PARAM_STRING, .choices = BLOCK_ENCODINGS},
    {"dfs_replication", PARAM_INT, .max = G_MAXINT16},
    {"encryption", PARAM_STRING, .choices = "AES"},
    {"encryption_key", PARAM_BYTES,
     "Refused: wrapping a key takes the cluster's Java key store. With ENCRYPTION alone, the servers make a key for "
     "each file."},
    {"evict_blocks_on_close", PARAM_BOOL},
    {"in_memory", PARAM_BOOL},
    {"in_memory_compaction", PARAM_STRING, .choices = "NONE|BASIC|EAGER|ADAPTIVE"},
    {"index_block_encoding", PARAM_STRING, .choices = "NONE"},
    {"is_mob", PARAM_BOOL},
    {"keep_deleted_cells", PARAM_STRING, .choices = "TRUE|FALSE|TTL"},
    {"min_versions", PARAM_INT, .max = G_MAXINT32},
    {"mob_compact_partition_policy", PARAM_STRING, .choices = "DAILY|WEEKLY|MONTHLY"},
    {"mob_threshold", PARAM_SIZE},
    {"new_version_behavior", PARAM_BOOL},
    {"prefetch_blocks_on_open", PARAM_BOOL},
    {"replication_scope", PARAM_INT, .max = 1},
    {"storage_policy", PARAM_STRING, .choices = "HOT|WARM|COLD|ONE_SSD|ALL_SSD|LAZY_PERSIST|ALL_NVDIMM|PROVIDED|NONE"},
    {"ttl", PARAM_DURATION, "Seconds, a time such as '2 DAYS', or 'FOREVER'.", .min = 1, .max = G_MAXINT32},
    {"versions", PARAM_INT, .min = 1, .max = G_MAXINT32},
    {},
};

const Param table_attributes[] = {
    {"compaction_enabled", PARAM_BOOL},
    {"durability", PARAM_STRING, .choices = "USE_DEFAULT|SKIP_WAL|ASYNC_WAL|SYNC_WAL|FSYNC_WAL"},
    {"erasure_coding_policy", PARAM_BYTES},
    {"flush_policy", PARAM_BYTES},
    {"max_filesize", PARAM_SIZE},
    {"memstore_flushsize", PARAM_SIZE},
    {"merge_enabled", PARAM_BOOL},
    {"normalization_enabled", PARAM_BOOL},
    {"normalizer_target_region_count", PARAM_INT, .max = G_MAXINT32},
    {"normalizer_target_region_size", PARAM_INT},
    {"normalizer_target_region_size_mb", PARAM_INT},
    {"owner", PARAM_BYTES},
    {"priority", PARAM_INT, .min = G_MININT32, .max = G_MAXINT32},
    {"readonly", PARAM_BOOL},
    {"region_memstore_replication", PARAM_BOOL},
    {"region_replication", PARAM_INT, .min = 1, .max = G_MAXUINT16},
    {"split_enabled", PARAM_BOOL},
    {"split_policy", PARAM_BYTES},
    {},
};

#define NO_EFFECT "Has no effect. Older releases print it in describe."

const Param obsolete_attributes[] = {
    {"cache_data_in_l1", PARAM_BOOL, NO_EFFECT},
    {"encode_on_disk", PARAM_BOOL, NO_EFFECT},
    {},
};

const Param shared_attributes[] = {
    {"name", PARAM_BYTES, "The family that the hash is about.", COMPLETE_FAMILY, .list = true},
    {"configuration", PARAM_MAP, "Settings for the family, or for the table if the hash has no NAME."},
    {"metadata", PARAM_MAP, "Attributes of your own, likewise."},
    {"coprocessor", PARAM_ANY,
     "'JAR|CLASS|PRIORITY|KEY=VALUE,...', a class name, or a hash of CLASSNAME, JAR_PATH, PRIORITY and PROPERTIES."},
    {"table_attributes", PARAM_ANY, "A hash of the table's attributes, as describe prints it."},
    {},
};

const Param split_options[] = {
    {"splits", PARAM_ANY, "The split keys. \\xNN stands for a byte.", .list = true},
    {"splits_file", PARAM_STRING, "A file of split keys, one a line."},
    {"numregions", PARAM_INT, "How many regions SPLITALGO, SALT_BUCKETS or KEY makes."},
    {"splitalgo", PARAM_STRING, "HexStringSplit, DecimalStringSplit or UniformSplit."},
    SALT_BUCKETS_OPTION,
    {"key", PARAM_ANY, "A key description, whose salt or hash prefix gives the split keys.", .list = true},
    {"method", PARAM_STRING, .choices = "table_att"},
    {},
};

const Param alter_options[] = {
    {"method", PARAM_STRING,
     "Delete the family NAME, unset the attributes or settings NAME, or remove the coprocessor CLASSNAME.",
     .choices = "delete|table_att|table_att_unset|table_conf_unset|table_remove_coprocessor"},
    {"classname", PARAM_BYTES, "The coprocessors to remove.", .list = true},
    {"reopen_regions", PARAM_BOOL, "With false, each region keeps the old schema until it is next opened."},
    {"delete", PARAM_BYTES, "A family to delete.", COMPLETE_FAMILY},
    {},
};
