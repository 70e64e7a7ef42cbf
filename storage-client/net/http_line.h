/* What one HTTP call needs of libcurl: its handles, and the way to the server. A line keeps its connections for the
 * next call. */
#pragma once

#include "net/reach.h"

#include <curl/curl.h>

typedef struct {
    CURLM *multi;
    CURL *curl;
    TunnelHttp tunnelled;
    struct curl_slist *detour;
    char *host; /* of its last call */
    bool is_loopback;
} HttpLine;

HttpLine *http_line_new(void);
void http_line_free(void *data);

/* Sets how the next call connects to the server that its URL names. `ca_file` may be NULL. */
bool http_line_aim(HttpLine *line, const Reach *reach, const Address *named, const char *ca_file, GError **error);
/* Ends the call, and forgets its options. */
void http_line_reset(HttpLine *line);
