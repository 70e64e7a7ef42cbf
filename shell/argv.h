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
    ACTION_MAN_COMMANDS
} Action;

typedef struct {
    Action action;
    SessionOptions session;
    bool json, strict, keep_going;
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
