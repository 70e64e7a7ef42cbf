/* Filters in the JSON form that the gateway's scanners take. */
#pragma once

#include "base/json.h"
#include "hbase/filter.h"

typedef struct {
    json_t *model;          /* NULL if that form cannot say some part of the filter */
    const char *sequential; /* the name of a part whose result depends on where a scan begins, or NULL */
} GatewayFilter;

/* The caller owns the model. */
GatewayFilter gateway_translate_filter(const Pb__Filter *filter);
