/* The OpenAPI 3.0 document of `hbsh serve`, made from the table of operations. */
#pragma once

#include "base/json.h"

#define OPENAPI_PATH "/v1/openapi.json"

json_t *openapi_document(void);
