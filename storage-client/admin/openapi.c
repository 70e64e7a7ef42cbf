#include "admin/openapi.h"

#include "admin/service.h"
#include "base/text.h"

/* JSON, with apostrophes for quotes. */
static const char skeleton[] =
    "{'openapi': '3.0.3',"
    " 'info': {'title': 'hbsh serve', 'version': '" HBSH_VERSION "',"
    "  'description': 'Admin operations on one Apache HBase cluster.'},"
    " 'security': [{'token': []}],"
    " 'paths': {},"
    " 'components': {"
    "  'securitySchemes': {'token': {'type': 'http', 'scheme': 'bearer'}},"
    "  'schemas': {"
    "   'Text': {'type': 'string'},"
    "   'Table': {'type': 'string', 'minLength': 1, 'maxLength': 511, 'description': 'TABLE or NAMESPACE:TABLE'},"
    "   'Name': {'type': 'string', 'minLength': 1, 'maxLength': 255},"
    "   'Flag': {'type': 'boolean'},"
    "   'Count': {'type': 'integer', 'format': 'int64', 'minimum': 0},"
    "   'Bytes': {'type': 'string', 'description': 'Bytes, of which any may be written as \\\\xNN.'},"
    "   'BytesList': {'type': 'array', 'items': {'$ref': '#/components/schemas/Bytes'}},"
    "   'Map': {'type': 'object', 'additionalProperties': {'$ref': '#/components/schemas/Bytes'}},"
    "   'Object': {'type': 'object'},"
    "   'Family': {'type': 'object', 'required': ['name'], 'properties': {"
    "    'name': {'$ref': '#/components/schemas/Bytes'},"
    "    'attributes': {'$ref': '#/components/schemas/Map'}, 'configuration': {'$ref': '#/components/schemas/Map'}}},"
    "   'Schema': {'type': 'object', 'required': ['families'], 'properties': {"
    "    'families': {'type': 'array', 'minItems': 1, 'items': {'$ref': '#/components/schemas/Family'}},"
    "    'attributes': {'$ref': '#/components/schemas/Map'}, 'configuration': {'$ref': '#/components/schemas/Map'}}},"
    "   'Started': {'type': 'object', 'required': ['procedure'],"
    "    'properties': {'procedure': {'$ref': '#/components/schemas/Count'}}},"
    "   'Error': {'type': 'object', 'required': ['error'], 'properties': {'error': {'type': 'object',"
    "    'required': ['kind', 'message'],"
    "    'properties': {'kind': {'type': 'string', 'enum': []}, 'message': {'type': 'string'}}}}}},"
    "  'responses': {}}}";

/* The refusals that come before an operation runs, and so have no kind of their own. */
static const char *const early_refusals[][2] = {
    {"401", "The token is missing or wrong."},
    {"405", "The path is that of another operation."},
    {"413", "The body is too large."},
};

static json_t *reference(const char *section, const char *name)
{
    return json_pack("{ss+++}", "$ref", "#/components/", section, "/", name);
}

static json_t *schema_of(const Field *field)
{
    static const char *const names[] = {
        [FIELD_TEXT] = "Text", [FIELD_TABLE] = "Table",   [FIELD_NAMESPACE] = "Name", [FIELD_SNAPSHOT] = "Name",
        [FIELD_BOOL] = "Flag", [FIELD_COUNT] = "Count",   [FIELD_BYTES] = "Bytes",    [FIELD_BYTES_LIST] = "BytesList",
        [FIELD_MAP] = "Map",   [FIELD_SCHEMA] = "Schema", [FIELD_OBJECT] = "Object",
    };
    return reference("schemas", names[field->type]);
}

/* Takes over the schema. */
static json_t *content_of(json_t *schema)
{
    return json_pack("{s{so}}", "application/json", "schema", schema);
}

