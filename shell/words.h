/* From the words of a command line to the values that Ruby would give. */
#pragma once

#include "commands/params.h"

/* A hash is KEY=VALUE or JSON, and a list is A,B or JSON. */
json_t *words_parse(const Param *param, const char *text, GError **error);

/* Adds to an object of options. Only a list or a hash may be given twice. */
bool words_set_option(json_t *options, const Param *option, const char *text, GError **error);

/* Adds to an array of arguments. `param` is the command's first, or NULL. */
bool words_add_argument(json_t *typed, const Param *param, const char *text, GError **error);
