#include "hbase/layout.h"

#include "base/text.h"

char *layout_table_path(const char *table)
{
    return g_strdelimit(strchr(table, ':') ? g_strdup(table) : g_strconcat("default/", table, NULL), ":", '/');
}

char *layout_region_path(const char *table, const char *region, const char *family)
{
    g_autofree char *table_path = layout_table_path(table);
    return g_build_filename(LIVE_DIRECTORY, table_path, region, family, NULL);
}

char *layout_snapshot_path(const char *snapshot)
{
    return g_build_filename(SNAPSHOTS_DIRECTORY, snapshot, NULL);
}

void store_file_name_clear(StoreFileName *name)
{
    g_free(name->table);
    g_free(name->region);
    g_free(name->hfile);
    g_free(name->parent);
}

/* Wider than HBase's own pattern, which leaves out some of its MOB files. */
static bool is_hfile_name(const char *text)
{
    return *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

bool store_file_name_parse(const char *text, StoreFileName *name, GError **error)
{
    /* A table's name may hold '.' and '-', but nothing after the last '=' holds '='. */
    const char *equals = strrchr(text, '=');
    const char *rest = equals ? equals + 1 : text;
    *name = (StoreFileName){};
    if (equals) {
        g_autofree char *table = g_strdelimit(g_strndup(text, (gsize)(equals - text)), "=", ':');
        name->table = g_strdup(name_normal_table(table));
        name->region = g_strndup(rest, strcspn(rest, "-"));
        rest += strlen(name->region) + (strchr(rest, '-') != NULL);
    }
    const char *dot = strchr(rest, '.');
    name->hfile = g_strndup(rest, strcspn(rest, "."));
    name->parent = dot ? g_strdup(dot + 1) : NULL;
    if (is_hfile_name(name->hfile) && (!dot || name_is_encoded_region(name->parent)) &&
        (!equals || (name_is_encoded_region(name->region) && name_check_table(name->table, error))))
        return true;
    g_autofree char *shown = bytes_escape(bytes_of_string(text));
    return fail(error, ERROR_CORRUPT, "'%.300s' is not the name of an HFile, a link or a reference.", shown);
}

char *store_file_link_name(const char *table, const char *region, const char *hfile)
{
    return g_strdelimit(g_strdup_printf("%s=%s-%s", table, region, hfile), ":", '=');
}

void store_file_find_home(const StoreFileName *name, const char **table, const char **region)
{
    *table = name->table ? name->table : *table;
    *region = name->parent ? name->parent : *region;
    *region = name->region ? name->region : *region;
}
