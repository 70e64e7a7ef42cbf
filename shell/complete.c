#include "shell/complete.h"

#include "admin/fetch.h"
#include "base/text.h"
#include "shell/terminal.h"

/* Where in a call the cursor is. */
typedef struct {
    const Command *command;
    size_t argument;
    int depth; /* of brackets and braces */
    bool in_string;
    GString *table; /* the first string after the command */
    GString *word;  /* the last bare word */
    GString *key;   /* the option whose value this is, if any */
} Place;

static void place_clear(Place *place)
{
    g_string_free(place->table, TRUE);
    g_string_free(place->word, TRUE);
    g_string_free(place->key, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

static const char *read_string(Place *place, const char *at)
{
    const char *start = at + 1;
    for (at = start; *at && *at != start[-1];)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    place->in_string = !*at;
    if (*at && place->argument == 0 && place->depth == 0)
        g_string_append_len(g_string_truncate(place->table, 0), start, at - start);
    return *at ? at + 1 : at;
}

static const char *read_word(Place *place, const char *at)
{
    size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    g_string_append_len(g_string_truncate(place->word, 0), at, (gssize)length);
    const Command *command = command_find(place->word->str);
    if (command) {
        *place = (Place){command, .table = g_string_truncate(place->table, 0), .word = place->word, .key = place->key};
        g_string_truncate(place->key, 0);
    }
    return at + length;
}

static void read_statement(Place *place, const char *at)
{
    for (bool in_list = false; *at;) {
        if (*at == '\'' || *at == '"') {
            at = read_string(place, at);
            continue;
        }
        if (g_ascii_isalpha(*at) || *at == '_') {
            at = read_word(place, at);
            continue;
        }
        if (g_str_has_prefix(at, "=>"))
            g_string_assign(place->key, place->word->str);
        in_list = *at == '[' || (in_list && *at != ']');
        place->depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        place->argument += *at == ',' && place->depth == 0;
        if ((*at == ',' && !in_list) || *at == '}')
            g_string_truncate(place->key, 0);
        if (*at++ == ';')
            place->command = NULL;
    }
}

/* Completion has nobody to tell of an error, so a cluster that does not answer just offers nothing. */
static json_t *fetch(Session *session, AdminOperation operation, json_t *input, const char *key)
{
    g_autoptr(GError) ignored = NULL;
    return admin_fetch(session_cluster(session), operation, input, key, &ignored);
}

static json_t *command_names(void)
{
    json_t *names = json_pack("[ss]", "exit", "quit");
    g_autoptr(GPtrArray) commands = command_list(NULL);
    for (guint i = 0; i < commands->len; i++)
        json_array_append_new(names, json_string(((const Command *)commands->pdata[i])->name));
    return names;
}

/* Names, or objects with a "name". */
static json_t *live_names(Session *session, const char *table, Completion kind)
{
    const char *name;
    json_t *section;
    json_t *clusters;
    switch (kind) {
    case COMPLETE_COMMAND:
        return command_names();
    case COMPLETE_TABLE:
        return fetch(session, ADMIN_LIST_TABLES, NULL, "tables");
    case COMPLETE_NAMESPACE:
        return fetch(session, ADMIN_LIST_NAMESPACES, NULL, "namespaces");
    case COMPLETE_SNAPSHOT:
        return fetch(session, ADMIN_LIST_SNAPSHOTS, NULL, "snapshots");
    case COMPLETE_FAMILY:
    case COMPLETE_COLUMN:
        return fetch(session, ADMIN_GET_SCHEMA, json_pack("{ss}", "table", table), "families");
    case COMPLETE_CLUSTER:
        clusters = json_array();
        json_object_foreach (config_sections(session->config, "cluster"), name, section)
            json_array_append_new(clusters, json_string(name));
        return clusters;
    default:
        return NULL;
    }
}

static void offer(GPtrArray *words, const char *typed, const char *before, const char *text, const char *after)
{
    g_autofree char *word = g_strconcat(before, text, after, NULL);
    if (g_str_has_prefix(word, typed) || g_str_has_prefix(text, typed))
        g_ptr_array_add(words, terminal_paint(stdout, NULL, word));
}

json_t *complete_values(Session *session, const Param *param, const char *table)
{
    json_t *values = json_array();
    const char *fixed = param->type == PARAM_BOOL ? "true|false" : param->choices;
    g_auto(GStrv) choices = g_strsplit(fixed ? fixed : "", "|", -1);
    for (char **choice = choices; *choice; choice++)
        json_array_append_new(values, json_string(*choice));
    json_auto_t *names = live_names(session, table, param->complete);
    json_each (item, names) {
        const char *name = json_is_string(item) ? json_string_value(item) : json_text(item, "name");
        if (name)
            json_array_append_new(values, json_sprintf("%s%s", name, param->complete == COMPLETE_COLUMN ? ":" : ""));
    }
    return values;
}

static void offer_values(GPtrArray *words, Session *session, const Place *place, const Param *param, const char *typed)
{
    const char *quote = place->in_string || param->type == PARAM_BOOL ? "" : "'";
    json_auto_t *values = complete_values(session, param, place->table->str);
    json_each (value, values)
        offer(words, typed, quote, json_string_value(value), param->complete == COMPLETE_COLUMN ? "" : quote);
}

static void offer_options(GPtrArray *words, const Command *command, const char *typed)
{
    g_autofree char *upper = g_ascii_strup(typed, -1);
    for (const Param *const *group = command->options; group && *group; group++) {
        for (const Param *option = *group; option->name; option++) {
            g_autofree char *name = option_spelling(option->name, false);
            offer(words, upper, "", name, " =>");
        }
    }
}

const Param *complete_argument(const Command *command, size_t index)
{
    const Param *param = command->params;
    for (size_t i = 0; param && param->name && i < index; i++)
        param += param[1].name || !(param->list || param->type == PARAM_SPECS);
    return param && param->name ? param : NULL;
}

GPtrArray *complete_word(Session *session, const char *before, const char *word)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_auto(Place) place = {.table = g_string_new(NULL), .word = g_string_new(NULL), .key = g_string_new(NULL)};
    read_statement(&place, before);
    if (!place.command) {
        json_auto_t *names = place.in_string ? NULL : command_names();
        json_each (name, names)
            offer(words, word, "", json_string_value(name), "");
        return words;
    }
    const Param *param = place.key->len ? option_find(place.command->options, place.key->str)
                                        : complete_argument(place.command, place.argument);
    bool needs_value = place.key->len || place.in_string || (param && !param->optional && param->type != PARAM_SPECS);
    if (!needs_value)
        offer_options(words, place.command, word);
    if (param && (needs_value || words->len == 0))
        offer_values(words, session, &place, param, word);
    return words;
}
