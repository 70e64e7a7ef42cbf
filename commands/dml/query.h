/* From the options of a command that reads rows to the input of ADMIN_SCAN. */
#pragma once

#include "commands/command.h"

/* Which cells to read, which rows, and how to show them. */
extern const Param query_cell_options[], query_row_options[], query_format_options[];

json_t *query_input(const json_t *args, GError **error);
/* Sets a field to an option's value, if that was given. */
void query_copy(json_t *input, const char *field, const json_t *args, const char *option);
/* Compares two keys in their printed form. NULL is the empty key. */
int query_compare_keys(const json_t *a, const json_t *b);
