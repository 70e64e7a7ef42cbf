/* The settings that AWS's own tools read: from the AWS_ variables, and then from ~/.aws/credentials and ~/.aws/config.
 */
#pragma once

#include "base/json.h"

/* Gives "key", "secret", "region", and "origin", which says where the keys came from. Where they are set, also "token",
 * "endpoint", "ca_file" and "addressing". No server is asked. */
json_t *s3_profile_load(GError **error);

/* Reads the text of one of the files: an object for each section, in which a nested key is "OUTER.INNER". */
json_t *s3_profile_parse(const char *text, GError **error);

/* Whether the text can be part of a host's name. */
bool s3_is_region(const char *text);
