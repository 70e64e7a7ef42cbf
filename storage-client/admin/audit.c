#include "admin/audit.h"

#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, MAX_TEXT_LENGTH = 300, MAX_ITEMS = 20 };

/* The fields of bytes that say what is changed. Any other may hold data. */
static const char *const naming_fields[] = {
    "cluster_key", "column",  "endpoint",   "exclude_namespaces",
    "family",      "key",     "namespaces", "qualifier",
    "queues",      "regions", "row",        "rows",
    "server",      "servers", "start",      "table_names",
    "user",        NULL,
};

static int open_file(const Audit *audit, GError **error)
{
    int fd = audit->path ? open(audit->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (audit->path && fd < 0)
        error_set_errno(error, "Cannot open the audit file %s", audit->path);
    return fd;
}

bool audit_check(const Audit *audit, GError **error)
{
    int fd = open_file(audit, error);
    if (fd >= 0)
        close(fd);
    return !*error;
}

bool audit_begin(const Audit *audit, json_t *entry, AuditLine *line, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%T.%fZ");
    *line = (AuditLine){audit, open_file(audit, error), json_pack("{si ss}", "audit", FORMAT_VERSION, "time", time)};
    json_object_update_new(line->entry, entry);
    if (*error)
        error_set(error, ERROR_BUSY, "%s hbsh serve makes no change that it cannot record.", (*error)->message);
    return !*error;
}

static json_t *shortened(const char *text)
{
    g_autofree char *start = g_strndup(text ? text : "", MAX_TEXT_LENGTH);
    g_autofree char *marked = g_strconcat(start, text && text[strlen(start)] ? "..." : "", NULL);
    return json_valid_string(marked);
}

void audit_end(AuditLine *line, const json_t *result, const GError *error)
{
    json_auto_t *entry = line->entry;
    json_t *procedure = json_object_get(result, "procedure");
    const char *success = procedure ? "started" : "done";
    json_object_update_new(entry,
                           json_pack("{ss sO* so*}", "outcome", error ? error_traits(error)->name : success,
                                     "procedure", procedure, "message", error ? shortened(error->message) : NULL));
    g_autofree char *json = json_dumps(entry, JSON_COMPACT | JSON_ENSURE_ASCII);
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    /* One write keeps the lines of several threads apart. */
    bool written = line->fd >= 0 && write(line->fd, text, strlen(text)) == (ssize_t)strlen(text);
    if ((line->fd >= 0 && close(line->fd) != 0) || !written)
        line->audit->say(json);
}

static void add_item(json_t *list, const char *text)
{
    if (json_array_size(list) <= MAX_ITEMS)
        json_array_append_new(list, shortened(json_array_size(list) < MAX_ITEMS ? text : "..."));
}

static json_t *summarise(const Field *field, json_t *value)
{
    bool is_data =
        (field->type == FIELD_BYTES || field->type == FIELD_BYTES_LIST) && !g_strv_contains(naming_fields, field->name);
    if (is_data)
        return json_string("(not shown)");
    if (json_is_string(value))
        return shortened(json_string_value(value));
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref(value);
    json_t *list = json_array();
    json_each (item, value)
        add_item(list, json_string_value(item));
    json_each (family, field->type == FIELD_SCHEMA ? json_object_get(value, "families") : NULL)
        add_item(list, json_text(family, "name"));
    const char *key;
    json_t *member;
    json_object_foreach (field->type == FIELD_SCHEMA ? NULL : value, key, member)
        add_item(list, key);
    return list;
}

json_t *audit_summary(const Operation *operation, const json_t *input)
{
    json_t *summary = json_object();
    for (const Field *field = operation->fields; field->name; field++) {
        json_t *value = json_object_get(input, field->name);
        if (value && !text_equal(field->name, "nonce"))
            json_object_set_new(summary, field->name, summarise(field, value));
    }
    return summary;
}
