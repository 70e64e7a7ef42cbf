#include "commands/dml/dml.h"

#include "commands/compare/compare.h"
#include "commands/groups.h"
#include "hbase/filter_kinds.h"

static json_t *show_filters(Session *, const json_t *, GError **)
{
    json_t *filters = json_array();
    for (const FilterKind *kind = filter_kinds; kind->message; kind++)
        json_array_append_new(filters,
                              json_pack("{ss ss}", "name", kind->message->short_name, "arguments", kind->usage));
    return filters;
}

static void render_filters(GString *out, const json_t *, const json_t *filters)
{
    json_each (filter, filters)
        g_string_append_printf(out, "%s\n", json_text(filter, "name"));
}

static const Command filter_commands[] = {
    {
        .name = "show_filters",
        .summary = "List the filters that FILTER can name",
        .details = "Filters join with AND and OR, and group with parentheses. SKIP before a filter drops a whole row "
                   "if one cell fails it, and WHILE stops at the first that does. Text goes in single quotes, where "
                   "two stand for one. An operator is <, <=, =, !=, >= or >. A comparator is 'binary:BYTES', "
                   "'binaryprefix:BYTES', 'substring:TEXT', 'regexstring:PATTERN' or 'regexstringnocase:PATTERN'. "
                   "With --json, this gives each filter's arguments too.",
        .example = "show_filters",
        .run = show_filters,
        .render = render_filters,
        .returns = RETURNS_NAMES,
    },
    {},
};

const Command *const dml_tables[] = {
    read_commands, count_commands, write_commands, truncate_commands, filter_commands, compare_commands, NULL};
