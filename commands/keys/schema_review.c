/* What advise finds in a table's schema. */
#include "commands/keys/review.h"
#include "hbase/schema.h"

#define COMPACTION_PERIOD "hbase.hregion.majorcompaction"

enum { MOST_FAMILIES = 3 };

static const json_t *families_of(const Review *review)
{
    return json_object_get(review->schema, "families");
}

bool review_families(Review *review, GError **)
{
    size_t count = json_array_size(families_of(review));
    if (count > MOST_FAMILIES)
        review_add(review, "many_families", g_strdup_printf("dump_table '%1$s', TO => './%1$s.csv'", review->table),
                   "It has %zu column families, each with a memstore and files in every region. Dump it, and import it "
                   "into a table with at most %d.",
                   count, MOST_FAMILIES);
    return true;
}

/* The master refuses a codec that it cannot load. GZ comes with Java. */
static const char *choose_codec(const Review *review, GError **error)
{
    json_t *input = json_pack("{ss s{s{} s{} s[{ss s{ss ss} s{}}]}}", "table", review->table, "schema", "attributes",
                              "configuration", "families", "name", "f", "attributes", "COMPRESSION", "SNAPPY",
                              "VERSIONS", "1", "configuration");
    if (admin_do(review->cluster, ADMIN_CHECK_SCHEMA, input, error))
        return "'SNAPPY'";
    return error_forgive(error, ERROR_FAILED) || error_forgive(error, ERROR_DENIED) ? "'GZ'" : NULL;
}

static bool has_codec(const json_t *family, const char *attribute)
{
    return schema_setting(family, attribute) && !schema_setting_is(family, attribute, "NONE");
}

bool review_compression(Review *review, GError **error)
{
    json_each (family, families_of(review)) {
        if (has_codec(family, "COMPRESSION") || has_codec(family, "COMPRESSION_COMPACT") ||
            has_codec(family, "COMPRESSION_COMPACT_MAJOR"))
            continue;
        if (!review->codec && !(review->codec = choose_codec(review, error)))
            return false;
        review_add(review, "no_compression", review_alter(review, family, "COMPRESSION", review->codec),
                   "Family %s is not compressed. With a codec, its files shrink as they are next compacted.",
                   json_text(family, "name"));
    }
    return true;
}

bool review_encodings(Review *review, GError **)
{
    json_each (family, families_of(review)) {
        if (!schema_setting_is(family, "DATA_BLOCK_ENCODING", "PREFIX_TREE"))
            continue;
        g_autofree char *alter = review_alter(review, family, "DATA_BLOCK_ENCODING", "'FAST_DIFF'");
        g_autofree char *name = review_quote(json_text(family, "name"));
        review_add(review, "prefix_tree", g_strdup_printf("%s; major_compact '%s', %s", alter, review->table, name),
                   "Family %s has the PREFIX_TREE encoding, which can hang a compaction and which HBase 2 cannot read. "
                   "Its files and snapshots keep it until they are rewritten.",
                   json_text(family, "name"));
    }
    return true;
}

bool review_durability(Review *review, GError **)
{
    if (schema_setting_is(review->schema, "DURABILITY", "SKIP_WAL"))
        review_add(review, "skipped_wal", g_strdup_printf("alter '%s', DURABILITY => 'USE_DEFAULT'", review->table),
                   "Its writes skip the WAL, so they are not replicated, and a server that dies loses the latest. For "
                   "a fast load, use import_table.");
    return true;
}

static bool is_timed(const char *period)
{
    return period && g_ascii_strtoll(period, NULL, 10) > 0;
}

/* A family's own period overrides its table's, and that the cluster's. */
bool review_compaction_timer(Review *review, GError **error)
{
    const char *policy = json_text(review->policies, review->table);
    const json_t *identity = policy ? cluster_identity(review->cluster, error) : NULL;
    if (!identity)
        return !policy;
    const char *period = schema_setting(review->schema, COMPACTION_PERIOD);
    bool table_is_timed = period ? is_timed(period) : json_int(identity, "major_compaction_ms") > 0;
    bool is_inherited = false;
    g_autoptr(GString) changes = g_string_new(NULL);
    json_each (family, families_of(review)) {
        g_autofree char *name = review_quote(json_text(family, "name"));
        is_inherited |= !schema_setting(family, COMPACTION_PERIOD);
        if (is_timed(schema_setting(family, COMPACTION_PERIOD)))
            g_string_append_printf(changes, ", {NAME => %s, CONFIGURATION => {'" COMPACTION_PERIOD "' => '0'}}", name);
    }
    if (table_is_timed && is_inherited)
        g_string_append(changes, ", {CONFIGURATION => {'" COMPACTION_PERIOD "' => '0'}}");
    if (changes->len > 0)
        review_add(review, "timed_compactions", g_strdup_printf("alter '%s'%s", review->table, changes->str),
                   "Policy %s compacts it, and HBase's own timer does so too, at any hour.", policy);
    return true;
}
