/* From an HTTP request to an operation and its input. */
#pragma once

#include "admin/operations.h"

enum { MAX_BODY_SIZE = 64 << 20, MAX_BODY_DEPTH = 16, MAX_BODY_VALUES = 1 << 20 };

/* Finds the operation for a method and a decoded path, and puts the path's fields into the input. */
const Operation *route_find(const char *method, const char *path, json_t *input, GError **error);
/* As in "GET, PUT", or NULL if no operation has the path. */
char *route_list_methods(const char *path);

/* Adds a field from the path or the query, with the type that the operation gives it. */
void route_add_text(const Operation *operation, json_t *input, const char *name, const char *text);

/* Adds the fields of a JSON body, which may be empty. They cannot contradict the URL. */
bool route_add_body(json_t *input, Bytes body, GError **error);
