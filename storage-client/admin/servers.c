#include "admin/servers.h"

#include "admin/find.h"
#include "base/text.h"

bool servers_name_matches(const char *whole, const char *given)
{
    g_autofree char *start = g_strdup(given);
    char *colon = strchr(start, ':');
    if (colon && colon == strrchr(start, ':'))
        *colon = ',';
    size_t length = strlen(start);
    return g_ascii_strncasecmp(whole, start, length) == 0 && (!whole[length] || whole[length] == ',');
}

/* Takes one name or an array, and keeps the list sorted and free of repeats. */
static void add_names(json_t *list, json_t *names)
{
    json_auto_t *items = json_is_string(names) ? json_pack("[O]", names) : json_incref(names);
    json_each (name, items) {
        g_autofree char *text = bytes_escape(json_contents(name));
        size_t at = json_array_size(list);
        while (at > 0 && strcmp(json_string_value(json_array_get(list, at - 1)), text) > 0)
            at--;
        if (at == 0 || !text_equal(json_string_value(json_array_get(list, at - 1)), text))
            json_array_insert_new(list, at, json_string(text));
    }
}

/* Takes over the options, each of which has the master fill the status's list of that name. */
static json_t *from_status(HBase *hbase, json_t *options, GError **error)
{
    json_auto_t *wanted = options;
    JsonCall call = {"GetClusterStatus", &pb__get_cluster_status_request__descriptor,
                     &pb__get_cluster_status_response__descriptor, json_pack("{sO}", "options", wanted)};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    const json_t *status = json_object_get(reply, "cluster_status");
    json_t *names = reply ? json_array() : NULL;
    json_each (option, wanted) {
        g_autofree char *list = g_ascii_strdown(json_string_value(option), -1);
        add_names(names, json_object_get(status, list));
    }
    /* HBase 1 knows no options. It gives the whole status, in which the live servers come only with their loads. */
    json_each (live, json_has_string(wanted, "SERVERS_NAME") ? json_object_get(status, "live_servers") : NULL)
        add_names(names, json_object_get(live, "server"));
    return names;
}

static json_t *list_decommissioned(HBase *hbase, GError **error)
{
    JsonCall call = {"ListDecommissionedRegionServers", &pb__list_decommissioned_region_servers_request__descriptor,
                     &pb__list_decommissioned_region_servers_response__descriptor};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    json_t *names = reply ? json_array() : NULL;
    add_names(names, json_object_get(reply, "server_name"));
    return names;
}

/* Those that have regions by hbase:meta, but are neither live nor dead. Only recent masters keep such a list. */
static json_t *list_unknown(HBase *hbase, GError **error)
{
    g_autoptr(GPtrArray) regions = find_regions(hbase, NULL, error);
    json_auto_t *known = regions ? from_status(hbase, json_pack("[ss]", "SERVERS_NAME", "DEAD_SERVERS"), error) : NULL;
    json_t *names = known ? json_array() : NULL;
    for (guint i = 0; known && i < regions->len; i++) {
        g_autofree char *server = region_server_name(regions->pdata[i]);
        json_auto_t *name = json_valid_string(server);
        if (region_is_placed(regions->pdata[i]) && !json_has_string(known, server))
            add_names(names, name);
    }
    return names;
}

json_t *servers_list(HBase *hbase, const char *kind, GError **error)
{
    if (text_equal(kind, "live") || text_equal(kind, "dead"))
        return from_status(hbase, json_pack("[s]", text_equal(kind, "live") ? "SERVERS_NAME" : "DEAD_SERVERS"), error);
    if (text_equal(kind, "running"))
        return from_status(hbase, json_pack("[sss]", "SERVERS_NAME", "MASTER", "BACKUP_MASTERS"), error);
    if (text_equal(kind, "decommissioned"))
        return list_decommissioned(hbase, error);
    if (text_equal(kind, "unknown"))
        return list_unknown(hbase, error);
    return fail_null(error, ERROR_USAGE, "A kind of server is live, dead, decommissioned, unknown or running.");
}

json_t *servers_filter(const json_t *known, const char *kind, const json_t *input, GError **error)
{
    json_t *one = json_object_get(input, "server");
    json_auto_t *given = one ? json_pack("[O]", one) : json_incref(json_object_get(input, "servers"));
    if (!one && (json_array_size(given) == 0 || json_has_string(given, "*")))
        return json_copy((json_t *)known);
    json_auto_t *chosen = json_array();
    json_each (item, given) {
        const char *name = json_string_value(item);
        size_t matches = 0;
        json_each (server, known) {
            if (!servers_name_matches(json_string_value(server), name))
                continue;
            matches++;
            if (!json_has_string(chosen, json_string_value(server)))
                json_array_append(chosen, server);
        }
        if (matches == 0)
            return fail_null(error, ERROR_NOT_FOUND,
                             "No %s server matches '%.200s'. Give HOST, HOST,PORT or HOST,PORT,START.", kind, name);
        if (one && matches > 1)
            return fail_null(error, ERROR_USAGE, "'%.200s' matches %zu servers. Add the port, as in %s.", name, matches,
                             json_string_value(json_array_get(chosen, 0)));
    }
    return json_incref(chosen);
}

json_t *servers_choose(HBase *hbase, const char *kind, const json_t *input, GError **error)
{
    json_auto_t *known = servers_list(hbase, kind, error);
    return known ? servers_filter(known, kind, input, error) : NULL;
}

bool servers_find_address(const char *server, Address *address, GError **error)
{
    pb_auto Pb__ServerName *name = name_parse_server(server, error);
    if (name)
        *address = address_of(name->host_name, (int)name->port);
    return name != NULL;
}

static json_t *call_listed(HBase *hbase, const char *server, const RpcCall *call, GError **error)
{
    Address address;
    if (!servers_find_address(server, &address, error))
        return NULL;
    pb_auto void *reply = hbase_call(hbase, &address, SERVICE_ADMIN, call, error);
    json_t *result = reply ? json_pack("{ss}", "name", server) : NULL;
    json_object_update_new(result, message_to_json(reply));
    return result;
}

json_t *servers_call(HBase *hbase, const char *kind, const json_t *input, const JsonCall *call, GError **error)
{
    pb_auto void *request = call_make_request(call, error);
    json_auto_t *chosen = request ? servers_choose(hbase, kind, input, error) : NULL;
    json_auto_t *replies = json_array();
    json_each (server, chosen) {
        g_autoptr(GError) later = NULL;
        RpcCall rpc = {call->method, request, call->reply};
        json_array_append_new(replies, call_listed(hbase, json_string_value(server), &rpc, *error ? &later : error));
    }
    if (*error && json_array_size(chosen) > 1)
        error_append(error, "It worked on %zu of %zu servers.", json_array_size(replies), json_array_size(chosen));
    return *error ? NULL : json_pack("{sO}", "servers", replies);
}

int servers_patience(const HBase *hbase, const json_t *input)
{
    return (int)CLAMP(json_int_or(input, "timeout", hbase->timeout_seconds), 1, 86400);
}

json_t *servers_await_master(HBase *hbase, const json_t *input, const JsonCall *call, GError **error)
{
    /* A master that is away gets only the usual time. */
    json_auto_t *found_master = handle_cluster(hbase, NULL, error);
    if (!found_master) {
        json_decref(call->fields);
        return NULL;
    }
    int usual = hbase->timeout_seconds;
    hbase->timeout_seconds = servers_patience(hbase, input);
    json_t *reply = call_master(hbase, call, EFFECT_ONCE, error);
    hbase->timeout_seconds = usual;
    return reply;
}
