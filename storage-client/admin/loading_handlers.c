#include "admin/loading.h"
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/layout.h"
#include "hbase/loading.pb-c.h"
#include "hbase/meta.h"

json_t *handle_load_settings(HBase *hbase, const json_t *, GError **)
{
    g_autofree char *zstd = site_get(hbase->reach->site, "hbase.io.compress.zstd.codec", "");
    g_autofree char *replicates = site_get(hbase->reach->site, "hbase.replication.bulkload.enabled", "false");
    return json_pack("{sb sb}", "frames_zstd", g_str_has_prefix(zstd, "org.apache.hadoop.hbase."), "replicates",
                     g_ascii_strcasecmp(replicates, "true") == 0);
}

char *loading_path(const char *table, const char *name)
{
    g_autofree char *table_path = layout_table_path(table);
    return g_strconcat(".hbsh/staging/", table_path, "/load-", name, NULL);
}

/* A server takes a path with no scheme to be in its root's file system, by whatever name it knows that. */
static char *root_path(const HBase *hbase, GError **error)
{
    g_autofree char *reached = hbase_root_url(hbase);
    g_autofree char *url = site_get(hbase->reach->site, "hbase.rootdir", reached);
    if (!url)
        return fail_null(error, ERROR_USAGE,
                         "A bulk load needs hbase.rootdir in the site files, or root in hbsh.conf.");
    g_autoptr(GRegex) origin = g_regex_new("^[^/:]+:(//[^/]*)?", G_REGEX_RAW, 0, NULL);
    g_autofree char *path = g_regex_replace_literal(origin, url, -1, 0, "", 0, NULL);
    return g_strconcat("/", path + strspn(path, "/"), NULL);
}

static bool add_file(Pb__BulkLoadHFileRequest *request, const char *root, const char *table, const char *name,
                     const json_t *family, GError **error)
{
    size_t length = strlen(name);
    if (length == 0 || length > 100 || strspn(name, G_CSET_a_2_z G_CSET_DIGITS "-") != length)
        return fail(error, ERROR_USAGE, "A staged file's name has only a to z, digits and hyphens, unlike '%.100s'.",
                    name);
    g_autofree char *below = loading_path(table, name);
    Pb__BulkLoadHFileRequest__FamilyPath *file = wire_new(&pb__bulk_load_hfile_request__family_path__descriptor);
    file->family = json_take_bytes(family);
    file->path = g_build_filename(root, below, NULL);
    wire_append(request, family_path, file);
    return true;
}

typedef struct {
    Pb__BulkLoadHFileRequest request;
    int timeout_seconds;
    bool loaded;
} Loading;

static bool load_into(HBase *hbase, const Region *region, void *context, GError **error)
{
    Loading *loading = context;
    Pb__RegionSpecifier specifier = region_specifier(region);
    Pb__BulkLoadHFileRequest request = loading->request;
    request.region = &specifier;
    RpcCall call = {"BulkLoadHFile", &request, &pb__bulk_load_hfile_response__descriptor};
    Rpc *rpc = hbase_connection(hbase, &region->server, SERVICE_CLIENT, error);
    guint32 id;
    if (!rpc || !rpc_send(rpc, &call, &id, error))
        return false;
    /* The region flushes first. */
    rpc_set_timeout(rpc, loading->timeout_seconds);
    pb_auto Pb__BulkLoadHFileResponse *reply = rpc_receive(rpc, id, call.reply, error);
    loading->loaded = reply && reply->loaded;
    return reply != NULL;
}

json_t *handle_load_files(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autofree char *root = root_path(hbase, error);
    if (!root)
        return NULL;
    pb_auto Pb__BulkLoadHFileRequest *request = wire_new(&pb__bulk_load_hfile_request__descriptor);
    /* Among cells with one timestamp, the loaded ones are then the newest. */
    request->assign_seq_num = true;
    const char *name;
    json_t *family;
    json_object_foreach (json_object_get(input, "files"), name, family) {
        if (!add_file(request, root, table, name, family, error))
            return NULL;
    }
    g_autoptr(GString) row = json_unescaped(json_object_get(input, "row"));
    Loading loading = {*request, servers_patience(hbase, input)};
    RowAction action = {table, bytes_of_buffer(row), .effect = EFFECT_ONCE, .act = load_into, .context = &loading};
    return meta_with_region(hbase, &action, error) ? json_pack("{sb}", "loaded", loading.loaded) : NULL;
}
