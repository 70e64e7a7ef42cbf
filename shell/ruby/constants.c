/* A bare key, such as NAME, is a constant that holds its own name. Any other stays an error, so that a typo is never
 * data. Each is defined when it is first used. */
#include "base/text.h"
#include "shell/ruby/internal.h"

/* All that the stock shell defines, and those in what `describe` prints. The commands' options count too. */
static const char KEYS[] =
    " ALLOW_PARTIAL_RESULTS ALL_METRICS ATTRIBUTES AUTHORIZATIONS BATCH CACHE CACHE_BLOCKS CLASSNAME CLONE_SFT"
    " CLUSTER_KEY COLUMN COLUMNS CONFIG CONFIGURATION CONSISTENCY DATA ENDPOINT_CLASSNAME FILTER FORMATTER"
    " FORMATTER_CLASS INTERVAL ISOLATION_LEVEL JAR_PATH LIMIT LOCALITY_THRESHOLD MAXLENGTH MAX_RESULT_SIZE METADATA"
    " METHOD METRICS NAME NAMESPACE NAMESPACES NONE NUMREGIONS POLICY PROPERTIES RAW READ_TYPE REGEX REGIONSERVER"
    " REGION_REPLICA_ID REMOTE_WAL_DIR REOPEN_REGIONS RESTORE_ACL REVERSED ROWPREFIXFILTER SERIAL SERVER_NAME"
    " SKIP_FLUSH SPLITALGO SPLITS SPLITS_FILE STARTROW STATE STOPROW TABLE TABLE_ATTRIBUTES TABLE_CFS TABLE_NAME"
    " TABLE_NAMES TIMERANGE TIMESTAMP TYPE USER VALUE VISIBILITY"
    /* Families */
    " BLOCKCACHE BLOCKSIZE BLOOMFILTER CACHE_BLOOMS_ON_WRITE CACHE_DATA_IN_L1 CACHE_DATA_ON_WRITE"
    " CACHE_INDEX_ON_WRITE COMPRESSION COMPRESSION_COMPACT COMPRESSION_COMPACT_MAJOR COMPRESSION_COMPACT_MINOR"
    " COMPRESS_TAGS DATA_BLOCK_ENCODING DFS_REPLICATION ENCODE_ON_DISK ENCRYPTION ENCRYPTION_KEY"
    " EVICT_BLOCKS_ON_CLOSE FOREVER INDEX_BLOCK_ENCODING IN_MEMORY IN_MEMORY_COMPACTION IS_MOB KEEP_DELETED_CELLS"
    " LENGTH MIN_VERSIONS MOB_COMPACT_PARTITION_POLICY MOB_THRESHOLD NEW_VERSION_BEHAVIOR PREFETCH_BLOCKS_ON_OPEN"
    " REPLICATION_SCOPE STORAGE_POLICY TTL VERSIONS"
    /* Tables */
    " COMPACTION_ENABLED DEFERRED_LOG_FLUSH DURABILITY ERASURE_CODING_POLICY FLUSH_POLICY IS_META IS_ROOT"
    " MAX_FILESIZE MEMSTORE_FLUSHSIZE MERGE_ENABLED NORMALIZATION_ENABLED NORMALIZER_TARGET_REGION_COUNT"
    " NORMALIZER_TARGET_REGION_SIZE NORMALIZER_TARGET_REGION_SIZE_MB OWNER PRIORITY READONLY"
    " REGION_MEMSTORE_REPLICATION REGION_REPLICATION SPLIT_ENABLED SPLIT_POLICY"
    /* Quotas */
    " CLUSTER DISABLE GLOBAL_BYPASS MACHINE NO_INSERTS NO_WRITES NO_WRITES_COMPACTIONS READ READ_CAPACITY_UNIT"
    " READ_NUMBER READ_SIZE REQUEST REQUEST_CAPACITY_UNIT REQUEST_NUMBER REQUEST_SIZE SCOPE SPACE THROTTLE"
    " THROTTLE_TYPE WRITE WRITE_CAPACITY_UNIT WRITE_NUMBER WRITE_SIZE ATOMIC_READ_SIZE ATOMIC_REQUEST_NUMBER"
    " ATOMIC_WRITE_SIZE REQUEST_HANDLER_USAGE_MS ";

static const char *const other_names[][2] = {
    {"STARTKEY", "STARTROW"}, {"ENDKEY", "STOPROW"}, {"ENDROW", "STOPROW"}, {"QUOTA_TABLE_NAME", "hbase:quota"}};

static bool check_option_name(const char *name, GError **error)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GPtrArray) commands = command_list(NULL);
    for (guint i = 0; i < commands->len; i++) {
        const Command *command = commands->pdata[i];
        for (const Param *const *options = command->options; options && *options; options++)
            g_ptr_array_add(groups, (void *)*options);
    }
    g_ptr_array_add(groups, NULL);
    const Param *const *all = (const Param *const *)groups->pdata;
    return option_find(all, name) || option_reject(all, name, false, error);
}

const char *constants_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++) {
        if (text_equal(name, other_names[i][0]))
            return other_names[i][1];
    }
    if (strpbrk(name, G_CSET_a_2_z))
        return fail_null(error, ERROR_USAGE, "uninitialized constant %s", name);
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(KEYS, word) || check_option_name(name, error) ? name : NULL;
}
