/* S3's replies, which are plain trees of elements. */
#pragma once

#include "base/json.h"

/* The document's top element, or NULL if it is malformed or has another name. An element that has children becomes an
 * object, with an array for each of their names, and any other becomes its text. */
json_t *s3_xml_parse(Bytes text, const char *top);

/* The text of the first child of this name, or NULL. */
const char *s3_xml_text(const json_t *element, const char *name);
