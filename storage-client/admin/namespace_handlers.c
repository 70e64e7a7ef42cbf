/* Operations on namespaces. */
#include "admin/handlers.h"
#include "hbase/schema.h"

json_t *handle_list_namespaces(HBase *hbase, const json_t *, GError **error)
{
    Pb__ListNamespaceDescriptorsRequest request = PB__LIST_NAMESPACE_DESCRIPTORS_REQUEST__INIT;
    RpcCall call = {"ListNamespaceDescriptors", &request, &pb__list_namespace_descriptors_response__descriptor};
    pb_auto Pb__ListNamespaceDescriptorsResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    json_t *names = json_array();
    for (size_t i = 0; i < reply->n_namespace_descriptor; i++) {
        g_autofree char *name = bytes_to_string(reply->namespace_descriptor[i]->name);
        json_array_append_new(names, json_valid_string(name));
    }
    return json_pack("{so}", "namespaces", names);
}

json_t *handle_get_namespace(HBase *hbase, const json_t *input, GError **error)
{
    Pb__GetNamespaceDescriptorRequest request = PB__GET_NAMESPACE_DESCRIPTOR_REQUEST__INIT;
    request.namespace_name = (char *)json_text(input, "namespace");
    RpcCall call = {"GetNamespaceDescriptor", &request, &pb__get_namespace_descriptor_response__descriptor};
    pb_auto Pb__GetNamespaceDescriptorResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    const Pb__NamespaceDescriptor *space = reply->namespace_descriptor;
    return json_pack("{ss so}", "namespace", request.namespace_name, "properties",
                     schema_map_of_pairs(space->configuration, space->n_configuration));
}

json_t *handle_namespace_tables(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"ListTableNamesByNamespace", &pb__list_table_names_by_namespace_request__descriptor,
                     &pb__list_table_names_by_namespace_response__descriptor,
                     json_pack("{ss}", "namespace_name", json_text(input, "namespace"))};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    return reply ? json_pack("{sO}", "tables", json_object_get(reply, "table_name")) : NULL;
}

static json_t *send_namespace(HBase *hbase, const char *method, const json_t *input, GError **error)
{
    pb_auto Pb__NamespaceDescriptor *space = wire_new(&pb__namespace_descriptor__descriptor);
    space->name = json_take_bytes(json_object_get(input, "namespace"));
    space->configuration = schema_string_pairs(json_object_get(input, "properties"), &space->n_configuration);
    Pb__CreateNamespaceRequest request = PB__CREATE_NAMESPACE_REQUEST__INIT;
    request.namespace_descriptor = space;
    SET_NONCE(request, input);
    return start_procedure(hbase, method, &request, error);
}

json_t *handle_create_namespace(HBase *hbase, const json_t *input, GError **error)
{
    return send_namespace(hbase, "CreateNamespace", input, error);
}

json_t *handle_modify_namespace(HBase *hbase, const json_t *input, GError **error)
{
    return send_namespace(hbase, "ModifyNamespace", input, error);
}

json_t *handle_drop_namespace(HBase *hbase, const json_t *input, GError **error)
{
    Pb__DeleteNamespaceRequest request = PB__DELETE_NAMESPACE_REQUEST__INIT;
    request.namespace_name = (char *)json_text(input, "namespace");
    SET_NONCE(request, input);
    return start_procedure(hbase, "DeleteNamespace", &request, error);
}
