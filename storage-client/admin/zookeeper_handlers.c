/* The cluster as ZooKeeper has it, which needs no master. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/discovery.h"

enum { MAX_DEPTH = 8, MAX_ZNODES = 100000, STATISTICS_SECONDS = 2 };

/* After a failure, the reads below do nothing, so that one check serves a run of them. A znode that is absent, or
 * that goes meanwhile, reads as empty. */
typedef struct {
    const HBase *hbase;
    ZooKeeper *zookeeper;
    json_t *znodes;
    GError **error;
} Dump;

static GByteArray *data_of(const Dump *dump, const char *path)
{
    GByteArray *data = *dump->error ? NULL : zookeeper_read(dump->zookeeper, path, dump->error);
    error_forgive(dump->error, ERROR_NOT_FOUND);
    return data ? data : g_byte_array_new();
}

static GPtrArray *children_of(const Dump *dump, const char *path)
{
    GPtrArray *names = *dump->error ? NULL : zookeeper_list(dump->zookeeper, path, dump->error);
    error_forgive(dump->error, ERROR_NOT_FOUND);
    return names ? names : g_ptr_array_new();
}

static char *path_of(const Dump *dump, const char *setting, const char *usual)
{
    g_autofree char *child = site_get(dump->hbase->reach->site, setting, usual);
    return discover_znode(dump->hbase, child);
}

static json_t *names_under(const Dump *dump, const char *path)
{
    g_autoptr(GPtrArray) children = children_of(dump, path);
    json_t *names = json_array();
    for (guint i = 0; i < children->len; i++)
        json_array_append_new(names, json_escaped(bytes_of_string(children->pdata[i])));
    return names;
}

/* The znodes of the master and of hbase:meta both begin with a server. */
static json_t *server_in(const Dump *dump, const char *path)
{
    g_autoptr(GByteArray) data = data_of(dump, path);
    pb_auto Pb__Master *message = wire_unpack_magic(&pb__master__descriptor, discover_znode_contents(data));
    g_autofree char *name = message ? name_of_server(message->master) : NULL;
    return name ? json_escaped(bytes_of_string(name)) : json_null();
}

static json_t *meta_servers(const Dump *dump, const GPtrArray *top)
{
    g_autofree char *prefix = site_get(dump->hbase->reach->site, "zookeeper.znode.metaserver", "meta-region-server");
    json_t *servers = json_array();
    for (guint i = 0; i == 0 || i < top->len; i++) {
        g_autofree char *child = i ? g_strdup_printf("%s-%u", prefix, i) : g_strdup(prefix);
        if (i > 0 && !g_ptr_array_find_with_equal_func((GPtrArray *)top, child, g_str_equal, NULL))
            break;
        g_autofree char *path = discover_znode(dump->hbase, child);
        json_array_append_new(servers, server_in(dump, path));
    }
    return servers;
}

/* Each of replication's messages has what matters in its first field: a peer's cluster key, its state, or how far a
 * log has been sent. */
static json_t *first_field(const Dump *dump, const char *path)
{
    enum { NUMBER_TAG = 0x08, TEXT_TAG = 0x0A };
    g_autoptr(GByteArray) data = data_of(dump, path);
    WireReader reader = {.rest = discover_znode_contents(data)};
    bool is_message = bytes_compare(wire_get_bytes(&reader, 4), bytes_of_string("PBUF")) == 0;
    guint64 tag = is_message ? wire_get_varint(&reader) : 0;
    guint64 number = wire_get_varint(&reader);
    if (tag == TEXT_TAG)
        return json_escaped(wire_get_bytes(&reader, number));
    if (tag == NUMBER_TAG && g_str_has_suffix(path, "/peer-state"))
        return json_string(number ? "DISABLED" : "ENABLED");
    return tag == NUMBER_TAG ? json_sprintf("%" G_GUINT64_FORMAT, number) : json_string("");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In the stock shell's order: the top sorted, and the rest as ZooKeeper lists it, but the queues backwards. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH
static void add_tree(const Dump *dump, const char *path, int depth, bool backwards)
{
    if (!*dump->error && (depth > MAX_DEPTH || json_array_size(dump->znodes) >= MAX_ZNODES))
        error_set(dump->error, ERROR_FAILED, "Replication has more than %d znodes, or they lie more than %d deep.",
                  MAX_ZNODES, MAX_DEPTH);
    json_array_append_new(dump->znodes, json_pack("{so so}", "path", json_escaped(bytes_of_string(path)), "value",
                                                  first_field(dump, path)));
    g_autoptr(GPtrArray) children = children_of(dump, path);
    if (depth == 0)
        g_ptr_array_sort(children, compare_names);
    for (guint i = 0; !*dump->error && i < children->len; i++) {
        const char *name = children->pdata[backwards ? children->len - 1 - i : i];
        g_autofree char *child = g_build_path("/", path, name, NULL);
        /* Serial replication keeps a znode there for each region that it has ever seen. */
        if (depth > 0 || !text_equal(name, "regions"))
            add_tree(dump, child, depth + 1, depth == 0 ? text_equal(name, "rs") : backwards);
    }
}

static void *read_cluster(ZooKeeper *zookeeper, const void *hbase, GError **error)
{
    json_auto_t *znodes = json_array();
    Dump dump = {hbase, zookeeper, znodes, error};
    g_autofree char *root = discover_znode(hbase, NULL);
    g_autoptr(GPtrArray) top = zookeeper_list(zookeeper, root, error);
    if (!top)
        return NULL;
    g_autofree char *master = path_of(&dump, "zookeeper.znode.master", "master");
    g_autofree char *backups = path_of(&dump, "zookeeper.znode.backup.masters", "backup-masters");
    g_autofree char *servers = path_of(&dump, "zookeeper.znode.rs", "rs");
    g_autofree char *replication = path_of(&dump, "zookeeper.znode.replication", "replication");
    json_auto_t *result = json_pack("{so}", "root", json_escaped(bytes_of_string(root)));
    json_object_set_new(result, "master", server_in(&dump, master));
    json_object_set_new(result, "backup_masters", names_under(&dump, backups));
    json_object_set_new(result, "meta", meta_servers(&dump, top));
    json_object_set_new(result, "servers", names_under(&dump, servers));
    json_auto_t *parts = names_under(&dump, replication);
    if (json_array_size(parts) > 0)
        add_tree(&dump, replication, 0, false);
    json_object_set(result, "replication", znodes);
    return *error ? NULL : json_incref(result);
}

/* A member that is down is part of the picture, and no failure. */
static json_t *describe_member(const HBase *hbase, const Address *member)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GByteArray) answer = zookeeper_statistics(hbase->reach, member, STATISTICS_SECONDS, &problem);
    g_autofree char *text =
        answer ? bytes_to_string(bytes_of_array(answer)) : g_strconcat("ERROR: ", problem->message, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    json_t *statistics = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(statistics, json_escaped(bytes_of_string(*line)));
    return json_pack("{so so}", "name", json_sprintf("%s:%d", member->host, member->port), "statistics", statistics);
}

json_t *handle_dump_zookeeper(HBase *hbase, const json_t *, GError **error)
{
    json_auto_t *result = discover_in_zookeeper(hbase, read_cluster, hbase, error);
    g_autoptr(GArray) members = result ? discover_quorum(hbase, error) : NULL;
    if (!members)
        return NULL;
    json_t *quorum = json_array();
    for (guint i = 0; i < members->len; i++)
        json_array_append_new(quorum, describe_member(hbase, &g_array_index(members, Address, i)));
    json_object_set_new(result, "quorum", quorum);
    return json_incref(result);
}
