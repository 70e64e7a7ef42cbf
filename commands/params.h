/* A command's arguments and options, and how what was typed becomes checked JSON. */
#pragma once

#include "base/json.h"
#include "base/suggestion.h"
#include "base/text.h"

typedef enum {
    PARAM_STRING, /* UTF-8 text; with `choices`, one of those */
    PARAM_TABLE,
    PARAM_NAMESPACE,
    PARAM_SNAPSHOT,
    PARAM_BYTES, /* given to the handler in their printed form */
    PARAM_BOOL,
    PARAM_INT,
    PARAM_DURATION, /* seconds, or text such as '2 DAYS', '90m' or 'FOREVER' */
    PARAM_SIZE,     /* bytes, or text such as '10GB' */
    PARAM_FRACTION, /* from 0 to 1 */
    PARAM_MAP,      /* keys and values become printed bytes; nil stays null */
    PARAM_ANY,      /* as typed */
    PARAM_SPECS,    /* all further arguments as typed, hashes too, in one flat array */
} ParamType;

typedef enum {
    COMPLETE_NOTHING,
    COMPLETE_COMMAND,
    COMPLETE_TABLE,
    COMPLETE_NAMESPACE,
    COMPLETE_SNAPSHOT,
    COMPLETE_FAMILY,
    COMPLETE_COLUMN,
    COMPLETE_CLUSTER,
} Completion;

typedef struct {
    const char *name; /* in lower case, as the handler sees it; Ruby's is upper case, and argv's has hyphens */
    ParamType type;
    const char *help;
    Completion complete;
    const char *choices; /* separated by '|' */
    gint64 min, max;     /* for a number; a max of 0 means none */
    bool optional;       /* for an argument */
    bool required;       /* for an option */
    bool list;           /* an array, or one value for an array of one; as the last argument, it takes all the rest */
} Param;

/* Both kinds of list end in a zero. Options come in groups, so that commands can share them. */
#define PARAMS(...) ((const Param[]){__VA_ARGS__, {}})
#define OPTIONS(...) ((const Param *const[]){__VA_ARGS__, NULL})

/* Finds a name in any letter case, with hyphens for underscores. The list may be NULL. */
const Param *param_find(const Param *params, const char *name);
const Param *option_find(const Param *const *groups, const char *name);
void options_consider(const Param *const *groups, Suggestion *suggestion);
/* Sets the error for a name that no group has, with a suggestion. */
bool option_reject(const Param *const *groups, const char *name, bool as_flag, GError **error);
/* SKIP_FLUSH, or --skip-flush. */
char *option_spelling(const char *name, bool as_flag);

json_t *param_convert(const Param *param, const json_t *typed, GError **error);
/* Adds a hash's options to `args`. */
bool options_bind(const Param *const *groups, const json_t *hash, json_t *args, GError **error);
/* Turns an array of typed arguments, among which hashes give options, into an object. */
json_t *params_bind(const Param *params, const Param *const *groups, const json_t *typed, GError **error);
