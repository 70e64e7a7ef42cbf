#include "replication/copy_checks.h"

#include "base/text.h"
#include "replication/peers/peers.h"
#include "replication/regions.h"

static bool check_namespace(const Copy *copy, GError **error)
{
    g_autofree char *space = bytes_to_string(name_split_table(copy->as).namespace_);
    json_auto_t *list = admin_call(copy->target, ADMIN_LIST_NAMESPACES, NULL, error);
    return list && (json_has_string(json_object_get(list, "namespaces"), space) ||
                    fail(error, ERROR_NOT_FOUND, "Cluster %s has no namespace %s. Make it there with create_namespace.",
                         copy->to->name, space));
}

static json_t *chosen_schema(const Copy *copy, GError **error)
{
    json_auto_t *schema = admin_table_schema(copy->source, copy->table, error);
    const json_t *chosen = json_object_get(copy->args, "families");
    if (!schema || !chosen)
        return json_incref(schema);
    json_auto_t *families = json_array();
    json_each (name, chosen) {
        json_t *family = json_find(json_object_get(schema, "families"), "name", json_string_value(name));
        if (!family)
            return fail_null(error, ERROR_USAGE, "Table %s has no column family '%s'.", copy->table,
                             json_string_value(name));
        json_array_append(families, family);
    }
    json_object_set(schema, "families", families);
    return json_incref(schema);
}

static bool check_replaceable(Copy *copy, GError **error)
{
    g_clear_pointer(&copy->note, json_decref);
    const char *state = admin_table_state(copy->target, copy->as, error);
    if (!state || text_equal(state, "ABSENT"))
        return state != NULL;
    copy->note = origin_read(copy->to, copy->as, error);
    return copy->note && (json_flag(copy->args, "replace") || origin_matches(copy->note, &copy->origin) ||
                          fail(error, ERROR_EXISTS,
                               "Table %s on %s is not a copy of %s on %s. To replace it anyway, add REPLACE => true.",
                               copy->as, copy->to->name, copy->table, copy->from->name));
}

static bool check_not_replicated(const Copy *copy, GError **error)
{
    return !text_equal(copy->table, copy->as) || json_flag(copy->args, "will_pause_peer") ||
           peers_check_none_feeds(copy->source, copy->target, copy->table, error);
}

static bool check_no_restore_options(const Copy *copy, GError **error)
{
    static const char *const options[] = {"online",       "max_pause",   "keep_schema",
                                          "max_filesize", "restore_acl", "restore_window"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const json_t *value = json_object_get(copy->args, options[i]);
        g_autofree char *shown = g_ascii_strup(options[i], -1);
        if (value && !json_is_false(value))
            return fail(error, ERROR_USAGE, "%s needs a cluster to restore in, and %s is a plain location.", shown,
                        copy->to->name);
    }
    return true;
}

bool copy_check_first(Copy *copy, GError **error)
{
    json_auto_t *schema =
        location_check_unprotected(copy->session, copy->to, error) ? chosen_schema(copy, error) : NULL;
    if (!schema)
        return false;
    if (!copy->target && copy->to->is_live)
        return fail(error, ERROR_USAGE,
                    "%s is a cluster's root. Give TO that cluster, so that the table can be restored there.",
                    copy->to->name);
    if (!copy->target)
        return check_no_restore_options(copy, error);
    if (file_store_is_same(copy->from->files, copy->to->files) || cluster_is_same(copy->source, copy->target)) {
        if (text_equal(copy->table, copy->as))
            return fail(error, ERROR_USAGE,
                        "That would copy table %s onto itself. Choose another cluster, or a new name with AS.",
                        copy->table);
        copy->from = copy->to;
    }
    copy->restore = (Restore){copy->session, copy->target, copy->to, .table = copy->as, copy->args};
    g_autofree char *replacement = g_strdup_printf("Table %s on %s will be replaced by a copy of %s on %s.", copy->as,
                                                   copy->to->name, copy->table, cluster_name(copy->source));
    return check_namespace(copy, error) && check_replaceable(copy, error) && check_not_replicated(copy, error) &&
           restore_survey_schema(&copy->restore, schema, error) && restore_confirm(&copy->restore, replacement, error);
}

bool copy_check_size(const Copy *copy, const Plan *plan, GError **error)
{
    if (!copy->note || json_flag(copy->args, "replace"))
        return true;
    json_auto_t *regions = regions_list_with_loads(copy->target, copy->as, error);
    return regions && (!origin_would_shrink(copy->note, regions, plan) ||
                       fail(error, ERROR_FAILED,
                            "Table %s on %s would shrink by more than half. If that is right, add REPLACE => true.",
                            copy->as, copy->to->name));
}

bool copy_check_again(Copy *copy, GError **error)
{
    bool was_absent = !copy->note;
    if (!check_replaceable(copy, error) || !check_not_replicated(copy, error))
        return false;
    return !was_absent || !copy->note ||
           fail(error, ERROR_EXISTS, "Table %s appeared on %s during the copy.", copy->as, copy->to->name);
}
