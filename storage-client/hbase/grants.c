#include "hbase/grants.h"

#include "base/text.h"

static json_t *letters_of(const Pb__Permission__Action *actions, size_t count)
{
    g_autoptr(GString) letters = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if ((size_t)actions[i] < strlen(GRANT_ACTIONS))
            g_string_append_c(letters, GRANT_ACTIONS[actions[i]]);
    }
    return json_string(letters->str);
}

void grants_add(json_t *grants, Bytes user, const Pb__Permission *permission)
{
    const Pb__TablePermission *on = permission->table_permission;
    const Pb__NamespacePermission *space = permission->namespace_permission;
    const Pb__GlobalPermission *all = permission->global_permission;
    json_t *actions = on      ? letters_of(on->action, on->n_action)
                      : space ? letters_of(space->action, space->n_action)
                              : letters_of(all ? all->action : NULL, all ? all->n_action : 0);
    json_array_append_new(grants, json_pack("{so so so* so*}", "user", json_escaped(user), "actions", actions, "family",
                                            on && on->has_family ? json_escaped(on->family) : NULL, "qualifier",
                                            on && on->has_qualifier ? json_escaped(on->qualifier) : NULL));
}

json_t *grants_name_actions(const char *letters, GError **error)
{
    if (!*letters || letters[strspn(letters, GRANT_ACTIONS)])
        return fail_null(error, ERROR_USAGE, "A grant's actions are some of the letters " GRANT_ACTIONS ".");
    json_t *names = json_array();
    for (int i = 0; GRANT_ACTIONS[i]; i++) {
        if (strchr(letters, GRANT_ACTIONS[i]))
            json_array_append_new(names, json_string(wire_enum_name(&pb__permission__action__descriptor, i)));
    }
    return names;
}

json_t *grants_of_snapshot(const Pb__SnapshotDescription *description)
{
    json_t *grants = json_array();
    const Pb__UsersAndPermissions *all = description->users_and_permissions;
    for (size_t i = 0; all && i < all->n_user_permissions; i++) {
        for (size_t j = 0; j < all->user_permissions[i]->n_permissions; j++) {
            if (all->user_permissions[i]->permissions[j]->table_permission)
                grants_add(grants, all->user_permissions[i]->user, all->user_permissions[i]->permissions[j]);
        }
    }
    return grants;
}

static bool agree_on(const json_t *a, const json_t *b, const char *key)
{
    return text_equal(json_text(a, key), json_text(b, key));
}

bool grants_include(const json_t *grants, const json_t *wanted)
{
    const char *actions = json_text(wanted, "actions");
    json_each (grant, grants) {
        if (agree_on(grant, wanted, "user") && agree_on(grant, wanted, "family") &&
            agree_on(grant, wanted, "qualifier") && json_text(grant, "actions") &&
            !actions[strspn(actions, json_text(grant, "actions"))])
            return true;
    }
    return false;
}
