#include "commands/hash_order.h"
#include "commands/replication/replication.h"

json_t *names_difference(const json_t *a, const json_t *b)
{
    json_auto_t *names = json_array();
    json_each (name, a) {
        if (!json_has_string(b, json_string_value(name)) && !json_has_string(names, json_string_value(name)))
            json_array_append(names, name);
    }
    return hash_order(names, NULL);
}

json_t *names_union(const json_t *a, const json_t *b)
{
    json_auto_t *both = json_array();
    json_array_extend(both, (json_t *)a);
    json_array_extend(both, (json_t *)b);
    return names_difference(both, NULL);
}

static bool parse_entry(json_t *tables, const json_t *name, const json_t *families, GError **error)
{
    json_auto_t *table = param_convert(&(Param){"table_cfs", PARAM_TABLE}, name, error);
    if (!table)
        return false;
    json_t *list = !families || json_is_null(families)
                       ? json_array()
                       : param_convert(&(Param){"table_cfs", PARAM_BYTES, .list = true}, families, error);
    return json_object_set_new(tables, json_string_value(table), list) == 0;
}

json_t *table_cfs_parse(const json_t *typed, GError **error)
{
    json_auto_t *items = json_is_array(typed) ? json_incref((json_t *)typed) : json_pack("[O]", typed);
    json_auto_t *tables = json_object();
    json_each (item, items) {
        if (!json_is_object(item) && !parse_entry(tables, item, NULL, error))
            return NULL;
        const char *key;
        json_t *families;
        json_object_foreach (item, key, families) {
            json_auto_t *name = json_string_nocheck(key);
            if (!parse_entry(tables, name, families, error))
                return NULL;
        }
    }
    return json_incref(tables);
}

void table_cfs_add(json_t *tables, const json_t *more)
{
    const char *table;
    json_t *families;
    json_object_foreach ((json_t *)more, table, families) {
        const json_t *known = json_object_get(tables, table);
        if (!known || json_array_size(families) == 0)
            json_object_set(tables, table, families);
        else if (json_array_size(known) > 0)
            json_object_set_new(tables, table, names_union(known, families));
    }
}

bool table_cfs_remove(json_t *tables, const json_t *unwanted, GError **error)
{
    const char *table;
    json_t *families;
    json_object_foreach ((json_t *)unwanted, table, families) {
        const json_t *known = json_object_get(tables, table);
        if (!known)
            return fail(error, ERROR_NOT_FOUND, "The peer's list has no table %s.", table);
        if (json_array_size(known) == 0 && json_array_size(families) > 0)
            return fail(error, ERROR_FAILED, "The peer lists all of %s, so single families cannot be taken out.",
                        table);
        if (json_array_size(known) > 0 && json_array_size(families) == 0)
            return fail(error, ERROR_FAILED, "The peer lists families of %s. Name those that are to go.", table);
        json_auto_t *rest = names_difference(known, families);
        if (json_array_size(rest) > 0)
            json_object_set(tables, table, rest);
        else
            json_object_del(tables, table);
    }
    return true;
}

void table_cfs_append_text(GString *out, const json_t *tables)
{
    json_auto_t *names = hash_order_of_keys(tables);
    json_each (name, names) {
        const char *table = json_string_value(name);
        g_autofree char *dotted = g_strdelimit(g_strdup(table), ":", '.');
        g_string_append_printf(out, "%s%s%s", name_index ? ";" : "", strchr(table, ':') ? "" : "default.", dotted);
        json_each (family, json_object_get(tables, table))
            g_string_append_printf(out, "%c%s", family_index ? ',' : ':', json_string_value(family));
    }
}
