#include "commands/copying/copying.h"

#include "replication/shards/run.h"
#include "replication/shards/yarn.h"

#define NO_EFFECT "From ExportSnapshot: accepted, with no effect."

const Param stock_export_options[] = {
    {"snapshot", PARAM_SNAPSHOT, "From ExportSnapshot: the snapshot's name. With it, OVERWRITE does not ask."},
    {"copy_to", PARAM_STRING, "From ExportSnapshot: TO."},
    {"copy_from", PARAM_STRING, "From ExportSnapshot: FROM."},
    {"mappers", PARAM_INT, "From ExportSnapshot: WORKERS, or on YARN, SHARDS."},
    {"reset_ttl", PARAM_BOOL, "From ExportSnapshot: TTL => 0."},
    {"no_checksum_verify", PARAM_BOOL, NO_EFFECT},
    {"no_source_verify", PARAM_BOOL, NO_EFFECT},
    {"no_target_verify", PARAM_BOOL, NO_EFFECT},
    {"custom_file_grouper", PARAM_STRING, NO_EFFECT},
    {"file_location_resolver", PARAM_STRING, NO_EFFECT},
    {},
};

json_t *stock_export_translate(const json_t *args, GError **error)
{
    static const char *const renamed[][2] = {{"snapshot", "name"}, {"copy_to", "to"}, {"copy_from", "from"}};
    json_auto_t *own = json_copy((json_t *)args);
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
        if (json_object_get(args, renamed[i][0]) && json_object_get(args, renamed[i][1]))
            return fail_null(error, ERROR_USAGE, "Give either '%s' or '%s', which mean the same.", renamed[i][0],
                             renamed[i][1]);
        json_object_set(own, renamed[i][1], json_object_get(args, renamed[i][0]));
    }
    if (json_int(args, "mappers") > 0 && yarn_is_chosen(args))
        json_object_set_new(own, "shards", json_integer(MIN(json_int(args, "mappers"), MAX_SHARDS)));
    else if (json_int(args, "mappers") > 0)
        json_object_set_new(own, "workers", json_integer(MIN(json_int(args, "mappers"), MAX_WORKERS)));
    if (json_flag(args, "reset_ttl"))
        json_object_set_new(own, "ttl", json_integer(0));
    if (json_text(args, "snapshot"))
        json_object_set_new(own, "confirmed", json_true());
    for (const Param *flag = stock_export_options; flag->name; flag++)
        json_object_del(own, flag->name);
    return json_text(own, "name") ? json_incref(own) : fail_null(error, ERROR_USAGE, "The name is missing.");
}
