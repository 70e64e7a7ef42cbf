#include "hbase/filter.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "hbase/filter_kinds.h"
#include "hbase/message_json.h"

enum { EXCERPT_LENGTH = 24, JAVA_CASE_INSENSITIVE = 2, JAVA_DOTALL = 32 };

typedef struct {
    Bytes text;
    size_t at;
    size_t token; /* where the last thing that was read began */
    int depth;
    bool orders; /* the last operator was neither = nor != */
    GError **error;
} Parser;

static G_GNUC_PRINTF(2, 3) void *reject(const Parser *parser, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    size_t left = parser->text.len - parser->token;
    if (left == 0)
        return fail_null(parser->error, ERROR_USAGE, "The filter is wrong at its end: %s.", reason);
    g_autofree char *excerpt = bytes_escape((Bytes){MIN(left, EXCERPT_LENGTH), parser->text.data + parser->token});
    return fail_null(parser->error, ERROR_USAGE, "The filter is wrong at character %zu (%s%s): %s.", parser->token + 1,
                     excerpt, left > EXCERPT_LENGTH ? "..." : "", reason);
}

/* A Filter or a Comparator, as JSON: a Java class's name, and its packed settings. Takes over the settings. */
static json_t *pack(const ProtobufCMessageDescriptor *type, const char *key, json_t *settings, GError **error)
{
    json_auto_t *owned = settings;
    pb_auto void *message = message_from_json(type, owned, error);
    if (!message)
        return NULL;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_put_message(packed, message);
    return json_pack("{ss+ so}", "name", "org.apache.hadoop.hbase.filter.", type->short_name, key,
                     json_escaped(bytes_of_array(packed)));
}

static json_t *pack_filter(const ProtobufCMessageDescriptor *type, json_t *settings, GError **error)
{
    return pack(type, "serialized_filter", settings, error);
}

/* Goes to the next token, and gives its first byte, or -1 at the end. */
static int peek(Parser *parser)
{
    while (parser->at < parser->text.len && g_ascii_isspace(parser->text.data[parser->at]))
        parser->at++;
    parser->token = parser->at;
    return parser->at < parser->text.len ? parser->text.data[parser->at] : -1;
}

static bool take_mark(Parser *parser, char mark)
{
    bool found = peek(parser) == mark;
    parser->at += found;
    return found;
}

static char *read_word(Parser *parser)
{
    peek(parser);
    while (parser->at < parser->text.len && !strchr("(),' \t\r\n", parser->text.data[parser->at]))
        parser->at++;
    return bytes_to_string((Bytes){parser->at - parser->token, parser->text.data + parser->token});
}

static bool take_word(Parser *parser, const char *wanted)
{
    g_autofree char *word = read_word(parser);
    bool found = text_equal(word, wanted);
    parser->at = found ? parser->at : parser->token;
    return found;
}

static GString *read_quoted(Parser *parser)
{
    if (!take_mark(parser, '\''))
        return reject(parser, "expected text in single quotes");
    g_autoptr(GString) text = g_string_new(NULL);
    while (parser->at < parser->text.len) {
        char byte = (char)parser->text.data[parser->at++];
        if (byte == '\'' && (parser->at == parser->text.len || parser->text.data[parser->at] != '\''))
            return g_steal_pointer(&text);
        parser->at += byte == '\'';
        g_string_append_c(text, byte);
    }
    return reject(parser, "this quote is never closed");
}

static json_t *read_operator(Parser *parser)
{
    static const char *const signs[] = {"<", "<=", "=", "!=", ">=", ">"}; /* as in CompareType */
    g_autofree char *word = read_word(parser);
    for (int type = 0; type < (int)G_N_ELEMENTS(signs); type++) {
        parser->orders = type != PB__COMPARE_TYPE__EQUAL && type != PB__COMPARE_TYPE__NOT_EQUAL;
        if (text_equal(word, signs[type]))
            return json_string(wire_enum_name(&pb__compare_type__descriptor, type));
    }
    return reject(parser, "expected <, <=, =, !=, >= or >");
}

