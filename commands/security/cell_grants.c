/* A grant on a cell is part of the cell, so each that a scan finds is written again, with its own timestamp. */
#include "commands/security/cell_grants.h"

#include "commands/dml/pager.h"
#include "commands/dml/query.h"
#include "hbase/grants.h"
#include "hbase/message_json.h"

/* The attribute of a put that the AccessController turns into the cell's grants. */
static json_t *make_attributes(const json_t *typed, GError **error)
{
    json_auto_t *users = param_convert(&(Param){"actions", PARAM_MAP}, typed, error);
    json_auto_t *entries = json_array();
    const char *user;
    json_t *letters;
    json_object_foreach (users, user, letters) {
        json_t *actions = grants_name_actions(json_is_string(letters) ? json_string_value(letters) : "", error);
        if (!actions)
            return NULL;
        json_array_append_new(entries, json_pack("{ss s[{ss s{so}}]}", "user", user, "permissions", "type", "Global",
                                                 "global_permission", "action", actions));
    }
    json_auto_t *fields = json_pack("{sO}", "user_permissions", entries);
    pb_auto void *message = users ? message_from_json(&pb__users_and_permissions__descriptor, fields, error) : NULL;
    if (!message)
        return NULL;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_put_message(packed, message);
    return json_pack("{so}", "acl", json_escaped(bytes_of_array(packed)));
}

static json_t *make_scan(const json_t *table, const json_t *options, GError **error)
{
    json_auto_t *typed = json_pack("[OO]", table, options);
    json_auto_t *args = params_bind(PARAMS(TABLE_PARAM), OPTIONS(query_cell_options, query_row_options), typed, error);
    const char *filter = json_text(args, "filter");
    if (json_flag(args, "raw") || json_text(args, "consistency") || json_text(args, "isolation_level") ||
        (filter && g_regex_match_simple("\\bKeyOnlyFilter", filter, 0, 0)))
        return fail_null(error, ERROR_USAGE,
                         "The cells are written back as they are read, so RAW, CONSISTENCY, ISOLATION_LEVEL and "
                         "KeyOnlyFilter would damage them.");
    return args ? query_input(args, error) : NULL;
}

static bool rewrite_row(const Pager *pager, const json_t *row, json_t *attributes, GError **error)
{
    json_each (cell, json_object_get(row, "cells")) {
        json_t *put =
            json_pack("{ss ss ss ss sI sO}", "table", json_text(pager->input, "table"), "row", json_text(row, "row"),
                      "column", json_text(cell, "column"), "value", json_text(cell, "value"), "timestamp",
                      (json_int_t)json_int(cell, "timestamp"), "attributes", attributes);
        if (!admin_do(pager->cluster, ADMIN_PUT, put, error))
            return false;
    }
    return true;
}

json_t *cell_grants_run(Session *session, const json_t *table, const json_t *hashes, GError **error)
{
    if (json_array_size(hashes) != 2 || !json_is_object(json_array_get(hashes, 1)))
        return fail_null(error, ERROR_USAGE,
                         "A grant on cells takes a table, a hash of users, and a hash for the scan.");
    json_auto_t *attributes = make_attributes(json_array_get(hashes, 0), error);
    g_auto(Pager)
        pager = {session_cluster(session), attributes ? make_scan(table, json_array_get(hashes, 1), error) : NULL};
    if (!pager.input)
        return NULL;
    json_int_t rows = 0;
    g_autofree char *last = NULL; /* a wide row comes in pieces */
    while (!pager.done) {
        json_auto_t *page = pager_next(&pager, error);
        if (!page)
            return NULL;
        json_each (row, json_object_get(page, "rows")) {
            if (!session->plan && !rewrite_row(&pager, row, attributes, error))
                return NULL;
            rows += !text_equal(last, json_text(row, "row"));
            g_free(last);
            last = g_strdup(json_text(row, "row"));
        }
    }
    if (session->plan)
        session_plan(session, "Write the chosen cells of %" JSON_INTEGER_FORMAT " rows again, with those grants.",
                     rows);
    return json_pack("{sI}", "rows", rows);
}