static void add_fields(json_t *description, const Operation *operation)
{
    json_t *parameters = json_array();
    json_auto_t *properties = json_object();
    json_auto_t *required = json_array();
    for (const Field *field = operation->fields; field->name; field++) {
        g_autofree char *hole = g_strconcat("{", field->name, "}", NULL);
        bool in_path = strstr(operation->path, hole);
        if (in_path || !operation_has_body(operation)) {
            json_array_append_new(parameters,
                                  json_pack("{ss ss sb so}", "name", field->name, "in", in_path ? "path" : "query",
                                            "required", field->required, "schema", schema_of(field)));
            continue;
        }
        json_object_set_new(properties, field->name, schema_of(field));
        if (field->required)
            json_array_append_new(required, json_string(field->name));
    }
    json_object_set_new(description, "parameters", parameters);
    if (json_object_size(properties) == 0)
        return;
    bool is_needed = json_array_size(required) > 0;
    json_t *body = json_pack("{ss sO sO* sb}", "type", "object", "properties", properties, "required",
                             is_needed ? required : NULL, "additionalProperties", false);
    json_object_set_new(description, "requestBody",
                        json_pack("{sb so}", "required", is_needed, "content", content_of(body)));
}

static json_t *describe(const Operation *operation, json_t *outcomes)
{
    static const char *const effects[] = {
        [EFFECT_READS] = "It changes nothing.",
        [EFFECT_REPEATABLE] = "It is harmless to repeat, with the same nonce if it takes one.",
        [EFFECT_ONCE] = "If its outcome is unknown, look before you repeat it.",
    };
    g_autofree char *summary = g_strdelimit(g_strdup(operation->name), "_", ' ');
    summary[0] = g_ascii_toupper(summary[0]);
    g_auto(GStrv) parts = g_strsplit(operation->path, "/", -1);
    json_t *responses = json_object();
    const char *status;
    json_t *outcome;
    json_object_foreach (outcomes, status, outcome) {
        if (operation->effect != EFFECT_READS || !text_equal(status, "202"))
            json_object_set_new(responses, status, reference("responses", status));
    }
    const char *token = service_needs_admin(operation) ? " It needs the admin token." : " The read-only token will do.";
    json_t *description =
        json_pack("{ss ss ss+ s[s] so}", "operationId", operation->name, "summary", summary, "description",
                  effects[operation->effect], token, "tags", parts[2], "responses", responses);
    add_fields(description, operation);
    return description;
}

static json_t *member(json_t *object, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, " ", -1);
    for (char **key = keys; *key; key++)
        object = json_object_get(object, *key);
    return object;
}

static json_t *add_outcome(json_t *outcomes, const char *status, const char *meaning, const char *schema)
{
    json_t *outcome = json_pack("{ss so}", "description", meaning, "content", content_of(reference("schemas", schema)));
    json_object_set_new(outcomes, status, outcome);
    return outcome;
}

/* The responses are named by their statuses. */
static void add_components(json_t *components)
{
    json_t *outcomes = member(components, "responses");
    json_t *done = add_outcome(outcomes, "200",
                               "The result. With an attachment, it is a line of JSON and then the bytes.", "Object");
    json_object_set_new(member(done, "content"), ATTACHMENT_TYPE, json_object());
    add_outcome(outcomes, "202", "A procedure has started. Poll /v1/procedures/{procedure}.", "Started");
    for (size_t i = 0; i < G_N_ELEMENTS(early_refusals); i++)
        add_outcome(outcomes, early_refusals[i][0], early_refusals[i][1], "Error");
    for (int kind = ERROR_FAILED; kind <= ERROR_INTERRUPTED; kind++) {
        const ErrorTraits *traits = error_traits(&(GError){.code = kind});
        g_autofree char *status = g_strdup_printf("%u", traits->http_status);
        const char *others = json_text(json_object_get(outcomes, status), "description");
        g_autofree char *meaning =
            g_strconcat(others ? others : "An error of the kind", others ? " or " : " ", traits->name, NULL);
        add_outcome(outcomes, status, meaning, "Error");
        json_array_append_new(member(components, "schemas Error properties error properties kind enum"),
                              json_string(traits->name));
    }
}

json_t *openapi_document(void)
{
    g_autofree char *text = g_strdelimit(g_strdup(skeleton), "'", '"');
    json_t *document = json_loads(text, 0, NULL);
    add_components(json_object_get(document, "components"));
    json_t *paths = json_object_get(document, "paths");
    for (const Operation *operation = admin_operations; operation < admin_operations + ADMIN_OPERATION_COUNT;
         operation++) {
        g_autofree char *method = g_ascii_strdown(operation->method, -1);
        if (!json_object_get(paths, operation->path))
            json_object_set_new(paths, operation->path, json_object());
        json_object_set_new(json_object_get(paths, operation->path), method,
                            describe(operation, member(document, "components responses")));
    }
    return document;
}