static json_t *read_comparator(Parser *parser)
{
    static const struct {
        const char *prefix;
        const ProtobufCMessageDescriptor *type;
        bool is_text;
        int regex_flags;
    } kinds[] = {
        {"binary:", &pb__binary_comparator__descriptor},
        {"binaryprefix:", &pb__binary_prefix_comparator__descriptor},
        {"substring:", &pb__substring_comparator__descriptor, true},
        {"regexstring:", &pb__regex_string_comparator__descriptor, true, JAVA_DOTALL},
        {"regexstringnocase:", &pb__regex_string_comparator__descriptor, true, JAVA_DOTALL | JAVA_CASE_INSENSITIVE},
    };
    g_autoptr(GString) text = read_quoted(parser);
    size_t i = 0;
    while (text && i < G_N_ELEMENTS(kinds) && !g_str_has_prefix(text->str, kinds[i].prefix))
        i++;
    if (!text)
        return NULL;
    if (i == G_N_ELEMENTS(kinds))
        return reject(parser, "a comparator begins with binary:, binaryprefix:, substring:, regexstring: or "
                              "regexstringnocase:");
    g_string_erase(text, 0, (gssize)strlen(kinds[i].prefix));
    if (kinds[i].is_text && parser->orders)
        return reject(parser, "%s goes only with = and !=", kinds[i].prefix);
    if (kinds[i].is_text && !g_utf8_validate_len(text->str, text->len, NULL))
        return reject(parser, "%s takes UTF-8 text with no zero byte", kinds[i].prefix);
    json_t *settings;
    if (kinds[i].regex_flags)
        settings =
            json_pack("{ss si ss}", "pattern", text->str, "pattern_flags", kinds[i].regex_flags, "charset", "UTF-8");
    else if (kinds[i].is_text)
        settings = json_pack("{ss}", "substr", text->str);
    else
        settings = json_pack("{s{so}}", "comparable", "value", json_escaped(bytes_of_buffer(text)));
    return pack(kinds[i].type, "serialized_comparator", settings, parser->error);
}

static json_t *read_argument(Parser *parser, ArgumentType type)
{
    if (type == ARGUMENT_OPERATOR)
        return read_operator(parser);
    if (type == ARGUMENT_COMPARATOR)
        return read_comparator(parser);
    if (type == ARGUMENT_BYTES || type == ARGUMENT_BOUND) {
        g_autoptr(GString) text = read_quoted(parser);
        if (!text)
            return NULL;
        return text->len == 0 && type == ARGUMENT_BOUND ? json_null() : json_escaped(bytes_of_buffer(text));
    }
    g_autofree char *word = read_word(parser);
    if (type == ARGUMENT_BOOL) {
        bool is_true = g_ascii_strcasecmp(word, "true") == 0;
        return is_true || g_ascii_strcasecmp(word, "false") == 0 ? json_boolean(is_true)
                                                                 : reject(parser, "expected true or false");
    }
    gint64 number;
    gint64 max = type == ARGUMENT_INT ? G_MAXINT32 : G_MAXINT64;
    return g_ascii_string_to_signed(word, 10, 0, max, &number, NULL)
               ? json_integer(number)
               : reject(parser, "expected a number from 0 to %" G_GINT64_FORMAT, max);
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (key && !json_object_get(object, key))
        json_object_set_new(object, key, make());
    return key ? json_object_get(object, key) : object;
}

/* As in HBase, commas between arguments are no more than spaces. */
static bool arguments_end(Parser *parser)
{
    while (take_mark(parser, ','))
        continue;
    return peek(parser) == ')' || peek(parser) < 0;
}

static bool read_arguments(Parser *parser, const FilterKind *kind, json_t *settings)
{
    for (const FilterArgument *argument = kind->arguments; argument->field; argument++)
        member(settings, argument->within, json_object);
    json_auto_t *seen = json_object();
    const FilterArgument *argument = kind->arguments;
    for (; !arguments_end(parser); argument += !argument->repeats) {
        if (!argument->field)
            return reject(parser, "there are too many arguments");
        json_auto_t *value = read_argument(parser, argument->type);
        if (!value)
            return false;
        json_t *owner = member(settings, argument->within, json_object);
        /* The server refuses a prefix that comes twice. */
        const char *text = json_string_value(value);
        if (!argument->repeats)
            json_object_set(owner, argument->field, value);
        else if (!json_object_get(seen, text))
            json_array_append(member(owner, argument->field, json_array), value);
        json_object_set(seen, text, value);
    }
    if (argument->field && !argument->optional)
        return reject(parser, "there are too few arguments");
    return take_mark(parser, ')') || reject(parser, "expected )");
}

