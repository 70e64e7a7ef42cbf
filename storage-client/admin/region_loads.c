#include "admin/region_loads.h"

#include "admin/servers.h"
#include "base/text.h"
#include "hbase/regions.pb-c.h"

typedef struct {
    Address server;
    json_t *loads;
    Rpc *rpc; /* NULL if the question could not be sent */
    guint32 id;
} Question;

LoadSurvey load_survey_new(HBase *hbase, const char *table)
{
    return (LoadSurvey){hbase, table, g_array_new(FALSE, FALSE, sizeof(Question))};
}

void load_survey_clear(LoadSurvey *survey)
{
    g_array_unref(survey->questions);
    json_decref(survey->status);
}

/* Fails for a region that has moved since. */
static bool add_compaction_state(HBase *hbase, const Address *server, json_t *load)
{
    g_autoptr(GError) moved = NULL;
    json_auto_t *fields = json_pack("{ss sb}", "region", json_text(load, "name"), "compaction_state", true);
    pb_auto void *request = message_from_json(&pb__get_region_info_request__descriptor, fields, &moved);
    RpcCall call = {"GetRegionInfo", request, &pb__get_region_info_response__descriptor};
    pb_auto Pb__GetRegionInfoResponse *info = request ? hbase_call(hbase, server, SERVICE_ADMIN, &call, &moved) : NULL;
    if (info)
        json_object_update_new(load, json_pack("{si sb}", "compaction_state", info->compaction_state, "late", true));
    return info != NULL;
}

/* HBase 1 has only the figures that the master last heard, and says nothing there of compactions. */
static void add_reported(LoadSurvey *survey, const Address *server, json_t *loads, GError **error)
{
    if (!survey->status)
        survey->status = handle_status(survey->hbase, NULL, error);
    g_autofree char *place = g_strdup_printf("%s,%d", server->host, server->port);
    g_autofree char *table = survey->table ? bytes_escape(bytes_of_string(survey->table)) : NULL;
    g_autofree char *prefix = table ? g_strconcat(table, ",", NULL) : g_strdup("");
    json_each (live, json_object_get(survey->status, "servers")) {
        json_each (load,
                   servers_name_matches(json_text(live, "name"), place) ? json_object_get(live, "regions") : NULL) {
            if (g_str_has_prefix(json_text(load, "name"), prefix) && add_compaction_state(survey->hbase, server, load))
                json_object_set(loads, json_text(load, "name"), load);
        }
    }
}

void load_survey_ask(LoadSurvey *survey, const Address *server, json_t *loads)
{
    for (guint i = 0; i < survey->questions->len; i++) {
        const Address *asked = &g_array_index(survey->questions, Question, i).server;
        if (asked->port == server->port && text_equal(asked->host, server->host))
            return;
    }
    g_autoptr(GError) ignored = NULL;
    Pb__TableName table = survey->table ? name_split_table(survey->table) : (Pb__TableName){};
    Pb__GetRegionLoadRequest request = PB__GET_REGION_LOAD_REQUEST__INIT;
    request.table_name = survey->table ? &table : NULL;
    Question question = {*server, loads, hbase_connection(survey->hbase, server, SERVICE_ADMIN, &ignored)};
    if (question.rpc && !rpc_send(question.rpc, &(RpcCall){"GetRegionLoad", &request}, &question.id, &ignored))
        question.rpc = NULL;
    g_array_append_val(survey->questions, question);
}

static void collect_one(LoadSurvey *survey, const Question *question)
{
    g_autoptr(GError) ignored = NULL;
    pb_auto Pb__GetRegionLoadResponse *reply =
        question->rpc ? rpc_receive(question->rpc, question->id, &pb__get_region_load_response__descriptor, &ignored)
                      : NULL;
    if (error_forgive(&ignored, ERROR_UNSUPPORTED))
        add_reported(survey, &question->server, question->loads, &ignored);
    for (size_t i = 0; reply && i < reply->n_region_loads; i++) {
        json_t *load = region_load_to_json(reply->region_loads[i]);
        json_object_set_new(question->loads, json_text(load, "name"), load);
    }
}

void load_survey_collect(LoadSurvey *survey)
{
    for (guint i = 0; i < survey->questions->len; i++)
        collect_one(survey, &g_array_index(survey->questions, Question, i));
}

/* Only the servers that the master lists are called. */
json_t *handle_server_loads(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *live = servers_list(hbase, "live", error);
    const json_t *wanted = json_object_get(input, "servers");
    json_auto_t *by_server = json_object();
    g_auto(LoadSurvey) survey = load_survey_new(hbase, NULL);
    json_each (item, live) {
        const char *name = json_string_value(item);
        Address address;
        g_autoptr(GError) malformed = NULL;
        if ((wanted && !json_has_string(wanted, name)) || !servers_find_address(name, &address, &malformed))
            continue;
        json_object_set_new(by_server, name, json_object());
        load_survey_ask(&survey, &address, json_object_get(by_server, name));
    }
    load_survey_collect(&survey);
    return live ? json_pack("{sO}", "servers", by_server) : NULL;
}
