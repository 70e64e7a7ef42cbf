#include "replication/compaction/need.h"

#include "base/text.h"
#include "hbase/schema.h"
#include "replication/compaction/rewrite.h"
#include "replication/encoding.h"
#include "replication/locality/placement.h"

static char *family_of(const json_t *file)
{
    const char *text = json_is_string(file) ? json_string_value(file) : "";
    return bytes_escape((Bytes){strcspn(text, "/"), (guint8 *)text});
}

static const json_t *settings_of(const Need *need, const json_t *file)
{
    g_autofree char *name = family_of(file);
    return json_find(json_object_get(need->schema, "families"), "name", name);
}

json_t *need_chosen_files(const Need *need, const json_t *files)
{
    const char *wanted = json_text(need->options, "family");
    json_t *chosen = json_array();
    json_each (file, files) {
        g_autofree char *family = family_of(file);
        if (json_is_string(file) && (!wanted || text_equal(family, wanted)))
            json_array_append(chosen, file);
    }
    return chosen;
}

/* A lone file that a major compaction wrote changes as its cells expire, or its blocks get far away. */
static bool would_change(const Need *need, const json_t *load, const json_t *files, size_t most_in_a_store)
{
    json_each (file, files) {
        const json_t *family = settings_of(need, file);
        if (compaction_is_reference(json_string_value(file)) ||
            (schema_setting(family, "TTL") && !schema_setting_is(family, "TTL", "2147483647")))
            return true;
    }
    /* Where files lie on no server's host, as on S3, the locality is 0 and stays so. */
    double locality = json_number_value(json_object_get(load, "data_locality"));
    return most_in_a_store > 1 || json_int(load, "last_major_compaction_ts") == 0 ||
           (locality < GOOD_LOCALITY && (locality > 0 || json_object_get(need->options, "max_locality")));
}

NeedVerdict need_judge(const Need *need, const json_t *load, const json_t *files)
{
    json_auto_t *counts = json_object();
    gint64 most = 0;
    json_each (file, files) {
        g_autofree char *family = family_of(file);
        json_object_set_new(counts, family, json_integer(json_int(counts, family) + 1));
        most = MAX(most, json_int(counts, family));
    }
    const json_t *options = need->options;
    const json_t *max_locality = json_object_get(options, "max_locality");
    gint64 last = json_int(load, "last_major_compaction_ts");
    bool is_chosen =
        most >= json_int_or(options, "min_files", 1) && last < json_int_or(options, "since", G_MAXINT64) &&
        (!json_int(options, "min_age") || last <= need->now_ms - json_int(options, "min_age") * 1000) &&
        (!max_locality || json_number_value(json_object_get(load, "data_locality")) <= json_number_value(max_locality));
    if (!is_chosen)
        return NEED_NONE;
    return would_change(need, load, files, (size_t)most) ? NEED_SURE : NEED_IF_OUTDATED;
}

static const char *major_codec(const json_t *family)
{
    static const char *const keys[] = {"COMPRESSION_COMPACT_MAJOR", "COMPRESSION_COMPACT", "COMPRESSION"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (schema_setting(family, keys[i]))
            return schema_setting(family, keys[i]);
    }
    return codec_name(CODEC_NONE);
}

static bool is_same_encoding(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a ? a : "NONE", b ? b : "NONE") == 0;
}

bool need_is_outdated(const Need *need, const json_t *file, const HFileInfo *info)
{
    const json_t *family = settings_of(need, file);
    /* Reading that encoding can hang a compaction. A file whose trailer cannot be read shows no codec. */
    if (text_equal(info->encoding, DROPPED_ENCODING) || (info->is_opaque && info->codec == CODEC_NONE))
        return false;
    return g_ascii_strcasecmp(codec_name(info->codec), major_codec(family)) != 0 ||
           (!info->is_opaque && !is_same_encoding(info->encoding, schema_setting(family, ENCODING_SETTING)));
}