static json_t *read_simple(Parser *parser)
{
    g_autofree char *name = read_word(parser);
    Suggestion suggestion = {.word = name};
    const FilterKind *kind = filter_kinds;
    while (kind->message && !text_equal(kind->message->short_name, name))
        kind++;
    if (!kind->message) {
        for (kind = filter_kinds; kind->message; kind++)
            suggestion_consider(&suggestion, kind->message->short_name);
        reject(parser, "expected one of the names that show_filters lists");
        suggestion_offer(&suggestion, parser->error);
        return NULL;
    }
    json_auto_t *settings = json_object();
    if (take_mark(parser, '(') ? read_arguments(parser, kind, settings) : reject(parser, "expected (") != NULL)
        return pack_filter(kind->message, json_incref(settings), parser->error);
    error_append(parser->error, "The form is %s(%s).", name, kind->usage);
    return NULL;
}

// NOLINTBEGIN(misc-no-recursion): MAX_FILTER_DEPTH bounds it
static json_t *read_list(Parser *parser, bool is_or);

static json_t *read_operand(Parser *parser)
{
    const ProtobufCMessageDescriptor *wrapper = take_word(parser, "SKIP") ? &pb__skip_filter__descriptor : NULL;
    if (!wrapper && take_word(parser, "WHILE"))
        wrapper = &pb__while_match_filter__descriptor;
    if (!wrapper && !take_mark(parser, '('))
        return read_simple(parser);
    if (parser->depth == MAX_FILTER_DEPTH)
        return reject(parser, "it is nested more than %d deep", MAX_FILTER_DEPTH);
    parser->depth++;
    json_auto_t *inner = wrapper ? read_operand(parser) : read_list(parser, true);
    parser->depth--;
    if (!inner)
        return NULL;
    if (wrapper)
        return pack_filter(wrapper, json_pack("{sO}", "filter", inner), parser->error);
    /* HBase lets the end of the text close a group, and scripts have come to rely on that. */
    return take_mark(parser, ')') || peek(parser) < 0 ? json_incref(inner) : reject(parser, "expected AND, OR or )");
}

static json_t *read_list(Parser *parser, bool is_or)
{
    json_auto_t *filters = json_array();
    do {
        if (json_array_append_new(filters, is_or ? read_list(parser, false) : read_operand(parser)) != 0)
            return NULL;
    } while (take_word(parser, is_or ? "OR" : "AND"));
    if (json_array_size(filters) == 1)
        return json_incref(json_array_get(filters, 0));
    json_t *list = json_pack("{ss sO}", "operator", is_or ? "MUST_PASS_ONE" : "MUST_PASS_ALL", "filters", filters);
    return pack_filter(&pb__filter_list__descriptor, list, parser->error);
}
// NOLINTEND(misc-no-recursion)

Pb__Filter *filter_parse(Bytes text, GError **error)
{
    if (text.len > MAX_FILTER_LENGTH)
        return fail_null(error, ERROR_USAGE, "A filter has at most %d bytes.", MAX_FILTER_LENGTH);
    Parser parser = {.text = text, .error = error};
    json_auto_t *filter = read_list(&parser, true);
    if (filter && peek(&parser) >= 0)
        return reject(&parser, "expected AND or OR");
    return filter ? message_from_json(&pb__filter__descriptor, filter, error) : NULL;
}

/* FirstKeyOnlyFilter would hide from another filter the cells by which it judges a row. */
Pb__Filter *filter_for_keys(Pb__Filter *filter)
{
    g_autoptr(GError) never = NULL;
    pb_auto Pb__Filter *owned = filter;
    json_t *first =
        owned ? message_to_json(owned) : pack_filter(&pb__first_key_only_filter__descriptor, json_object(), &never);
    json_t *both =
        json_pack("{s[oo]}", "filters", first, pack_filter(&pb__key_only_filter__descriptor, json_object(), &never));
    json_auto_t *list = pack_filter(&pb__filter_list__descriptor, both, &never);
    return message_from_json(&pb__filter__descriptor, list, &never);
}
