#include "admin/find.h"
#include "admin/loading.h"
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/layout.h"
#include "hbase/loading.pb-c.h"
#include "hbase/meta.h"

json_t *handle_load_settings(HBase *hbase, const json_t *, GError **)
{
    g_autofree char *zstd = site_get(hbase->reach->site, "hbase.io.compress.zstd.codec", "");
    return json_pack("{sb sb}", "frames_zstd", g_str_has_prefix(zstd, "org.apache.hadoop.hbase."), "replicates",
                     site_flag(hbase->reach->site, "hbase.replication.bulkload.enabled"));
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

static char *read_origin(const HBase *hbase, const char *table, GError **error)
{
    enum { MAX_NOTE_SIZE = 64 << 10 };
    g_autofree char *path = loading_path(table, LOADING_ORIGIN);
    g_autoptr(FileStore) root = find_root(hbase, error);
    g_autoptr(GByteArray) text = root ? file_load(root, path, MAX_NOTE_SIZE, error) : NULL;
    json_auto_t *note = text ? json_loadb((char *)text->data, text->len, 0, NULL) : NULL;
    if (json_int(note, "format") == LOADING_ORIGIN_FORMAT && json_text(note, "directory"))
        return g_strdup(json_text(note, "directory"));
    if (text || error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_USAGE, "No running load of %s has named a directory to move files from.", table);
    return NULL;
}

/* `origin` is filled in on first need. */
static char *find_file(const HBase *hbase, const char *table, const char *printed, char **origin, GError **error)
{
    if (g_regex_match_simple("\\A[a-z0-9-]{1,100}\\z", printed, G_REGEX_RAW, 0)) {
        g_autofree char *root = root_path(hbase, error);
        g_autofree char *below = loading_path(table, printed);
        return root ? g_build_filename(root, below, NULL) : NULL;
    }
    g_autoptr(GString) name = bytes_unescape(bytes_of_string(printed), error);
    if (!name || !g_utf8_validate_len(name->str, name->len, NULL) ||
        !g_regex_match_simple("\\A[^./][^/]*/[^./][^/]*\\z", name->str, G_REGEX_RAW, 0))
        return fail_null(error, ERROR_USAGE,
                         "A staged file's name has only a to z, digits and hyphens, unlike '%.100s'.", printed);
    if (!*origin)
        *origin = read_origin(hbase, table, error);
    return *origin ? g_build_filename(*origin, name->str, NULL) : NULL;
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
    g_autofree char *origin = NULL;
    pb_auto Pb__BulkLoadHFileRequest *request = wire_new(&pb__bulk_load_hfile_request__descriptor);
    /* Among cells with one timestamp, the loaded ones are then the newest. */
    request->assign_seq_num = true;
    const char *name;
    json_t *family;
    json_object_foreach (json_object_get(input, "files"), name, family) {
        Pb__BulkLoadHFileRequest__FamilyPath *file = wire_new(&pb__bulk_load_hfile_request__family_path__descriptor);
        wire_append(request, family_path, file);
        file->family = json_take_bytes(family);
        if (!(file->path = find_file(hbase, table, name, &origin, error)))
            return NULL;
    }
    g_autoptr(GString) row = json_unescaped(json_object_get(input, "row"));
    Loading loading = {*request, servers_patience(hbase, input)};
    RowAction action = {table, bytes_of_buffer(row), .effect = EFFECT_ONCE, .act = load_into, .context = &loading};
    return meta_with_region(hbase, &action, error) ? json_pack("{sb}", "loaded", loading.loaded) : NULL;
}
