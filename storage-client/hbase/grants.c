#include "hbase/grants.h"

#include "base/text.h"

void grants_add(json_t *grants, Bytes user, const Pb__Permission *permission)
{
    const Pb__TablePermission *on = permission->table_permission;
    if (!on)
        return;
    g_autoptr(GString) actions = g_string_new(NULL);
    for (size_t i = 0; i < on->n_action; i++) {
        if ((size_t)on->action[i] < strlen(GRANT_ACTIONS))
            g_string_append_c(actions, GRANT_ACTIONS[on->action[i]]);
    }
    json_array_append_new(grants, json_pack("{so ss so* so*}", "user", json_escaped(user), "actions", actions->str,
                                            "family", on->has_family ? json_escaped(on->family) : NULL, "qualifier",
                                            on->has_qualifier ? json_escaped(on->qualifier) : NULL));
}

json_t *grants_of_snapshot(const Pb__SnapshotDescription *description)
{
    json_t *grants = json_array();
    const Pb__UsersAndPermissions *all = description->users_and_permissions;
    for (size_t i = 0; all && i < all->n_user_permissions; i++) {
        for (size_t j = 0; j < all->user_permissions[i]->n_permissions; j++)
            grants_add(grants, all->user_permissions[i]->user, all->user_permissions[i]->permissions[j]);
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
