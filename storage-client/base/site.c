#include "base/site.h"

#include "base/text.h"

#include <libxml/parser.h>
#include <libxml/xinclude.h>
#include <sys/stat.h>

enum { MAX_FILE_SIZE = 16 << 20, MAX_SUBSTITUTIONS = 20, MAX_EXPANDED_SIZE = 1 << 20 };

struct Site {
    GHashTable *values;
    GHashTable *final_keys;
};

static bool is_element(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && text_equal((const char *)node->name, name);
}

/* Hadoop takes a property's fields as child elements or as attributes. */
static char *property_field(xmlNode *property, const char *name)
{
    xmlNode *child = property->children;
    while (child && !is_element(child, name))
        child = child->next;
    xmlChar *content = child ? xmlNodeGetContent(child) : xmlGetProp(property, (const xmlChar *)name);
    char *text = content ? g_strstrip(g_strdup((char *)content)) : NULL;
    xmlFree(content);
    return text;
}

static void read_property(Site *site, xmlNode *property)
{
    g_autofree char *name = property_field(property, "name");
    g_autofree char *final = property_field(property, "final");
    if (!name || g_hash_table_contains(site->final_keys, name))
        return;
    g_hash_table_insert(site->values, g_strdup(name), property_field(property, "value"));
    if (text_equal(final, "true"))
        g_hash_table_add(site->final_keys, g_steal_pointer(&name));
}

static void read_configuration(Site *site, xmlNode *node) // NOLINT(misc-no-recursion): libxml2 bounds the depth
{
    for (; node; node = node->next) {
        if (is_element(node, "property"))
            read_property(site, node);
        else if (is_element(node, "configuration"))
            read_configuration(site, node->children);
    }
}

static void keep_first_error(void *data, const xmlError *problem)
{
    char **message = data;
    if (!*message && problem->level >= XML_ERR_ERROR)
        *message = g_strchomp(g_strdup_printf("line %d: %s", problem->line, problem->message));
}

static bool read_file(Site *site, const char *path, GError **error)
{
    const int options = XML_PARSE_NONET | XML_PARSE_NOXINCNODE;
    g_autofree char *problem = NULL;
    xmlSetStructuredErrorFunc(&problem, (xmlStructuredErrorFunc)keep_first_error);
    xmlDoc *document = xmlReadFile(path, NULL, options);
    bool whole = document && xmlXIncludeProcessFlags(document, options) >= 0;
    xmlSetStructuredErrorFunc(NULL, NULL);
    if (whole)
        read_configuration(site, xmlDocGetRootElement(document));
    xmlFreeDoc(document);
    return whole || fail(error, ERROR_USAGE, "Cannot read %s: %s.", path, problem ? problem : "it is not readable");
}

Site *site_load(const char *directory, GError **error)
{
    static const char *const names[] = {"core-site.xml", "hdfs-site.xml", "hbase-site.xml"};
    g_autoptr(Site) site = g_new(Site, 1);
    site->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    site->final_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool found = false;
    for (size_t i = 0; directory && i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], NULL);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        if (status.st_size > MAX_FILE_SIZE)
            return fail_null(error, ERROR_USAGE, "%s is larger than the limit of %d bytes.", path, MAX_FILE_SIZE);
        if (!read_file(site, path, error))
            return NULL;
        found = true;
    }
    if (directory && !found)
        return fail_null(error, ERROR_USAGE, "There is no hbase-site.xml in %s.", directory);
    return g_steal_pointer(&site);
}

void site_free(Site *site)
{
    g_hash_table_unref(site->values);
    g_hash_table_unref(site->final_keys);
    g_free(site);
}

void site_set(Site *site, const char *key, const char *value)
{
    g_hash_table_insert(site->values, g_strdup(key), g_strdup(value));
}

/* NAME, NAME-default (if unset) or NAME:-default (if unset or empty). */
static char *environment_value(const char *text)
{
    size_t length = strcspn(text, ":-");
    g_autofree char *name = g_strndup(text, length);
    const char *value = g_getenv(name);
    if (g_str_has_prefix(text + length, ":-") && (!value || !*value))
        return g_strdup(text + length + 2);
    return g_strdup(!value && text[length] == '-' ? text + length + 1 : value);
}

static char *variable_value(const Site *site, const char *name)
{
    if (g_str_has_prefix(name, "env."))
        return environment_value(name + strlen("env."));
    if (text_equal(name, "user.name"))
        return g_strdup(g_get_user_name());
    if (text_equal(name, "user.home"))
        return g_strdup(g_get_home_dir());
    if (text_equal(name, "java.io.tmpdir"))
        return g_strdup("/tmp");
    return g_strdup(g_hash_table_lookup(site->values, name));
}

/* Replaces the first innermost variable. As in Hadoop, an unknown one stays and ends the expansion. */
static bool substitute(const Site *site, GString *text)
{
    const char *first = strstr(text->str, "${");
    const char *end = first ? strchr(first, '}') : NULL;
    if (!end)
        return false;
    const char *start = g_strrstr_len(first, end - first, "${");
    g_autofree char *name = g_strndup(start + 2, (gsize)(end - start - 2));
    g_autofree char *value = variable_value(site, name);
    if (!value || text->len + strlen(value) > MAX_EXPANDED_SIZE)
        return false;
    gssize position = start - text->str;
    g_string_erase(text, position, end + 1 - start);
    g_string_insert(text, position, value);
    return true;
}

char *site_get(const Site *site, const char *key, const char *fallback)
{
    const char *value = g_hash_table_lookup(site->values, key);
    if (!value || !*value)
        return g_strdup(fallback);
    GString *text = g_string_new(value);
    for (int i = 0; i < MAX_SUBSTITUTIONS && substitute(site, text); i++)
        continue;
    return g_string_free(text, FALSE);
}

bool site_flag(const Site *site, const char *key)
{
    g_autofree char *text = site_get(site, key, "false");
    bool value;
    return text_to_bool(text, &value) && value;
}
