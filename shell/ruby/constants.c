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
    /* What comes along from the Java classes that name those */
    " COMPARATOR COMPARATOR_IGNORE_REPLICATION IS_MOB_BYTES MOB_COMPACT_PARTITION_POLICY_BYTES MOB_THRESHOLD_BYTES"
    " NAMESPACE_COL_DESC_BYTES NAMESPACE_FAMILY_INFO NAMESPACE_FAMILY_INFO_BYTES NAMESPACE_TABLEDESC OWNER_KEY"
    " REPLICATION_SCOPE_BYTES"
    /* Key descriptions */
    " FIELDS HASH HASH_FIELDS HASH_PREFIX PAD REVERSE REVERSE_TIME SALT_BUCKETS SEPARATOR"
    /* Quotas */
    " CLUSTER DISABLE GLOBAL_BYPASS MACHINE NO_INSERTS NO_WRITES NO_WRITES_COMPACTIONS READ READ_CAPACITY_UNIT"
    " READ_NUMBER READ_SIZE REQUEST REQUEST_CAPACITY_UNIT REQUEST_NUMBER REQUEST_SIZE SCOPE SPACE THROTTLE"
    " THROTTLE_TYPE WRITE WRITE_CAPACITY_UNIT WRITE_NUMBER WRITE_SIZE ATOMIC_READ_SIZE ATOMIC_REQUEST_NUMBER"
    " ATOMIC_WRITE_SIZE REQUEST_HANDLER_USAGE_MS ";

static const char *const other_names[][2] = {
    {"STARTKEY", "STARTROW"}, {"ENDKEY", "STOPROW"}, {"ENDROW", "STOPROW"}, {"QUOTA_TABLE_NAME", "hbase:quota"}};

static bool is_key(const char *name)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(KEYS, word);
}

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
    return is_key(name) || check_option_name(name, error) ? name : NULL;
}

const char *constants_find_in_java(const char *owner, const char *name)
{
    static const char *const values[][3] = {
        {"HConstants", "FOREVER", "2147483647"},
        {"HConstants", "ALL_VERSIONS", "2147483647"},
        {"HConstants", "LATEST_TIMESTAMP", "9223372036854775807"},
        {"HConstants", "REPLICATION_SCOPE_LOCAL", "0"},
        {"HConstants", "REPLICATION_SCOPE_GLOBAL", "1"},
        {"HConstants", "MINUTE_IN_SECONDS", "60"},
        {"HConstants", "HOUR_IN_SECONDS", "3600"},
        {"HConstants", "DAY_IN_SECONDS", "86400"},
        {"HConstants", "WEEK_IN_SECONDS", "604800"},
        {"HConstants", "DEFAULT_BLOCKSIZE", "65536"},
        {"HConstants", "DEFAULT_MAX_FILE_SIZE", "10737418240"},
        {"HConstants", "MAX_ROW_LENGTH", "32767"},
        {"HConstants", "NAME", "'NAME'"},
        {"HConstants", "VERSIONS", "'VERSIONS'"},
        {"HConstants", "IN_MEMORY", "'IN_MEMORY'"},
        {"HConstants", "METADATA", "'METADATA'"},
        {"HConstants", "CONFIGURATION", "'CONFIGURATION'"},
        {"Integer", "MAX_VALUE", "2147483647"},
        {"Integer", "MIN_VALUE", "(-2147483648)"},
        {"Long", "MAX_VALUE", "9223372036854775807"},
        {"Long", "MIN_VALUE", "(-9223372036854775807 - 1)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (g_str_has_suffix(owner, values[i][0]) && text_equal(name, values[i][1]))
            return values[i][2];
    }
    return g_str_has_suffix(owner, "Descriptor") && is_key(name) ? "'\\2'" : NULL;
}
