/* The group, and its commands that give a key or split keys. */
#include "commands/ddl/ddl.h"
#include "commands/dumping/text_options.h"
#include "commands/groups.h"
#include "commands/keys/internal.h"
#include "hbase/splits.h"
#include "tabular/keys/reading.h"

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

/* The values of the first fields, as far as they are given. */
static GPtrArray *choose_values(const KeyDesign *key, const json_t *args, GError **error)
{
    const json_t *row = json_object_get(args, "row"), *listed = json_object_get(args, "value");
    if (row && listed)
        return fail_null(error, ERROR_USAGE, "Give the values in order or as ROW, and not both.");
    if (json_array_size(listed) > key->count)
        return fail_null(error, ERROR_USAGE, "There are %zu values, and the key has %zu field(s).",
                         json_array_size(listed), key->count);
    GPtrArray *values = g_ptr_array_new_with_free_func(free_buffer);
    for (size_t i = 0; i < key->count; i++) {
        g_autofree char *name = bytes_escape(bytes_of_string(key->fields[i].name));
        const json_t *value = row ? json_object_get(row, name) : json_array_get(listed, i);
        if (!value)
            break;
        g_ptr_array_add(values, json_unescaped(value));
    }
    return values;
}

static json_t *row_key(Session *, const json_t *args, GError **error)
{
    g_autoptr(KeyDesign) key = key_parse(json_object_get(args, "key"), error);
    g_autoptr(GPtrArray) given = key ? choose_values(key, args, error) : NULL;
    if (!given)
        return NULL;
    if (given->len < key->count && !json_flag(args, "partial"))
        return fail_null(error, ERROR_USAGE, "The field %s has no value. For the start of a key, give PARTIAL => true.",
                         key->fields[given->len].name);
    Bytes values[MAX_KEY_FIELDS];
    for (guint i = 0; i < given->len; i++)
        values[i] = bytes_of_buffer(given->pdata[i]);
    g_autoptr(GString) built = g_string_new(NULL);
    return key_build_start(key, values, given->len, built, error) ? json_escaped(bytes_of_buffer(built)) : NULL;
}

static void render_key(GString *out, const json_t *, const json_t *key)
{
    g_string_append_printf(out, "%s\n", json_string_value(key));
}

static json_t *key_for_ruby(const json_t *, const json_t *key)
{
    g_autoptr(GString) bytes = json_unescaped(key);
    return json_stringn_nocheck(bytes->str, bytes->len);
}

static json_t *splits_of_file(Session *session, const json_t *args, gint64 *wanted, GError **error)
{
    g_autoptr(Records) records = records_open(session, json_text(args, "source"), args, error);
    g_autoptr(KeyDesign) key = records ? reading_bind_key(records, json_object_get(args, "key"), error) : NULL;
    g_auto(KeySample) sample = sample_new();
    if (!key || !reading_gather(session, records, key, &sample, error))
        return NULL;
    *wanted = json_int_or(args, "numregions", prefix_default_regions(key->prefix));
    sample_sort(&sample);
    return sample_splits_of_rows(&sample, key->prefix, *wanted);
}

static json_t *suggest_splits(Session *session, const json_t *args, GError **error)
{
    const char *source = json_text(args, "source");
    if (source && json_object_get(args, "salt_buckets"))
        return fail_null(error, ERROR_USAGE, "With a sample file, SALT_BUCKETS goes inside KEY.");
    if (!source && !json_object_get(args, "salt_buckets") && !json_object_get(args, "key"))
        return fail_null(error, ERROR_USAGE, "Give a table, a sample file with its KEY, a salted KEY or SALT_BUCKETS.");
    if (!source)
        return specs_splits(args, error);
    gint64 wanted = json_int_or(args, "numregions", DEFAULT_REGIONS);
    bool is_file = json_object_get(args, "key") || strchr(source, '/');
    json_t *splits = is_file ? splits_of_file(session, args, &wanted, error)
                             : existing_splits(session, source, args, &wanted, error);
    if (!splits && !is_file && g_file_test(source, G_FILE_TEST_IS_REGULAR))
        error_append(error, "To read the file of that name, give its KEY.");
    if (splits && (gint64)json_array_size(splits) + 1 < wanted)
        session_notice(session, "There are different keys for only %zu region(s).", json_array_size(splits) + 1);
    return splits;
}

/* As a splits file, which is read without the blanks around a key. */
static void render_splits(GString *out, const json_t *, const json_t *splits)
{
    json_each (key, splits) {
        for (const char *start = json_string_value(key), *at = start; *at; at++) {
            bool is_outer_blank = *at == ' ' && (at == start || !at[1]);
            g_string_append_len(out, is_outer_blank ? "\\x20" : at, is_outer_blank ? 4 : 1);
        }
        g_string_append_c(out, '\n');
    }
}

/* So that no time taken follows the keys, where it would pass for one. */
static int succeed(const json_t *)
{
    return EXIT_SUCCESS;
}

static const Param splits_options[] = {
    KEY_OPTION(false),
    {"numregions", PARAM_INT, "The default is the salt's buckets, the table's regions, or else 16.", .min = 2,
     .max = MAX_REGIONS},
    SALT_BUCKETS_OPTION,
    {"method", PARAM_STRING,
     "For a table: scan its keys to even out the rows, or read its files' indexes to even out the bytes. The default "
     "is to scan up to 64 MB.",
     .choices = "scan|index"},
    {},
};

static const Command commands[] = {
    {
        .name = "row_key",
        .summary = "Give the row key that a description makes of some values",
        .details = "KEY is a column's name, a list of fields, or a hash of FIELDS and, if wanted, SEPARATOR (by "
                   "default '#'), SALT_BUCKETS or HASH_PREFIX (a number of hex digits), HASH ('md5', the default, "
                   "'java' or 'java_abs') and HASH_FIELDS. A field is a column's name, or a hash of NAME and any of "
                   "PAD (a width), REVERSE, REVERSE_TIME and TYPE ('text', 'int' or 'long').",
        .params = PARAMS({"value", PARAM_BYTES, .optional = true, .list = true}),
        .options = OPTIONS(
            PARAMS(KEY_OPTION(true), {"row", PARAM_MAP, "The values by their fields' names, rather than in order."},
                   {"partial", PARAM_BOOL, "Take only the first fields, and give what their keys begin with."})),
        .example = "row_key 42, KEY => {FIELDS => [{NAME => 'id', PAD => 8}], SALT_BUCKETS => 16}\n"
                   "row_key 'ann', KEY => ['user', {NAME => 'time', REVERSE_TIME => true}], PARTIAL => true",
        .run = row_key,
        .render = render_key,
        .value = key_for_ruby,
        .is_function = true,
    },
    {
        .name = "suggest_splits",
        .summary = "Give split keys that share out a sample file, a salt, or a table's data evenly",
        .details =
            "The source is a file if there is a KEY or it has a slash, and otherwise a table. In Ruby the result "
            "suits create's SPLITS. From the command line it prints what suits SPLITS_FILE.",
        .params = PARAMS({"source", PARAM_STRING, .complete = COMPLETE_TABLE, .optional = true}),
        .options = OPTIONS(splits_options, text_options),
        .example = "suggest_splits 'orders.csv', KEY => 'id', NUMREGIONS => 8\n"
                   "suggest_splits SALT_BUCKETS => 16\nsuggest_splits 'orders', NUMREGIONS => 64",
        .run = suggest_splits,
        .render = render_splits,
        .returns = RETURNS_VALUE,
        .exit_status = succeed,
    },
    {},
};

const Command *const key_tables[] = {commands, design_commands, hotspot_commands, advice_commands, NULL};
