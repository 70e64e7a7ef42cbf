#include "files/s3/xml.h"

enum { MAX_DEPTH = 16 };

typedef struct {
    json_t *open[MAX_DEPTH]; /* the first stands for the document */
    size_t depth;
    GString *text;
} Tree;

static void begin_element(GMarkupParseContext *, const char *, const char **, const char **, void *context,
                          GError **error)
{
    Tree *tree = context;
    g_string_truncate(tree->text, 0);
    if (tree->depth + 1 < MAX_DEPTH)
        tree->open[++tree->depth] = json_object();
    else
        error_set(error, ERROR_FAILED, "It is nested too deeply.");
}

static void add_text(GMarkupParseContext *, const char *text, gsize length, void *context, GError **)
{
    g_string_append_len(((Tree *)context)->text, text, (gssize)length);
}

static void end_element(GMarkupParseContext *, const char *name, void *context, GError **)
{
    Tree *tree = context;
    json_auto_t *children = tree->open[tree->depth--];
    json_t *parent = tree->open[tree->depth];
    if (!json_object_get(parent, name))
        json_object_set_new(parent, name, json_array());
    json_array_append_new(json_object_get(parent, name),
                          json_object_size(children) ? json_incref(children) : json_valid_string(tree->text->str));
}

json_t *s3_xml_parse(Bytes text, const char *top)
{
    static const GMarkupParser callbacks = {begin_element, end_element, add_text};
    g_autoptr(GString) characters = g_string_new(NULL);
    json_auto_t *document = json_object();
    Tree tree = {{document}, 0, characters};
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, &tree, NULL);
    bool whole = text.len > 0 && g_markup_parse_context_parse(parser, (char *)text.data, (gssize)text.len, NULL) &&
                 g_markup_parse_context_end_parse(parser, NULL);
    for (; tree.depth > 0; tree.depth--)
        json_decref(tree.open[tree.depth]);
    return whole ? json_incref(json_array_get(json_object_get(document, top), 0)) : NULL;
}

const char *s3_xml_text(const json_t *element, const char *name)
{
    return json_string_value(json_array_get(json_object_get(element, name), 0));
}
