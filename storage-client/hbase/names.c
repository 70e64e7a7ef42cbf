#include "hbase/names.h"

#include "base/text.h"

static bool check(const char *what, const char *name, size_t length, const char *punctuation, GError **error)
{
    g_autofree char *shown = bytes_escape((Bytes){MIN(length, MAX_NAME_LENGTH), (uint8_t *)name});
    if (length == 0 || length > MAX_NAME_LENGTH)
        return fail(error, ERROR_USAGE, "A %s name has 1 to %d bytes, not %zu.", what, MAX_NAME_LENGTH, length);
    bool legal = g_utf8_validate_len(name, length, NULL);
    for (const char *at = name; legal && at < name + length; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        legal = g_unichar_isalnum(c) || g_unichar_ismark(c) || c == '_' || (at > name && strchr(punctuation, *at));
    }
    if (!legal)
        return fail(error, ERROR_USAGE, "'%s' is no %s name: use letters, digits and '_'%s.", shown, what,
                    *punctuation ? ", and after the first also '-' and '.'" : "");
    if (text_equal(shown, "zookeeper"))
        return fail(error, ERROR_USAGE, "HBase reserves the name 'zookeeper'.");
    return true;
}

bool name_check_namespace(const char *name, GError **error)
{
    return check("namespace", name, strlen(name), "", error);
}

bool name_check_table(const char *name, GError **error)
{
    Pb__TableName parts = name_split_table(name);
    return check("namespace", (char *)parts.namespace_.data, parts.namespace_.len, "", error) &&
           check("table", (char *)parts.qualifier.data, parts.qualifier.len, "-.", error);
}

bool name_check_snapshot(const char *name, GError **error)
{
    return check("snapshot", name, strlen(name), "-.", error);
}

bool name_check_family(Bytes name, GError **error)
{
    bool legal = name.len > 0 && name.len <= G_MAXINT8 && name.data[0] != '.' &&
                 bytes_compare(name, bytes_of_string("recovered.edits")) != 0;
    for (size_t i = 0; legal && i < name.len; i++)
        legal = !g_ascii_iscntrl(name.data[i]) && !strchr(":/\\", name.data[i]);
    g_autofree char *shown = legal ? NULL : bytes_escape((Bytes){MIN(name.len, MAX_NAME_LENGTH), name.data});
    return legal || fail(error, ERROR_USAGE,
                         "'%s' is no column family name: use 1 to 127 bytes, with no ':', slash, control character or "
                         "leading '.'.",
                         shown);
}

bool name_is_encoded_region(const char *name)
{
    return strspn(name, "0123456789abcdef") == ENCODED_NAME_LENGTH && !name[ENCODED_NAME_LENGTH];
}

const char *name_normal_table(const char *table)
{
    bool prefixed = g_str_has_prefix(table, "default:") && !strchr(table + strlen("default:"), ':');
    return prefixed ? table + strlen("default:") : table;
}

Pb__TableName name_split_table(const char *table)
{
    const char *colon = strchr(table, ':');
    Pb__TableName parts = PB__TABLE_NAME__INIT;
    parts.namespace_ = colon ? (Bytes){(size_t)(colon - table), (uint8_t *)table} : bytes_of_string("default");
    parts.qualifier = bytes_of_string(colon ? colon + 1 : table);
    return parts;
}

char *name_join_table(const Pb__TableName *table)
{
    g_autofree char *space = bytes_to_string(table->namespace_);
    g_autofree char *qualifier = bytes_to_string(table->qualifier);
    return text_equal(space, "default") ? g_steal_pointer(&qualifier) : g_strconcat(space, ":", qualifier, NULL);
}

GString *name_of_region(const Pb__RegionInfo *region)
{
    g_autofree char *table = name_join_table(region->table_name);
    GString *name = g_string_append_c(g_string_new(table), ',');
    g_string_append_len(name, (char *)region->start_key.data, (gssize)region->start_key.len);
    g_string_append_printf(name, ",%" G_GUINT64_FORMAT, region->region_id);
    if (region->replica_id > 0)
        g_string_append_printf(name, "_%04X", (unsigned)region->replica_id);
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)name->str, name->len);
    g_string_append_printf(name, ".%s.", digest);
    return name;
}

void name_encode_region(const Pb__RegionInfo *region, char encoded[ENCODED_NAME_LENGTH + 1])
{
    g_autoptr(GString) name = name_of_region(region);
    g_strlcpy(encoded, name->str + name->len - ENCODED_NAME_LENGTH - 1, ENCODED_NAME_LENGTH + 1);
}

char *name_of_server(const Pb__ServerName *server)
{
    return g_strdup_printf("%s,%u,%" G_GUINT64_FORMAT, server->host_name, server->port, server->start_code);
}

Pb__ServerName *name_parse_server(const char *name, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ",", 4);
    guint64 port, start;
    if (g_strv_length(parts) != 3 || !g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT16, &port, NULL) ||
        !g_ascii_string_to_unsigned(parts[2], 10, 0, G_MAXINT64, &start, NULL))
        return fail_null(error, ERROR_USAGE, "'%.100s' is not a server's name, HOST,PORT,START.", name);
    Pb__ServerName *server = wire_new(&pb__server_name__descriptor);
    server->host_name = g_strdup(parts[0]);
    server->has_port = server->has_start_code = true;
    server->port = (guint32)port;
    server->start_code = start;
    return server;
}
