/* The command line. */
#pragma once

#include "commands/command.h"

typedef enum {
    ACTION_STDIN,
    ACTION_CODE,
    ACTION_FILE,
    ACTION_COMMAND,
    ACTION_USAGE,
    ACTION_VERSION,
    ACTION_MAN_COMMANDS,
    ACTION_COMPLETE,
} Action;

typedef struct {
    Action action;
    SessionOptions session;
    bool json, strict, keep_going;
    bool is_launcher;         /* `shell` was given, as to the stock launcher */
    const char *line;         /* to complete */
    GString *code;            /* from -e */
    const char *file;         /* a script */
    char *const *script_args; /* ends in NULL */
    const Command *command;
    json_t *typed; /* its arguments, as Ruby would give them */
} Invocation;

/* The result points into argv. `json` is set even on failure. */
bool argv_parse(char *const *argv, Invocation *invocation, GError **error);
void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

extern const char argv_usage[];
/* Those that stand with any command. The ones with no help are for hbsh's own scripts. */
extern const Param argv_options[];
/* --cluster for -C. Any other word stays as it is. */
const char *argv_long_form(const char *word);
/* As for the stock launcher, --config may name a directory of site files. */
void argv_set_config(SessionOptions *session, const char *path);
