/* The table of commands. Ruby calls, argv, help, completion and the man page all come from it. */
#pragma once

#include "commands/params.h"
#include "replication/session.h"

/* What Ruby gets from a command. Like the stock shell, the prompt echoes all but the first. */
typedef enum {
    RETURNS_QUIETLY, /* the result, or nil if the command prints none */
    RETURNS_VALUE,   /* the result */
    RETURNS_NAMES,   /* the "name" of each of its items */
    RETURNS_TABLE,   /* an object for the table that the command was given */
} Returns;

typedef struct {
    const char *name;
    const char *text; /* "true" and "false" become booleans */
} Preset;

#define PRESETS(...) ((const Preset[]){__VA_ARGS__, {}})

typedef struct {
    const char *name;
    const char *alias; /* optional */
    const char *summary;
    const char *details; /* optional */
    const Param *params;
    const Param *const *options;
    const char *example; /* one a line */

    /* Gets checked arguments, by their names. */
    json_t *(*run)(Session *session, const json_t *args, GError **error);
    /* Without a handler, the arguments go to this operation, as by command_forward, or with a member command_fetch. */
    AdminOperation operation;
    const char *member;
    /* For commands that share a handler and a renderer: fixed arguments, which join those that were typed. */
    const Preset *presets;
    /* Optional: the result as text. */
    void (*render)(GString *out, const json_t *args, const json_t *result);
    Returns returns;
    /* Optional: what Ruby gets in place of the result, where the stock command returns less. JSON null is nil. */
    json_t *(*value)(const json_t *args, const json_t *result);
    /* Optional, for a command that a program runs: what to exit with after this result. It prints no time taken. */
    int (*exit_status)(const json_t *result);

    /* For a command that emits items as it goes: the text before them, the text of each, and the key under which
     * --json lists them. Without a key, --json leaves them out. */
    const char *heading;
    void (*render_item)(GString *out, const json_t *args, const json_t *item);
    const char *items_key;
    bool is_slow; /* its items come seldom, so none may wait in a buffer */

    bool is_function;      /* it only gives a value: Ruby prints nothing, and argv no time taken */
    bool destroys;         /* a protected cluster asks for its name first */
    bool asks;             /* the handler shows what it would replace, and asks */
    ErrorKind aim_holds;   /* if set, the error that means that there was nothing to do */
    bool takes_java_flags; /* argv may have -name for --name, and the -D settings of a MapReduce job */
} Command;

typedef struct {
    const char *name;
    const Command *const *tables; /* ends in NULL, and each table in {} */
    bool is_stock;                /* a script's own method does not replace these */
} CommandGroup;

extern const CommandGroup command_groups[]; /* ends in {} */

/* The commands of a group, or of all for NULL, in order of name. The caller frees the array. */
GPtrArray *command_list(const CommandGroup *group);
const Command *command_find(const char *name);
/* Sets the error for a name that is no command's, with a suggestion. */
void command_reject(const char *name, GError **error);

/* Turns an array of typed arguments into an object, as params_bind does, and adds the presets. */
json_t *command_bind(const Command *command, const json_t *typed, GError **error);
/* Asks first if need be, and runs the handler on arguments that command_bind gave. */
json_t *command_run(const Command *command, Session *session, const json_t *args, GError **error);

/* As in: snapshot TABLE, NAME [, OPTION => VALUE...] */
char *command_usage(const Command *command);
/* What an option takes, such as "true|false". */
const char *command_value_hint(const Param *option);

/* For handlers: carries out an operation with those of the arguments for which it has fields. Its timeout, if it
 * takes one, is the cluster's by default. */
json_t *command_forward(Session *session, AdminOperation operation, const json_t *args, GError **error);
/* The same, but gives one member of the result. For a change that a dry run only plans, that is JSON null. */
json_t *command_fetch(Session *session, AdminOperation operation, const json_t *args, const char *key, GError **error);
/* For handlers: the items of an array, which are names or have a "name", that match args' "pattern" as a whole. */
json_t *command_filter(const json_t *args, const json_t *items, GError **error);
/* A renderer: a boolean or a string on a line, after any "label" among the presets. */
void command_render_value(GString *out, const json_t *args, const json_t *result);
/* For renderers: "N row(s)". */
void command_render_count(GString *out, const json_t *rows);
/* For renderers: a heading, a name on each line, and "N row(s)". */
void command_render_names(GString *out, const char *heading, const json_t *names);

// clang-format off
#define TABLE_PARAM {"table", PARAM_TABLE, .complete = COMPLETE_TABLE}
#define SNAPSHOT_PARAM {"name", PARAM_SNAPSHOT, .complete = COMPLETE_SNAPSHOT}
#define SHOWS_VALUE .render = command_render_value, .returns = RETURNS_VALUE
#define TIME_ZONE_OPTION {"time_zone", PARAM_STRING, "Such as 'Europe/Berlin'. The default is this machine's."}
#define AT_OPTION {"at", PARAM_STRING, "A cluster or a location, in place of this cluster.", COMPLETE_CLUSTER}
// clang-format on
