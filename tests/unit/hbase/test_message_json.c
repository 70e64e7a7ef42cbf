#include "hbase/hbase.pb-c.h"
#include "hbase/message_json.h"
#include "tests/unit/support.h"

Test(message_json, a_message_reads_back_from_its_packed_form)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *load = json_of("{'region_specifier': 't,\\\\x00,1.ab.', 'stores': 2, 'data_locality': 0.5, "
                                "'read_requests_count': 5000000000, 'compaction_state': 'MAJOR'}");
    json_auto_t *region = json_of("{'region_id': 7, 'table_name': 'ns:t', 'start_key': '\\\\xFF', 'split': true}");
    json_auto_t *servers = json_of("{'server_name': ['a.example,1,2', 'b.example,3,4']}");
    const struct {
        const ProtobufCMessageDescriptor *type;
        json_t *value;
    } cases[] = {{&pb__region_load__descriptor, load},
                 {&pb__region_info__descriptor, region},
                 {&pb__list_decommissioned_region_servers_response__descriptor, servers}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pb_auto void *message = message_from_json(cases[i].type, cases[i].value, &error);
        cr_assert(message, "%s", error ? error->message : "");
        pb_auto void *copy = wire_copy(message);
        json_auto_t *back = message_to_json(copy);
        cr_assert(json_equal(back, cases[i].value), "case %zu", i);
    }
}

Test(message_json, what_does_not_fit_is_refused_by_name)
{
    const char *cases[][2] = {
        {"{'region_id': 1}", "'table_name' is missing"},
        {"{'table_name': 't', 'colour': 1}", "no field 'colour'"},
        {"{'table_name': 't', 'replica_id': 2147483648}", "'replica_id' has the wrong"},
        {"{'table_name': 't', 'start_key': '\\\\xZ'}", "'start_key' has the wrong"},
        {"{'table_name': 't', 'split': 1}", "'split' has the wrong"},
        {"{'table_name': 7}", "A TableName has the wrong"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        json_auto_t *value = json_of(cases[i][0]);
        cr_assert_null(message_from_json(&pb__region_info__descriptor, value, &error));
        assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}
